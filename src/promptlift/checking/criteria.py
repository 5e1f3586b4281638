"""What a check holds a program to: no fall from its reference, and a floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from pydantic import BaseModel

from promptlift.checking.reference import Reference
from promptlift.data.example import digest
from promptlift.history.results import CORRECTED, UNCORRECTED, whose_figures
from promptlift.measure.drift import drift
from promptlift.measure.judged import Judged, corrected_gain, corrected_quality
from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.ratios import value_of
from promptlift.measure.statistics import ROUNDING, Comparison
from promptlift.phrasing import counted
from promptlift.records.findings import quality_of
from promptlift.records.run import Run


class Criterion(BaseModel):
    name: str
    passed: bool
    message: str


class Scores(NamedTuple):
    """One side of a check, on the rows that it compares."""

    graded: list[Graded]
    judged: Judged | None
    """Set where people have checked a judge on some of these rows."""

    @classmethod
    def of(cls, reference: Reference, keys: Sequence[str]) -> Self:
        return cls(list(map(reference.graded, keys)), reference.judged(keys))


@dataclass
class Change:
    """From a reference to a check's run. People's verdicts count only if both have some."""

    reference: Reference
    run: Run
    before: Scores
    now: Scores
    groups: list[str]

    @cached_property
    def metric(self) -> Metric:
        metric = Metric.of(self.run.dataset.task)
        return replace(metric, label=digest(metric.label))  # A reference hashes its labels.

    @property
    def is_corrected(self) -> bool:
        return bool(self.before.judged and self.now.judged)

    @cached_property
    def comparison(self) -> Comparison:
        if self.before.judged and self.now.judged:
            return corrected_gain(self.now.judged, self.before.judged, self.groups)
        return drift(self.now.graded, self.before.graded, self.metric)

    def criterion(self) -> Criterion:
        change, reference = self.comparison, self.reference
        basis = CORRECTED if self.is_corrected else UNCORRECTED * bool(self.run.judge)
        noise = "the noise" if self.is_corrected else "the model's own noise"
        message = (
            f"{change.verdict.capitalize()}{basis}: {self._quality(self.now):.3f}, where "
            f"{reference.arm} of run {reference.run_id} had {self._quality(self.before):.3f} on "
            f"the same {counted(len(self.groups), 'row')}. The change is "
            f"{change.gain.value:+.3f}, and {noise} is ±{change.threshold:.3f}."
        )
        return Criterion(name="not worse", passed=change.verdict != "worse", message=message)

    def notes(self) -> Iterator[str]:
        if self.before.judged and not self.now.judged:
            yield (
                "People's verdicts put the reference at "
                f"{corrected_quality(self.before.judged, self.groups).value:.3f}. They are on its "
                "replies, and say nothing of how far the judge errs on this check's."
            )
        if self.comparison.verdict == "worse":
            return
        collapse = drift(list(map(all_wrong, self.now.graded)), self.before.graded, self.metric)
        if collapse.verdict != "worse":
            yield (
                "The reference has so few right answers that even a fall to 0 could be chance, so "
                "--against cannot fail. Add rows or --repeats, or a --floor."
            )

    def _quality(self, side: Scores) -> float:
        if side.judged and self.is_corrected:
            return corrected_quality(side.judged, self.groups).value
        return value_of(self.metric.counts(side.graded))


def all_wrong(row: Graded) -> Graded:
    return Graded([0.0] * len(row.scores), row.gold, [""] * len(row.answers))


def above_floor(run: Run, floor: float) -> Criterion:
    quality = quality_of(run.arm())
    passed = quality >= floor - ROUNDING
    standing = "meets" if passed else "is under"
    message = (
        f"Quality is {quality:.3f}{whose_figures(run)}, which {standing} the floor of {floor:g}."
    )
    return Criterion(name="floor", passed=passed, message=message)
