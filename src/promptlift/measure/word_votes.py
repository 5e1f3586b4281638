"""A second opinion on a row's label that costs no call: how rows with its words are labelled."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from heapq import nlargest
from statistics import median
from typing import NamedTuple

from promptlift.data import Example, sample

MOST_ROWS, MOST_CHARACTERS = 1000, 600
SMOOTHING = 0.3
WEIGHTS = [math.log1p(count / SMOOTHING) for count in range(MOST_ROWS + 1)]
FEWEST_ROWS = 5
RECOGNISED = 0.55
"""By how much a label's rows must get its vote more often than the other rows do, as a share."""
SURE_ODDS = 4.0
WORD = re.compile(r"\w+")
Scores = dict[str, float]


class Vote(NamedTuple):
    label: str
    odds: float
    """Of that label against the row's gold, as a logarithm. 0 where the two are the same."""
    is_sure: bool
    """Whether the odds alone make the gold doubtful."""


class WordVotes:
    """Naive Bayes over words, which leaves out the row that it is asked about."""

    def __init__(self, rows: Sequence[Example], label_of: Callable[[Example], str]) -> None:
        self.label_of = label_of
        self.rows = {row.id: row for row in sample(rows, MOST_ROWS)}
        self.learnt = {id: (label_of(row), words_of(row)) for id, row in self.rows.items()}
        self.totals = Counter(word for _, words in self.learnt.values() for word in words)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.sizes = Counter[str]()
        for label, words in self.learnt.values():
            self.sizes[label] += len(words)
            for word in words:
                self.counts[word][label] += 1

    def on(self, row: Example) -> Vote | None:
        """None where words tell little of the row's gold, as when that label is rare."""
        if (gold := self.label_of(row)) not in self._recognised:
            return None
        scores = self._learnt_scores.get(row.id) or self._scores(row)
        best = likeliest(scores)
        odds = scores[best] - scores[gold]
        return Vote(best, odds, odds >= self._sure_odds)

    @cached_property
    def _learnt_scores(self) -> dict[str, Scores]:
        return {id: self._scores(row) for id, row in self.rows.items()}

    @cached_property
    def _recognised(self) -> set[str]:
        """The labels that most of their own rows get, and few of the other rows."""
        golds = [label for label, _ in self.learnt.values()]
        votes = list(map(likeliest, self._learnt_scores.values()))
        right = Counter(gold for gold, vote in zip(golds, votes, strict=True) if gold == vote)
        given = Counter(votes)
        return {
            label
            for label, count in Counter(golds).items()
            if right[label] >= FEWEST_ROWS
            and right[label] / count - (given[label] - right[label]) / max(1, len(golds) - count)
            >= RECOGNISED
        }

    @cached_property
    def _sure_odds(self) -> float:
        """Odds grow with a text's length, so they must also pass the usual lead of a winner."""
        tops = (nlargest(2, scores.values()) for scores in self._learnt_scores.values())
        return max(SURE_ODDS, median(top[0] - top[-1] for top in tops))

    def _scores(self, row: Example) -> Scores:
        gold, words = self.learnt.get(row.id) or (self.label_of(row), words_of(row))
        own = int(row.id in self.learnt)
        known = [self.counts[word] for word in words if self.totals[word] > own]
        scores = dict.fromkeys(self.sizes, 0.0)
        for seen in known:
            for label, count in seen.items():
                scores[label] += WEIGHTS[count - own if label == gold else count]
        for label, size in self.sizes.items():
            size -= own * len(words) * (label == gold)
            scores[label] -= len(known) * math.log(size + SMOOTHING * (len(self.counts) + 1))
        return scores


def likeliest(scores: Scores) -> str:
    return max(scores, key=scores.__getitem__)


def words_of(row: Example) -> list[str]:
    return sorted(set(WORD.findall(row.input[:MOST_CHARACTERS].casefold())))
