"""Races candidates on the same train rows, in rounds that double, and keeps the leader."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from promptlift.data import Example
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.rewriting import Failure, failures
from promptlift.optimizers.search import Change, Search
from promptlift.programs import AnyProgram

CEILING = 0.98


class Candidate(NamedTuple):
    what: str
    program: AnyProgram


class Race:
    def __init__(self, start: AnyProgram, rows: list[Example], search: Search) -> None:
        self.leader, self.rows, self.search = start, rows, search
        first = min(len(rows), max(6, len(rows) // 4))
        self.rounds = sorted({first, min(2 * first, len(rows)), len(rows)})

    def can_race(self) -> bool:
        """Whether the budget still runs a challenger further than a first, noisy round."""
        two_rounds = max(self.rounds[:2]) * self.search.calls_per_row(self.leader)
        return self.cost([self.leader], self.rounds[0]) + two_rounds <= self.search.left

    def cost(self, programs: Sequence[AnyProgram], rows: int) -> int:
        todo = ((each, max(0, rows - len(self.outcomes(each)))) for each in programs)
        return sum(count * self.search.calls_per_row(each) for each, count in todo)

    def outcomes(self, program: AnyProgram) -> list[Outcome]:
        known = self.search.known(program)
        return [known[row.id] for row in self.rows if row.id in known]

    def failures(self) -> list[Failure]:
        outcomes = self.outcomes(self.leader)
        return failures(self.rows[: len(outcomes)], outcomes)

    def has_headroom(self) -> bool:
        for size in self.rounds:
            self.search.evaluate([self.leader], self.rows[:size])
            if self.mean(self.leader) < CEILING:
                return True
        if not self.search.log.notes:
            self.search.note("It stopped early: the validation rows leave nothing to gain.")
        return False

    def take_untested(self, candidates: list[Candidate]) -> None:
        if candidates:
            what, self.leader = candidates[0]
            self.search.note(f"The budget is too small to race, so this is untested: {what}.")

    def heat(self, candidates: list[Candidate], share: float) -> None:
        """Race challengers against the leader, for about this share of the calls that are left."""
        stop_at = self.search.left * (1 - share)
        names = {candidate.program.model_dump_json(): candidate.what for candidate in candidates}
        field = [self.leader, *(each.program for each in candidates if each.program != self.leader)]
        for done, size in enumerate(self.rounds):
            # The first round may take half. Later ones share the rest, and halve the field to fit.
            allowance = (self.search.left - stop_at) / min(2, len(self.rounds) - done)
            while len(field) > 2 and self.cost(field, size) > allowance:
                field.pop()
            if len(field) < 2 or self.cost(field, size) > self.search.left:
                break
            self.search.evaluate(field, self.rows[:size])
            field = self.survivors(field, size)
        winner = self.shortest_of_the_best([each for each in field if self.outcomes(each)])
        if winner != self.leader:
            gain, _, rows = self.lead(winner, self.leader)
            what = names[winner.model_dump_json()]
            self.search.log.changes.append(Change(what=what, train_gain=gain, rows=rows))
            self.leader = winner

    def survivors(self, field: list[AnyProgram], size: int) -> list[AnyProgram]:
        """The best first, without those that are clearly behind it."""
        ranked = sorted(field, key=lambda program: -self.mean(program, size))
        return self.near_the_first(ranked, self.search.settings["drop_margin"], size)

    def near_the_first(
        self, ranked: list[AnyProgram], margin: float, rows: int | None = None
    ) -> list[AnyProgram]:
        """Those that trail the first by no more than `margin` standard errors."""
        leads = ((program, self.lead(ranked[0], program, rows)) for program in ranked)
        return [program for program, lead in leads if lead.gain <= margin * lead.error]

    def shortest_of_the_best(self, ranked: list[AnyProgram]) -> AnyProgram:
        tied = self.near_the_first(ranked, self.search.settings["tie_margin"])
        return min(tied, key=lambda each: fmean(outcome.tokens for outcome in self.outcomes(each)))

    def mean(self, program: AnyProgram, rows: int | None = None) -> float:
        return metrics.quality(self.search.train, self.rows, self.outcomes(program)[:rows])

    def lead(self, program: AnyProgram, other: AnyProgram, rows: int | None = None) -> metrics.Lead:
        ours, theirs = self.outcomes(program)[:rows], self.outcomes(other)
        return metrics.lead(self.search.train, self.rows, ours, theirs)
