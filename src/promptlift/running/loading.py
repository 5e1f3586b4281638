"""Turns a job's options into its dataset, and chooses the rows to score and to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from promptlift.data import Dataset, Example, Source, sample
from promptlift.data.example import digest
from promptlift.errors import PromptliftError
from promptlift.judging.grader import JudgeGrader
from promptlift.judging.judge import Judge
from promptlift.measure.metrics import require_label
from promptlift.options import DataOptions, Job
from promptlift.programs import AnyProgram, UserProgram
from promptlift.programs.shown import seen_groups

MOST_TRAIN_ROWS = 2000
"""More would not fit a search's budget, and a retrieving winner carries its rows with it."""


def load_data(
    options: DataOptions, rows: Any = None, programs: Sequence[AnyProgram] = ()
) -> Dataset:
    """The named dataset, or else these rows. A user's code says which columns are its inputs."""
    fields = {name: getattr(options, name) for name in DataOptions.model_fields}
    if own := next((each for each in programs if isinstance(each, UserProgram)), None):
        from promptlift.programs.user_objects import parameters_of

        fields["parameters"] = parameters_of(own.attached)
    del fields["judge"]
    fields["may_lack_gold"] = isinstance(options, Job) and options.goal == "cheaper"
    if judge := judge_named(options):
        fields["metric"] = JudgeGrader.of(judge)
    return Source(graders=fields.pop("grader"), **fields).load(rows)


def judge_named(options: DataOptions) -> Judge | None:
    if options.judge is None:
        return None
    if options.metric:
        raise PromptliftError(
            "--judge and --metric both say what quality means. Keep one. To see a grader's "
            "scores beside the judge's, name it with --grader."
        )
    return Judge.of(options.judge)


def split_again(dataset: Dataset) -> Dataset:
    """The train rows alone, with half of their groups held out."""
    groups = sorted({row.group for row in dataset.train}, key=lambda name: digest(f"again {name}"))
    held_out = set(groups[::2])
    rows = [replace(row, held_out=row.group in held_out) for row in dataset.train]
    return replace(dataset, name=f"{dataset.name} (train half)", examples=rows)


def train_side(dataset: Dataset) -> Dataset:
    """All of a dataset that a search may see."""
    if not dataset.train:
        raise PromptliftError(
            f"{dataset.name} has no train rows to learn from. Add rows of another group, "
            "or mark some with the split `train`."
        )
    return replace(dataset, examples=sample(dataset.train, MOST_TRAIN_ROWS, 0))


def rows_to_score(
    job: Job, dataset: Dataset, programs: list[AnyProgram], *, held_out: bool
) -> tuple[list[Example], int]:
    """The rows that no program has seen, and how many were left out as seen."""
    if not dataset.scored:
        raise PromptliftError(
            f"{dataset.name} has no row that can be graded. Name the column of right answers with "
            "--expected, or grade without them: by a --judge with a rubric, or by a --grader "
            "such as json_validity."
        )
    rows = offered = dataset.held_out if held_out else dataset.scored
    if seen := seen_groups(programs, dataset):
        rows = [row for row in rows if row.group not in seen]
    if not rows:
        cause = "the program was fitted on them all, or shows them" if seen else "none is held out"
        raise PromptliftError(f"{dataset.name} has no rows to score: {cause}. Add more rows.")
    left_out = len(offered) - len(rows)
    seed = job.seed if job.sample_seed is None else job.sample_seed
    rows = sample(rows, job.limit, seed) if job.limit else rows
    require_label(dataset, rows)
    return rows, left_out
