"""A judge's figures, checked and corrected by people's verdicts on a sample of the replies.

The correction is prediction-powered inference (Angelopoulos et al., 2023): the judge's mean on
all rows, plus the mean of people's verdict less the judge's on the sampled rows.
"""

from collections.abc import Mapping, Sequence
from operator import add
from statistics import median
from typing import NamedTuple

from pydantic import BaseModel

from promptlift.data import Example
from promptlift.data.example import digest
from promptlift.errors import PromptliftError
from promptlift.grouping import grouped
from promptlift.measure.ratios import Counts, Figure, figure_of
from promptlift.measure.statistics import Comparison, Estimate, estimate, gain_interval, interval

PASS_MARK = 0.5


class Judged(NamedTuple):
    """One arm's scores, from 0 to 1."""

    judge: Sequence[float]
    """On every row. On a sampled row, it should be of the very reply that people saw."""
    people: Mapping[int, float]
    """By the position of each sampled row."""

    def on(self, positions: Sequence[int]) -> "Judged | None":
        """On these rows alone, or None if none of them was sampled."""
        people = {new: self.people[at] for new, at in enumerate(positions) if at in self.people}
        return Judged([self.judge[at] for at in positions], people) if people else None


class CheckedReply(NamedTuple):
    """A reply that both the judge and people have scored."""

    judge: float
    people: float
    length: int
    group: str


class Agreement(BaseModel):
    """A figure is None where the verdicts hold no reply of the kind that it needs."""

    replies: int
    agreement: Estimate
    kappa: Estimate | None
    false_passes: Estimate | None
    """Of the replies that people fail, the share that the judge passes."""
    false_fails: Estimate | None
    """Of the replies that people pass, the share that the judge fails."""
    length_bias: Estimate | None
    """Among replies with one verdict from people, how much more often it passes the longer half."""

    @property
    def favours_long_replies(self) -> bool:
        return bool(self.length_bias and self.length_bias.low > 0)


def rows_to_verify(rows: Sequence[Example], verdicts: int, arms: int, seed: int = 0) -> list[int]:
    """The positions of a random sample of rows, on which every arm's reply is to get a verdict.

    It does not depend on the order of the rows, and a larger sample extends a smaller one.
    """
    order = sorted(range(len(rows)), key=lambda at: digest(f"verdicts {seed}:{rows[at].id}"))
    return order[: max(1, verdicts // arms)]


def corrected_quality(arm: Judged, groups: Sequence[str]) -> Estimate:
    """What people's verdicts would come to on all rows."""
    judge, error = _score_and_error(arm, groups)
    # Taken around the judge's own figure, since its error on a row may go either way.
    found = gain_interval(judge + error - Figure(judge.value, {}, judge.groups))
    return Estimate(**{name: judge.value + end for name, end in found}).within(0, 1)


def corrected_gain(
    arm: Judged,
    baseline: Judged,
    groups: Sequence[str],
    rivals: int = 1,
    margin: float | None = None,
) -> Comparison:
    """The gain that people's verdicts would show on all rows."""
    ours, theirs = (add(*_score_and_error(each, groups)) for each in (arm, baseline))
    gain = ours - theirs
    # On one row, the judge may prefer the arm where people prefer the baseline: an error of 2.
    return Comparison.of(gain_interval(gain, rivals, largest=2).within(-1, 1), margin)


def _score_and_error(arm: Judged, groups: Sequence[str]) -> tuple[Figure, Figure]:
    if not arm.people:
        raise PromptliftError("An arm has no reply with a verdict. Fill in some for every arm.")
    errors = [verdict - arm.judge[at] for at, verdict in arm.people.items()]
    return figure_of(arm.judge, groups), figure_of(errors, [groups[at] for at in arm.people])


def agreement(replies: Sequence[CheckedReply]) -> Agreement:
    """How well a judge agrees with people. A score passes from 0.5."""
    if not replies:
        raise PromptliftError("No reply has a verdict to check the judge against. Fill in some.")
    replies = [
        each._replace(judge=each.judge >= PASS_MARK, people=each.people >= PASS_MARK)
        for each in replies
    ]

    def share_wrong(verdict: bool) -> Estimate | None:
        own = [each for each in replies if each.people == verdict]
        wrong = [float(each.judge != verdict) for each in own]
        return estimate(wrong, [each.group for each in own]) if own else None

    agreed = [float(each.judge == each.people) for each in replies]
    return Agreement(
        replies=len(replies),
        agreement=estimate(agreed, [each.group for each in replies]),
        kappa=_kappa(replies),
        false_passes=share_wrong(False),
        false_fails=share_wrong(True),
        length_bias=_length_bias(replies),
    )


def _kappa(replies: Sequence[CheckedReply]) -> Estimate | None:
    """Cohen's kappa is 1 less a ratio: disagreements, over those that chance would give."""
    judge = sum(each.judge for each in replies) / len(replies)
    people = sum(each.people for each in replies) / len(replies)
    if people in (0, 1):
        return None
    by_chance = judge * (1 - people) + people * (1 - judge)
    # Each reply's part in that product, to a first order. Their mean is the product itself.
    counts: list[Counts] = []
    for each in replies:
        part = by_chance + (each.judge - judge) * (1 - 2 * people)
        part += (each.people - people) * (1 - 2 * judge)
        counts.append({"": (part - (each.judge != each.people), part)})
    return interval(figure_of(counts, [each.group for each in replies]), (-1, 1))


def _length_bias(replies: Sequence[CheckedReply]) -> Estimate | None:
    """Taken within each of people's verdicts, as longer replies may really be right more often."""
    by_verdict = grouped((str(each.people), each) for each in replies)
    halves: dict[bool, list[tuple[Counts, str]]] = {True: [], False: []}
    for verdict, own in by_verdict.items():
        middle = median(each.length for each in own)
        # Replies of just the median length go to the short half, unless that empties the other.
        middle -= all(each.length <= middle for each in own) / 2
        if any(each.length <= middle for each in own):
            for each in own:
                halves[each.length > middle].append(({verdict: (each.judge, 1)}, each.group))
    if not halves[True]:
        return None
    longer, shorter = (figure_of(*zip(*halves[side], strict=True)) for side in (True, False))
    return gain_interval(longer - shorter)
