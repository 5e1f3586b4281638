"""Tries one change at a time against the best program so far, on the same train rows."""

from collections.abc import Sequence
from typing import NamedTuple

from promptlift.data import Example
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.rewriting import Failure, failures
from promptlift.optimizers.search import BudgetSpent, Change, Search
from promptlift.phrasing import clip
from promptlift.programs import AnyProgram

BATCH_ROWS = 8
CEILING = 0.98
LIKELY_LEAD = -0.25
"""In standard errors. A change that usually helps stays if it mends as many rows as it breaks."""


class Candidate(NamedTuple):
    what: str
    program: AnyProgram
    is_likely: bool = False
    """Whether such a change usually helps. Any other must lead by more than noise."""
    lesson: str = ""
    """What it adds to an instruction, if that is short enough to quote."""
    mends: Sequence[Failure] = ()
    """The failures that it was made from."""


class Contest:
    def __init__(self, start: AnyProgram, rows: list[Example], search: Search) -> None:
        self.start, self.leader, self.rows, self.search = start, start, rows, search
        self.dropped: list[str] = []

    @property
    def outcomes(self) -> list[Outcome]:
        return self.search.evaluate([self.leader], self.rows)[0]

    @property
    def failures(self) -> list[Failure]:
        return failures(self.rows, self.outcomes)

    @property
    def has_headroom(self) -> bool:
        return self.search.quality(self.leader, self.rows) < CEILING

    def challenge(self, candidate: Candidate) -> bool:
        """Whether it becomes the leader."""
        try:
            lead = self.lasting_lead(candidate)
        except BudgetSpent:
            if candidate.is_likely:
                self.take_untested(candidate)
            raise
        if not lead:
            self.dropped.append(candidate.what)
            return False
        what = candidate.what + f': "{clip(candidate.lesson, 300)}"' * bool(candidate.lesson)
        self.search.log.changes.append(Change(what=what, train_gain=lead.gain, rows=lead.rows))
        self.leader = candidate.program
        return True

    def lasting_lead(self, candidate: Candidate) -> metrics.Lead | None:
        """Its lead, if that stays large enough or it gets every row right.

        The rows that it should mend go first, then the leader's worst. If it lacks the lead there,
        it will not gain it on the rest, so most candidates that fail take only a few calls.
        """
        program, aims = candidate.program, {row.id for row, _ in candidate.mends}
        needed = LIKELY_LEAD if candidate.is_likely else self.search.settings["lead_needed"]
        known = self.search.known(self.leader)
        rows = sorted(self.rows, key=lambda row: (row.id not in aims, known[row.id].quality))
        theirs = [known[row.id] for row in rows]
        self.search.require(len(rows) * self.search.calls_per_row(program))
        # Only a mean can be judged by a part of the rows.
        is_mean = metrics.Metric.of(self.search.train.task).is_mean
        first = min(BATCH_ROWS, len(self.failures)) if is_mean else len(rows)
        for size in range(first, len(rows) + BATCH_ROWS, BATCH_ROWS):
            [ours] = self.search.evaluate([program], rows[:size])
            lead = metrics.lead(self.search.train, rows, ours, theirs)
            if lead.gain <= needed * lead.error and failures(rows[:size], ours):
                return None
        return lead

    def take_untested(self, candidate: Candidate) -> None:
        self.leader = candidate.program
        self.search.note(f"Kept without a test, for lack of budget: {candidate.what}.")
