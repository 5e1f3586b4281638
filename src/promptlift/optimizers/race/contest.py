"""Tries one change at a time against the best program so far, on the same train rows."""

from typing import NamedTuple

from promptlift.data import Example
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.rewriting import Failure, failures
from promptlift.optimizers.search import BudgetSpent, Change, Search
from promptlift.phrasing import clip
from promptlift.programs import AnyProgram

FEWEST_ROWS = 12
"""On fewer, a test would drop a good change more often than it caught a bad one."""
BATCH_ROWS = 8
CEILING = 0.98


class Candidate(NamedTuple):
    what: str
    program: AnyProgram
    is_likely: bool = False
    """Whether such a change usually helps. Any other must lead by more than noise."""
    lesson: str = ""
    """What it adds to an instruction, if that is short enough to quote."""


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
        what, program, is_likely, lesson = candidate
        try:
            gain, error, rows = self.lead_of(program)
        except BudgetSpent:
            if is_likely:
                self.take_untested(candidate)
            raise
        if gain > (0 if is_likely else self.search.settings["lead_needed"] * error):
            what += f': "{clip(lesson, 300)}"' if lesson else ""
            self.search.log.changes.append(Change(what=what, train_gain=gain, rows=rows))
            self.leader = program
        else:
            self.dropped.append(what)
        return self.leader is program

    def lead_of(self, program: AnyProgram) -> metrics.Lead:
        """The leader's worst rows go first. A program that is not ahead there will not be later."""
        ranked = sorted(zip(self.rows, self.outcomes, strict=True), key=lambda at: at[1].quality)
        rows, theirs = [row for row, _ in ranked], [outcome for _, outcome in ranked]
        self.search.require(len(rows) * self.search.calls_per_row(program))
        for size in range(BATCH_ROWS, len(rows) + BATCH_ROWS, BATCH_ROWS):
            [ours] = self.search.evaluate([program], rows[:size])
            lead = metrics.lead(self.search.train, rows, ours, theirs)
            if lead.gain <= 0:
                break
        return lead

    def take_untested(self, candidate: Candidate) -> None:
        self.leader = candidate.program
        self.search.note(f"Kept without a test: {candidate.what}.")
