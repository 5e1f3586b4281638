"""What quality means: the mean score of the rows, or a figure of their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from promptlift.data import Dataset, Example, Task
from promptlift.data.example import as_label
from promptlift.errors import PromptliftError
from promptlift.grading import is_label_metric
from promptlift.measure.ratios import Counts, Ratios, figure_of, value_of

MEAN, MACRO_F1, RECALL, PRECISION = "mean", "macro_f1", "recall", "precision"
UNREADABLE = "(unreadable)"


class Grade(Protocol):
    """What a grader made of one reply."""

    @property
    def quality(self) -> float: ...

    @property
    def answer(self) -> str: ...


class Graded(NamedTuple):
    """One arm on one row. The labels are in the form in which they compare."""

    scores: Sequence[float]
    """Of each repeat."""
    gold: str = ""
    answers: Sequence[str] = ()
    """The label of each repeat. Empty where the task has no labels."""

    @classmethod
    def of(cls, repeats: Sequence[Grade], gold: str | None = None) -> "Graded":
        scores = [each.quality for each in repeats]
        if gold is None:
            return cls(scores)
        return cls(scores, as_label(gold), [_label_given(each, as_label(gold)) for each in repeats])

    @property
    def score(self) -> float:
        return sum(self.scores) / len(self.scores)

    @property
    def repeats(self) -> list["Graded"]:
        return [
            Graded([score], self.gold, self.answers[at : at + 1])
            for at, score in enumerate(self.scores)
        ]

    def joined(self, other: "Graded") -> "Graded":
        """With the repeats of another measurement of the row."""
        return Graded((*self.scores, *other.scores), self.gold, (*self.answers, *other.answers))


class Lead(NamedTuple):
    """How far one arm is ahead of another on the same rows, and the standard error of that."""

    gain: float
    error: float
    rows: int


@dataclass(frozen=True)
class Metric:
    """Turns each row into counts, which `ratios` adds up and reduces to one figure."""

    kind: str = MEAN
    label: str = ""

    @classmethod
    def of(cls, task: Task) -> "Metric":
        """`macro_f1`, `recall:LABEL` or `precision:LABEL`. Any other metric is a grader's mean."""
        kind, _, label = (task.metric or "").partition(":")
        return cls(kind, as_label(label)) if is_label_metric(task.metric) else cls()

    def __str__(self) -> str:
        return f"{self.kind}:{self.label}" if self.label else self.kind

    @property
    def is_mean(self) -> bool:
        return self.kind == MEAN

    def labels(self, rows: Sequence[Graded]) -> set[str]:
        """Those that the figure is about, on these rows."""
        return {row.gold for row in rows} if self.kind == MACRO_F1 else {self.label}

    def counts(self, rows: Sequence[Graded], labels: set[str] | None = None) -> list[Counts]:
        if self.is_mean:
            return [row.score for row in rows]
        labels = labels or self.labels(rows)
        return [self._label_counts(row, labels) for row in rows]

    def _label_counts(self, row: Graded, labels: set[str]) -> Ratios:
        counts = {}
        for label in dict.fromkeys([row.gold, *row.answers]):
            due, given = float(label == row.gold), row.answers.count(label) / len(row.scores)
            tries = {RECALL: due, PRECISION: given, MACRO_F1: (due + given) / 2}[self.kind]
            if tries and label in labels:
                counts[label] = due * given, tries
        return counts


def quality(dataset: Dataset, rows: Sequence[Example], outcomes: Sequence[Grade]) -> float:
    """The dataset's metric, from one outcome a row. Rows beyond the outcomes are left out."""
    return value_of(counts_of(dataset, rows, [[each] for each in outcomes]))


def lead(
    dataset: Dataset, rows: Sequence[Example], ours: Sequence[Grade], theirs: Sequence[Grade]
) -> Lead:
    """Our quality less theirs, on the first rows, as far as both have outcomes."""
    rows = rows[: min(len(ours), len(theirs))]
    groups = [row.group for row in rows]
    one, other = (
        figure_of(counts_of(dataset, rows, [[each] for each in side]), groups)
        for side in (ours, theirs)
    )
    gain = one - other
    return Lead(gain.value, gain.standard_error, len(rows))


def require_label(dataset: Dataset, rows: Sequence[Example]) -> None:
    """Refuse the recall or precision of a label that none of the rows has."""
    metric = Metric.of(dataset.task)
    if metric.kind in (RECALL, PRECISION) and all(
        as_label(dataset.label_of(row) or "") != metric.label for row in rows
    ):
        raise PromptliftError(
            f"None of the rows to score has the label that --metric {metric} asks about. "
            "Check its spelling, add rows that have it, or raise --limit."
        )


def counts_of(
    dataset: Dataset, rows: Sequence[Example], outcomes: Sequence[Sequence[Grade]]
) -> list[Counts]:
    """What each row's repeats add to the dataset's metric."""
    metric, pairs = Metric.of(dataset.task), zip(rows, outcomes, strict=False)
    if metric.is_mean:
        return [Graded.of(repeats).score for _, repeats in pairs]
    return metric.counts([Graded.of(repeats, dataset.label_of(row)) for row, repeats in pairs])


def _label_given(grade: Grade, gold: str) -> str:
    if grade.quality == 1:
        return gold
    # The right label in a reply that fails a gate is no hit.
    label = as_label(grade.answer)
    return UNREADABLE if label in ("", gold) else label
