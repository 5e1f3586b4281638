"""A check for CI: measure a program afresh, and hold it to a reference and a floor."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from promptlift.checking.criteria import Change, Criterion, Scores, above_floor
from promptlift.checking.inherited import about_the_program, gives_program, inherited
from promptlift.checking.reference import HOW_TO_RENEW, FirstReference, Reference, find_reference
from promptlift.checking.versions import cannot_compare, comparable
from promptlift.data import Dataset, Example, sample
from promptlift.errors import PromptliftError
from promptlift.history.results import RunArm, row_keys
from promptlift.judging.grader import NAME as JUDGE
from promptlift.measure.comparable import Conditions, other_cause, unlike_scores
from promptlift.measure.statistics import ROUNDING, Comparison
from promptlift.options import Job, MeasureOptions, as_fields
from promptlift.phrasing import counted
from promptlift.programs.prompts import with_named_columns
from promptlift.records.findings import conditions_of
from promptlift.records.run import HOW_TO_RESUME, Run
from promptlift.records.store import CHECK_SUFFIX, Store
from promptlift.running.experiment import Experiment
from promptlift.running.watcher import Watcher

MOST_REGRESSIONS = 10


class Regression(BaseModel):
    """A row that scores less than it did."""

    id: str
    before: float
    now: float
    reason: str


class CheckResult(BaseModel):
    run: Run
    criteria: list[Criterion]
    comparison: Comparison | None = None
    regressions: list[Regression] = []
    """The largest falls. A private dataset shows none."""

    @property
    def passed(self) -> bool:
        return all(criterion.passed for criterion in self.criteria)

    def __bool__(self) -> bool:
        """So that `assert promptlift.check(...)` can fail."""
        return self.passed

    def save(self, path: Path) -> None:
        """Write these scores as the reference of later checks."""
        Reference.of(RunArm(self.run, self.run.arm())).save(path)


class Check(Experiment):
    """A benchmark with no cache, on the rows of its reference. Making one sends nothing."""

    def __init__(
        self,
        options: dict[str, Any],
        dataset: Dataset | Any = None,
        *,
        against: str | Path | Run | None = None,
        arm: str | None = None,
        floor: float | None = None,
    ) -> None:
        if against is None and floor is None:
            raise PromptliftError(
                "A check needs something to hold to. Add --against RUN or --floor X. To write a "
                "first reference with --save, --floor 0 will do."
            )
        if floor is not None and not 0 <= floor <= 1:
            raise PromptliftError(f"--floor is {floor:g}, but quality runs from 0 to 1.")
        self.floor = floor
        self.found, self.stored = find_reference(against, arm)
        if self.stored and self.stored.run.dataset.labelled_by:
            raise PromptliftError(
                f"Run {self.stored.run.run_id} measured agreement on rows with no gold, and a "
                "check needs gold. To compare again, use `compare --goal cheaper`."
            )
        self.reference: Reference | None = None
        self.notes: list[str] = []
        given = options = as_fields(options)
        if self.found:
            # A limit samples the reference's rows, not the dataset's.
            self.limit = MeasureOptions.of(limit=given.pop("limit", None)).limit
            options = inherited(given, self.found, self.stored)
            if isinstance(dataset, Dataset) and self.found.private:
                dataset = replace(dataset, private=True)
        if "dataset" not in options:
            raise PromptliftError("Add --dataset. Only a stored run can stand in for it.")
        super().__init__(Job.of(**options | {"kind": "benchmark", "cache": False}), dataset)
        self.run_id += CHECK_SUFFIX
        with ExitStack() as stack:
            stack.push(self)
            planned = self.blank_run()
            if self.found:
                now = self._expected_conditions(planned)
                self.reference, notes = comparable(self.found, self.stored, self.dataset, now)
                self.notes += notes
            if self.stored and not gives_program(given):
                self.notes += filter(None, [about_the_program(self.stored, planned.results[0])])
            stack.pop_all()

    def result(self, watcher: Watcher | None = None) -> CheckResult:
        run = self.run(watcher)
        if run.status != "complete":
            cause = run.conclusion.removesuffix(HOW_TO_RESUME)
            unfinished = Criterion(name="complete", passed=False, message=cause)
            return CheckResult(run=run, criteria=[unfinished])
        run.notes += self.notes
        result = CheckResult(run=run, criteria=[])
        if self.reference:
            self._hold_to(self.reference, result)
        if self.floor is not None:
            result.criteria.append(above_floor(run, self.floor))
        return result

    def _rows(self) -> list[Example]:
        if not (found := self.found):
            return super()._rows()
        was_judged = isinstance(found, Reference) and JUDGE in found.conditions.graders
        if was_judged and JUDGE not in self.dataset.graders_in_use:
            raise PromptliftError(
                f"Run {found.run_id} was graded by a judge. Give the same --judge and "
                "--judge-model as then."
            )
        # A prompt adds the columns that it names to the rows, so they are keyed as they were then.
        names = found.variables if isinstance(found, Reference) else None
        keyed = with_named_columns(self.dataset, names or ())
        scored = keyed.scored
        self.keys = dict(zip((row.id for row in scored), row_keys(scored, names), strict=True))
        known = found.scores_on(self.dataset) if isinstance(found, FirstReference) else found.scores
        shared = len(known.keys() & self.keys.values())
        if 2 * shared < len(found.scores):
            raise PromptliftError(
                f"Most rows of {self.dataset.name} have changed since run {found.run_id}: only "
                f"{shared:,} of its {len(found.scores):,} have the same inputs and gold now. Use "
                f"the same data and input columns. Or else: {HOW_TO_RENEW}"
            )
        if found.content_hash != keyed.content_hash:
            self.notes.append(
                f"The dataset has changed since run {found.run_id}. {shared:,} of that run's "
                f"{counted(len(found.scores), 'row')} are the same, and only they are checked. "
                "To take in the others, make a new reference with --floor 0 --save FILE."
            )
        if not (rows := [row for row in super()._rows() if self.keys[row.id] in known]):
            raise PromptliftError(
                f"The program was fitted on every row that run {found.run_id} scored. "
                "Check it against a run on the held-out rows."
            )
        return sample(rows, self.limit, self.job.seed) if self.limit else rows

    def _expected_conditions(self, planned: Run) -> Conditions:
        """As they will be if the server enforces the schema that it is sent."""
        arm = planned.results[0]
        program = arm.program.model_dump(include={"enforce_schema", "answer_schema"})
        constrained = bool(program) and all(program.values())
        return conditions_of(planned, arm, self.rows).but(constrained=constrained)

    def _hold_to(self, reference: Reference, result: CheckResult) -> None:
        run = result.run
        measured = Reference.of(RunArm(run, run.arm()))
        if reason := unlike_scores(reference.conditions, measured.conditions):
            message = cannot_compare(reference, reason)
            result.criteria.append(Criterion(name="not worse", passed=False, message=message))
            return
        keys = [self.keys[row.id] for row in self.rows]
        before, now = Scores.of(reference, keys), Scores.of(measured, row_keys(self.rows))
        change = Change(reference, run, before, now, [row.group for row in self.rows])
        result.comparison = change.comparison
        result.criteria.append(change.criterion())
        # What else has changed is part of what the user ships, so it explains and does not excuse.
        if cause := other_cause(reference.conditions, measured.conditions):
            run.notes.append(f"Since the reference, more than the prompt has changed: {cause}.")
        run.notes += change.notes()
        if not self.dataset.private:
            result.regressions = self._regressions(
                [row.score for row in before.graded], [row.score for row in now.graded]
            )

    def _regressions(self, before: list[float], now: list[float]) -> list[Regression]:
        fallen = [at for at in range(len(now)) if now[at] < before[at] - ROUNDING]
        fallen.sort(key=lambda at: now[at] - before[at])
        regressions = []
        with Store() as store:
            for at in fallen[:MOST_REGRESSIONS]:
                worst = store.worst_repeat(self.run_id, 0, at)
                regressions.append(
                    Regression(
                        id=self.rows[at].id, before=before[at], now=now[at], reason=worst.reason
                    )
                )
        return regressions
