"""An experiment file, and the jobs that it stands for."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from promptlift.data.catalog import task_files
from promptlift.errors import PromptliftError
from promptlift.options import SPELLINGS, Job, Names, OptimizerOptions, Several
from promptlift.paths import bundled

MOST_CELLS = 2000
AXES = {"model": "models", "algo": "optimizers", "seed": "seeds", "budget": "budgets"}
"""A job's option, and the key that lists several."""
NOT_OPTIONS = {"kind", "searchers", "beside", "sample_seed"}
OPTIONS = (Job.model_fields.keys() | SPELLINGS.keys()) - NOT_OPTIONS


def in_a_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def named_by(key: str) -> BeforeValidator:
    """Lets a bare name stand for a mapping with that one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


Numbers = Annotated[list[int], BeforeValidator(in_a_list), Field(min_length=1)]


class Settings(BaseModel):
    """What the file sets for all datasets, and each may set again. Other keys are a job's."""

    model_config = ConfigDict(extra="allow")

    models: Several = []
    techniques: Names = []
    optimizers: Annotated[
        list[Annotated[OptimizerOptions, named_by("algo")]], BeforeValidator(in_a_list)
    ] = []
    seeds: Numbers = [0]
    budgets: Numbers = []
    """With none, a budget in tokens or dollars takes the place of the one in calls."""
    metrics: Annotated[Names, Field(min_length=1)] = ["quality"]

    @model_validator(mode="before")
    @classmethod
    def _one_for_several(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for one, several in AXES.items():
            if one in given and several in given:
                raise ValueError(f"give `{one}` or `{several}`, not both")
        return {AXES.get(key, key): value for key, value in given.items()}

    @model_validator(mode="after")
    def _known_options(self) -> Self:
        if unknown := sorted(self.options.keys() - OPTIONS):
            raise ValueError(f"{unknown[0]}: no such setting")
        return self

    @property
    def options(self) -> dict[str, Any]:
        return {SPELLINGS.get(key, key): value for key, value in (self.model_extra or {}).items()}


class Test(Settings):
    """One dataset of the file."""

    dataset: str
    name: str = ""
    """What the report and `groups` call it. Default: the dataset's name."""

    @model_validator(mode="after")
    def _named_and_uncapped(self) -> Self:
        if self.options.keys() & {"max_calls", "max_cost"}:
            raise ValueError("a cap holds for the whole file, so set it at the top")
        is_named = self.dataset in task_files()
        self.name = self.name or (self.dataset if is_named else Path(self.dataset).stem)
        return self

    def jobs(self) -> Iterator[Job]:
        """One for each model, seed and budget. The seeds share the first one's sample of rows."""
        job = Job.of(dataset=self.dataset, **self.options)
        has_rivals = len(job.prompt + job.prompt_text + job.program + job.technique) > 1
        arms: dict[str, Any] = {"kind": "benchmark"}
        if self.optimizers:
            algos = [each.algo for each in self.optimizers]
            arms = {"kind": "optimize", "algo": algos, "searchers": self.optimizers}
            arms["beside"] = self.techniques
        elif self.techniques or has_rivals:
            arms = {"kind": "compare", "technique": job.technique + self.techniques}
        given = self.budgets or [job.budget]
        budgets = given if self.optimizers else [max(given)]
        models = [[name] for name in dict.fromkeys(self.models)] or [[]]
        for model, seed, budget in product(models, dict.fromkeys(self.seeds), sorted(set(budgets))):
            place = {"model": model, "seed": seed, "budget": budget, "sample_seed": self.seeds[0]}
            yield Job.of(**dict(job) | arms | place)


class ExperimentFile(Settings):
    title: str = ""
    description: str = ""
    ran_by: str = ""
    focus: str | None = None
    """The arm that the report compares with each of the others."""
    datasets: Annotated[list[Annotated[Test, named_by("dataset")]], BeforeValidator(in_a_list)] = []
    groups: dict[str, Annotated[Names, Field(min_length=1)]] = {}

    @model_validator(mode="after")
    def _names_its_datasets(self) -> Self:
        if "dataset" in self.options:
            raise ValueError("dataset: list it under `datasets`")
        names = [test.name for test in self.datasets]
        grouped = [name for members in self.groups.values() for name in members]
        for each in (names, grouped):
            if twice := next((name for name in each if each.count(name) > 1), None):
                raise ValueError(f"{twice} is listed twice. Drop one, or give each its own `name`")
        if not names:
            self.datasets = [Test(dataset=name) for name in grouped]
            self.groups = {
                group: [Test(dataset=name).name for name in members]
                for group, members in self.groups.items()
            }
        elif grouped and (odd := set(names) ^ set(grouped)):
            raise ValueError(f"groups: {min(odd)} must be both in `datasets` and in one group")
        if not self.datasets:
            raise ValueError("datasets: name at least one")
        cells = sum(len(t.models or [1]) * len(t.seeds) * len(t.budgets or [1]) for t in self.tests)
        if cells > MOST_CELLS:
            raise ValueError(f"it has over {MOST_CELLS:,} cells. Split it into several files")
        return self

    @property
    def tests(self) -> list[Test]:
        """The datasets, each with the file's settings where it has none of its own."""

        def given(settings: Settings) -> dict[str, Any]:
            axes = settings.model_fields_set & Settings.model_fields.keys()
            return {key: getattr(settings, key) for key in axes} | settings.options

        return [
            Test.model_construct(dataset=test.dataset, name=test.name, **given(self) | given(test))
            for test in self.datasets
        ]


def locate(name: str | Path) -> Path:
    """The file at a path, or a bundled experiment by its name."""
    shipped = {path.stem: path for path in sorted(bundled("experiments").glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name)
    if str(name) in shipped:
        return shipped[str(name)]
    raise PromptliftError(
        f"There is no experiment file {str(name)!r}. The bundled ones are: {', '.join(shipped)}."
    )
