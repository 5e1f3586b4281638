"""Turns a job's options into its dataset, its rows and its models."""

from dataclasses import replace

from promptlift.data import Dataset, Example, Source, sample
from promptlift.data.example import digest
from promptlift.errors import PromptliftError
from promptlift.models import ModelSpec
from promptlift.models.choice import PROVIDERS
from promptlift.options import DataOptions, Job
from promptlift.programs import Program

MOST_TRAIN_ROWS = 2000
"""More would not fit a search's budget, and a retrieving winner carries its rows with it."""


def load_data(options: DataOptions) -> Dataset:
    fields = options.model_dump(include=set(DataOptions.model_fields))
    return Source(graders=fields.pop("grader"), **fields).load()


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


def rows_to_score(job: Job, dataset: Dataset, programs: list[Program]) -> list[Example]:
    """The rows that no program was fitted on. A run that claims a gain takes held-out ones."""
    if not dataset.scored:
        raise PromptliftError(
            f"{dataset.name} has no row that can be graded. Name the column of right answers with "
            "--expected, or a --grader that needs none, such as json_validity."
        )
    rows = dataset.scored if job.kind == "benchmark" else dataset.held_out
    if fitted := {fingerprint for program in programs for fingerprint in program.fitted_on}:
        seen = {row.group for row in dataset if row.fingerprint in fitted}
        rows = [row for row in rows if row.group not in seen]
    if not rows:
        cause = "the program was fitted on them all" if fitted else "none is held out"
        raise PromptliftError(f"{dataset.name} has no rows to score: {cause}. Add more rows.")
    seed = job.seed if job.sample_seed is None else job.sample_seed
    return sample(rows, job.limit, seed) if job.limit else rows


def model_spec(job: Job, name: str | None) -> ModelSpec:
    shared = {"price", "concurrency", "cache", "context", "timeout", "send_key", "trace"}
    return ModelSpec(
        name=name or None,
        base_urls=job.base_url,
        **job.model_dump(include=shared, exclude_none=True),
    )


def proposer_spec(job: Job) -> ModelSpec:
    """A proposer lives on the job's own server, unless its name alone names another provider."""
    spec = model_spec(job, job.proposer_model)
    prefix, own_prefix = (
        "".join(name.partition("/")[:2]) for name in (spec.name or "", *(job.model or [""])[:1])
    )
    if job.base_url and (prefix not in PROVIDERS or prefix == own_prefix):
        return spec
    return spec.model_copy(update={"base_urls": [], "price": None, "concurrency": None})
