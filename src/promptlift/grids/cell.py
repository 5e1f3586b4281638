"""One cell of a grid: a job on a loaded dataset, and the models that it borrows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from promptlift.data import Dataset
from promptlift.data.example import digest
from promptlift.models import Ledger, Model, ModelSpec
from promptlift.models.cache import Cache
from promptlift.models.choice import choose_provider
from promptlift.models.provider import Provider
from promptlift.options import Job
from promptlift.records.run import Run
from promptlift.running.experiment import Experiment

NOT_IN_KEY = {"concurrency", "timeout", "trace", "base_url"}
"""Options that may change while a cell stays the same cell."""


class Engines:
    """Keeps embedded models loaded from one cell to the next."""

    def __init__(self) -> None:
        self.loaded: dict[str, Provider] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.keep_only([])

    def keep_only(self, names: list[Any]) -> None:
        for name in [name for name in self.loaded if name not in names]:
            self.loaded.pop(name).close()

    def open(
        self,
        spec: ModelSpec,
        ledger: Ledger,
        provider: Provider | None = None,
        *,
        cache: Callable[..., Cache],
    ) -> Model:
        if provider:
            return Model(spec, ledger, provider, cache)
        name = spec.name or ""
        if name.startswith("local/") and not spec.base_urls and name not in self.loaded:
            self.loaded[name] = choose_provider(spec)
        return Model(spec, ledger, None if spec.base_urls else self.loaded.get(name), cache)


@dataclass
class Cell:
    test: str
    job: Job
    dataset: Dataset
    budget: int
    """What each search may use: the job's budget, or less to fit the cap."""
    model: str = ""
    """Its name, known once the cell is planned."""
    is_confirmed: bool = False

    @property
    def key(self) -> str:
        return digest(self.dataset.content_hash + self.job.model_dump_json(exclude=NOT_IN_KEY))

    def open(
        self, engines: Engines, ledger: Ledger | None = None, cache: Callable[..., Cache] = Cache
    ) -> Experiment:
        engines.keep_only([*self.job.model, self.job.proposer_model, self.job.judge_model])
        open_model = partial(engines.open, cache=cache)
        experiment = Experiment(self.job, self.dataset, ledger=ledger, open_model=open_model)
        experiment.cell, experiment.plan.budget = self.key, self.budget
        experiment.is_confirmed = self.is_confirmed
        return experiment


Finished = tuple[Cell, Run]
