"""The figures of one program, from its outcomes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Self

from pydantic import BaseModel, model_validator

from promptlift.data import Dataset, Example
from promptlift.data.example import as_label
from promptlift.grouping import grouped
from promptlift.measure.costs import Latency, mean_cost
from promptlift.measure.metrics import MACRO_F1, Graded, Metric, counts_of
from promptlift.measure.outcome import Outcome
from promptlift.measure.ratios import value_of
from promptlift.measure.statistics import Estimate, estimate

Repeats = Sequence[Outcome]


class Slice(BaseModel):
    value: float
    rows: int


class LabelScores(BaseModel):
    recall: dict[str, float]
    macro_f1: float
    confusion: dict[str, dict[str, int]]
    """Replies counted by gold label, then by the label given."""

    def was_given(self, label: str) -> bool:
        return any(as_label(given) == label for row in self.confusion.values() for given in row)


class Figures(BaseModel):
    """All are absent from an arm that was not measured in full."""

    quality: Estimate | None = None
    reliability: float | None = None
    stability: float | None = None
    pass_all: float | None = None
    """pass^k: the share of rows that were fully right on every repeat."""
    errors: int = 0
    error_kinds: dict[str, int] = {}
    graders: dict[str, float] = {}
    tags: dict[str, Slice] = {}
    labels: LabelScores | None = None
    tokens_per_example: float | None = None
    tokens_per_solved: float | None = None
    """All tokens spent, over the attempts that were fully right. None if none was."""
    seconds_per_example: float | None = None
    cost_per_example: float | None = None
    cost_per_1000: float | None = None
    """Dollars, from each row's first repeat: a provider may cache the whole of a later one."""
    latency: Latency | None = None
    quality_per_1k_tokens: float | None = None
    unconstrained: bool = False
    """A schema was asked for, and the server could not enforce it."""
    constrained: bool | None = False
    """A schema was asked for the answer, and the server enforced every one.
    None for a user's module or function, which gives its replies their form itself."""

    @model_validator(mode="after")
    def _cost_of_format_1(self) -> Self:
        if self.cost_per_1000 is None and self.cost_per_example is not None:
            self.cost_per_1000 = 1000 * self.cost_per_example
        return self


def row_scores(rows: Sequence[Repeats]) -> list[float]:
    return [sum(outcome.quality for outcome in repeats) / len(repeats) for repeats in rows]


def summarize(examples: Sequence[Example], rows: Sequence[Repeats], dataset: Dataset) -> Figures:
    outcomes = [outcome for repeats in rows for outcome in repeats]
    scores = row_scores(rows)
    quality = estimate(counts_of(dataset, examples, rows), [example.group for example in examples])
    has_labels = dataset.headline == "label_accuracy"
    errors = Counter(outcome.error for outcome in outcomes if outcome.error)
    stability = fmean(map(agreement, rows)) if len(rows[0]) > 1 else None
    tokens = fmean(outcome.tokens for outcome in outcomes)
    solved = fmean(outcome.quality == 1 for outcome in outcomes)
    first_cost = mean_cost([repeats[0] for repeats in rows])
    by_grader = grouped(pair for outcome in outcomes for pair in outcome.scores.items())
    by_tag = grouped(
        (tag, score) for row, score in zip(examples, scores, strict=True) for tag in row.tags
    )
    return Figures(
        quality=quality,
        reliability=(1 - errors.total() / len(outcomes)) * (1 if stability is None else stability),
        stability=stability,
        pass_all=fmean(score == 1 for score in scores),
        errors=errors.total(),
        error_kinds=dict(errors),
        graders={name: fmean(values) for name, values in by_grader.items()},
        tags={
            tag: Slice(value=fmean(by_tag[tag]), rows=len(by_tag[tag])) for tag in sorted(by_tag)
        },
        labels=label_scores(dataset, examples, rows) if has_labels else None,
        tokens_per_example=tokens,
        tokens_per_solved=tokens / solved if solved else None,
        seconds_per_example=fmean(outcome.seconds for outcome in outcomes),
        cost_per_example=mean_cost(outcomes),
        cost_per_1000=first_cost and 1000 * first_cost,
        latency=Latency.of(outcomes),
        quality_per_1k_tokens=1000 * quality.value / tokens if tokens else None,
        unconstrained=any(outcome.unconstrained for outcome in outcomes),
    )


def agreement(repeats: Repeats) -> float:
    """The share of repeats that give the row's commonest answer."""
    answers = [outcome.answer for outcome in repeats]
    return max(map(answers.count, answers)) / len(answers)


def label_scores(
    dataset: Dataset, examples: Sequence[Example], rows: Sequence[Repeats]
) -> LabelScores:
    golds = [dataset.label_of(example) or "" for example in examples]
    labelled = list(map(Graded.of, rows, golds))
    written = {outcome.answer for repeats in rows for outcome in repeats}
    spelling = {as_label(text): text for text in [*sorted(written), *sorted(set(golds))]}
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for row in labelled:
        confusion[spelling[row.gold]].update(spelling.get(each, each) for each in row.answers)
    by_gold = sorted(confusion.items())
    return LabelScores(
        recall={gold: answers[gold] / answers.total() for gold, answers in by_gold},
        macro_f1=value_of(Metric(MACRO_F1).counts(labelled)),
        confusion={gold: dict(answers) for gold, answers in by_gold},
    )
