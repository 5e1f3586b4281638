"""Tries a candidate against what the user ships, on the same train rows."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from promptlift.data import Example
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.search import Search
from promptlift.programs import AnyProgram

BATCH_ROWS = 12
CLEAR_ERRORS = 2
"""A loss that is so many standard errors beyond the margin ends a trial early."""
NOISE_ERRORS = 1.5
"""A loss of up to so many standard errors may be noise."""
FEWEST_LOST_ROWS = 12
"""A trial that fails goes on until it has so many, as they show what the candidate lacks."""


class LostRow(NamedTuple):
    row: Example
    shipped: float
    candidate: float


class Trial(NamedTuple):
    holds: bool
    gain: float
    outcomes: list[Outcome]
    lost: list[LostRow]
    """The rows on which it scored less than the shipped program, the largest loss first."""


class Trials:
    def __init__(
        self, search: Search, rows: list[Example], shipped: list[Outcome], margin: float
    ) -> None:
        self.search, self.rows, self.shipped, self.margin = search, rows, shipped, margin

    def can_afford(self, program: AnyProgram, more_rows: int = 0) -> bool:
        """Whether the budget runs a whole trial, and so many rows before it."""
        return self.search.affordable(program) >= len(self.rows) + more_rows

    def run(self, program: AnyProgram) -> Trial:
        for size in range(BATCH_ROWS, len(self.rows) + BATCH_ROWS, BATCH_ROWS):
            [outcomes] = self.search.evaluate([program], self.rows[:size])
            gain, error, _ = metrics.lead(self.search.train, self.rows, outcomes, self.shipped)
            scores = zip(self.rows, self.shipped, outcomes, strict=False)
            lost = [
                LostRow(row, a.quality, b.quality) for row, a, b in scores if b.quality < a.quality
            ]
            if len(lost) >= FEWEST_LOST_ROWS and -gain - CLEAR_ERRORS * error > self.margin:
                break
        # Held-out rows could never show that a loss of nearly the margin is under it.
        allowed = min(self.margin, max(self.margin / 2, NOISE_ERRORS * error))
        lost.sort(key=lambda each: each.candidate - each.shipped)
        return Trial(-gain <= allowed + 1e-9, gain, outcomes, lost)


def saving(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> float:
    """The share of their cost that ours saves: in dollars, or without a price in tokens."""
    is_priced = all(each.cost for each in (*ours, *theirs) if each.tokens)
    one, other = (
        fmean((each.cost or 0) if is_priced else each.tokens for each in side)
        for side in (ours, theirs[: len(ours)])
    )
    return 1 - one / other if other else 0.0
