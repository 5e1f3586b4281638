"""A check for CI: measure a program afresh, and hold it to a reference and a floor."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from promptlift.checking.reference import Reference, find_reference, inherited, row_key
from promptlift.data import Dataset, Example, sample
from promptlift.data.dataset import FEWEST_CHANGED_GROUPS
from promptlift.errors import PromptliftError
from promptlift.measure.statistics import ROUNDING, Comparison, compare
from promptlift.options import Job, MeasureOptions, as_fields
from promptlift.records.findings import quality_of
from promptlift.records.run import HOW_TO_RESUME, Run
from promptlift.records.store import CHECK_SUFFIX, Store
from promptlift.running.experiment import Experiment, Watcher

MOST_REGRESSIONS = 10


class Criterion(BaseModel):
    name: str
    passed: bool
    message: str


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

    def save(self, path: Path) -> None:
        """Write these scores as the reference of later checks."""
        Reference.of(self.run, self.run.arm()).save(path)


class Check(Experiment):
    """A benchmark with no cache, on the rows of its reference. Making one sends nothing."""

    def __init__(
        self,
        options: dict[str, Any],
        dataset: Dataset | None = None,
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
        self.reference, stored = find_reference(against, arm)
        options = as_fields(options)
        with TemporaryDirectory() as folder:
            if self.reference:
                # A limit samples the reference's rows, not the dataset's.
                self.limit = MeasureOptions.of(limit=options.pop("limit", None)).limit
                options = inherited(options, self.reference, stored, Path(folder))
            if "dataset" not in options:
                raise PromptliftError("Add --dataset. Only a stored run can stand in for it.")
            job = Job.of(**options | {"kind": "benchmark", "cache": False})
            super().__init__(job, dataset)
        self.run_id += CHECK_SUFFIX

    def result(self, watcher: Watcher | None = None) -> CheckResult:
        run = self.run(watcher)
        if run.status != "complete":
            cause = run.conclusion.removesuffix(HOW_TO_RESUME)
            unfinished = Criterion(name="complete", passed=False, message=cause)
            return CheckResult(run=run, criteria=[unfinished])
        result = CheckResult(run=run, criteria=[])
        if self.reference:
            self._hold_to(self.reference, result)
        if self.floor is not None:
            result.criteria.append(above_floor(quality_of(run.arm()), self.floor))
        return result

    def _rows(self) -> list[Example]:
        if not (reference := self.reference):
            return super()._rows()
        if reference.content_hash != self.dataset.content_hash:
            raise PromptliftError(
                f"The rows, the task or a grader of {self.dataset.name} have changed since run "
                f"{reference.run_id}, so its scores cannot be paired. Use the same data and data "
                "options, or make a new reference: check with --floor 0 --save FILE."
            )
        if not (rows := [row for row in super()._rows() if row_key(row) in reference.scores]):
            raise PromptliftError(
                f"The program was fitted on every row that run {reference.run_id} scored. "
                "Check it against a run on the held-out rows."
            )
        return sample(rows, self.limit, self.job.seed) if self.limit else rows

    def _hold_to(self, reference: Reference, result: CheckResult) -> None:
        scores = Reference.of(result.run, result.run.arm()).scores
        before, now = ([of[row_key(row)] for row in self.rows] for of in (reference.scores, scores))
        result.comparison = change = compare(now, before, [row.group for row in self.rows])
        message = (
            f"{change.verdict.capitalize()}: {sum(now) / len(now):.3f}, where {reference.arm} of "
            f"run {reference.run_id} had {sum(before) / len(now):.3f} on the same {len(now):,} "
            f"rows. The change is {change.gain.value:+.3f}, and noise is ±{change.threshold:.3f}."
        )
        is_kept = change.verdict != "worse"
        result.criteria.append(Criterion(name="not worse", passed=is_kept, message=message))
        if result.run.groups < FEWEST_CHANGED_GROUPS:
            result.run.notes.append(
                f"With under {FEWEST_CHANGED_GROUPS} groups of rows, no fall can be told from "
                "chance, so --against cannot fail. Add rows, or a --floor."
            )
        if not self.dataset.private:
            result.regressions = self._regressions(before, now)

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


def above_floor(quality: float, floor: float) -> Criterion:
    passed = quality >= floor - ROUNDING
    standing = "meets" if passed else "is under"
    message = f"Quality is {quality:.3f}, which {standing} the floor of {floor:g}."
    return Criterion(name="floor", passed=passed, message=message)
