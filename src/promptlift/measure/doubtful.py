"""The rows whose gold is probably wrong. No call is made to find them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel

from promptlift.data import Dataset, Example
from promptlift.data.example import as_label, as_text
from promptlift.measure.outcome import Outcome
from promptlift.measure.summary import row_scores
from promptlift.measure.word_votes import WordVotes
from promptlift.phrasing import clip

NEAR_THE_BEST, STRONG = 0.1, 0.7
"""Only arms this near the best are heard. From the second score up, they are strong."""
LEANING_ODDS = 1.0
ONE_RIGHT_ANSWER = ("label", "number", "phrase")
MOST_LISTED = 500
Outcomes = Sequence[Sequence[Outcome]]


class DoubtfulGold(BaseModel):
    id: str
    position: int
    """Among the rows that were scored."""
    line: int
    input: str
    gold: str
    suggested: str
    reason: str


def doubtful_gold(
    dataset: Dataset, rows: Sequence[Example], arms: Sequence[Outcomes]
) -> list[DoubtfulGold]:
    """The likeliest first. Each needs two opinions against it, as one arm alone is often wrong."""
    if dataset.private or dataset.grader(dataset.headline or "").expects not in ONE_RIGHT_ANSWER:
        return []
    opinions = Opinions(dataset, arms)
    doubts = [(found, at) for at, row in enumerate(rows) if (found := opinions.against(row, at))]
    return [
        DoubtfulGold(
            id=rows[at].id,
            position=at,
            line=rows[at].line,
            input=clip(rows[at].input, 500),
            gold=as_text(rows[at].expected),
            suggested=suggested,
            reason=reason,
        )
        for (_, suggested, reason), at in sorted(doubts, reverse=True)[:MOST_LISTED]
    ]


class Opinions:
    def __init__(self, dataset: Dataset, arms: Sequence[Outcomes]) -> None:
        self.dataset = dataset
        # Arms that sent the same requests got the very same replies, and are one opinion.
        distinct = {tuple((r[0].output, r[0].seconds) for r in own): own for own in arms}
        scored = [(sum(row_scores(own)) / len(own), own) for own in distinct.values()]
        best = max(score for score, _ in scored)
        self.arms = [own for score, own in scored if score >= best - NEAR_THE_BEST]
        self.are_strong = len(self.arms) > 1 and best >= STRONG

    @cached_property
    def words(self) -> WordVotes | None:
        return word_votes(self.dataset, self.dataset.scored)

    def against(self, row: Example, position: int) -> tuple[float, str, str] | None:
        """How strong the doubt is, the likelier answer, and why."""
        replies = [outcome for own in self.arms for outcome in own[position]]
        if any(each.quality for each in replies):
            return None
        answers = {"" if each.error else each.answer for each in replies}
        answer = answers.pop() if len(answers) == 1 else ""
        vote = self.words and self.words.on(row)
        if vote and vote.odds >= LEANING_ODDS and as_label(answer) == vote.label:
            return 2 * vote.odds, answer, "The model and rows with the same words both say so."
        if vote and vote.is_sure:
            spellings = {as_label(each): as_text(each) for each in self.dataset.task.labels or ()}
            label = spellings.get(vote.label, vote.label)
            return vote.odds, label, "Rows with the same words say so, and no reply is the gold."
        if answer and self.are_strong and not (vote and vote.odds == 0):
            return 0.0, answer, f"The {len(self.arms)} strongest arms say so."
        return None


def word_votes(dataset: Dataset, rows: Sequence[Example]) -> WordVotes | None:
    has_labels = dataset.headline == "label_accuracy" and dataset.task.labels
    return WordVotes(rows, dataset.scorer.gold_key) if has_labels else None


def without_doubtful_gold(train: Dataset) -> Dataset:
    """Less the rows whose label the other train rows clearly contradict."""
    if not (words := word_votes(train, train.examples)):
        return train
    kept = [row for row in train if not ((vote := words.on(row)) and vote.is_sure)]
    return replace(train, examples=kept)
