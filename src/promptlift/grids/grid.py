"""Plans every cell of an experiment file, then runs them under one cap."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.grids.cell import Cell, Engines, Finished
from promptlift.grids.file import ExperimentFile, Test, locate
from promptlift.grids.job_files import relative_to
from promptlift.grids.shared_cap import SharedCap
from promptlift.models import Ledger, ModelError
from promptlift.options import Job, ModelOptions
from promptlift.records.privacy import shown_run
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.running import loading
from promptlift.running.forecast import Forecast, Usage, is_capped
from promptlift.running.given import Given
from promptlift.running.plan import fit_budgets, make_plan
from promptlift.running.watcher import Watcher
from promptlift.yaml_files import read_yaml


class Grid:
    """An experiment file, checked and planned. Making one sends nothing; `run` does."""

    def __init__(
        self, name: str | Path, max_calls: int | None = None, max_cost: float | None = None
    ) -> None:
        self.path = locate(name)
        self.file = read_yaml(self.path, ExperimentFile)
        own = self.file.options
        self.caps = ModelOptions.of(
            max_calls=own.get("max_calls") if max_calls is None else max_calls,
            max_cost=own.get("max_cost") if max_cost is None else max_cost,
        )
        self.arms: dict[str, None] = {}
        self.rows, self.is_confirmed = 0, False
        self.missing_key: ModelError | None = None
        planned = [each for test in self.file.tests for each in self._plan(test)]
        models = list(dict.fromkeys(cell.model for cell, _ in planned))
        # One model's cells run together, so that only one is in memory.
        planned.sort(key=lambda each: models.index(each[0].model))
        self.cells, forecasts = [cell for cell, _ in planned], [each for _, each in planned]
        if self.file.focus and self.file.focus not in self.arms:
            raise PromptliftError(
                f"{self.path}: focus: no arm is called {self.file.focus!r}. "
                f"They are: {', '.join(self.arms)}."
            )
        budgets = fit_budgets(forecasts, self.caps)
        for cell, budget in zip(self.cells, budgets, strict=True):
            cell.budget = budget
        self.needs = list(map(Forecast.total, forecasts, budgets))
        about = {"model": ", ".join(models), "arms": list(self.arms), "n": self.rows}
        self.plan = make_plan(forecasts, budgets, self.caps, **about)

    def run(
        self, watcher: Watcher, on_run: Callable[[Cell, Run], None], cluster: str | None = None
    ) -> list[Finished]:
        """Each cell's run. `on_run` hears of it as it ends, with what it spent this time."""
        for cell in self.cells:
            cell.is_confirmed = self.is_confirmed or is_capped(self.caps)
        cap, kept = SharedCap(self.caps, self.needs), {}
        ending = self._run_on_cluster(cap, cluster) if cluster else self._run_here(cap, watcher)
        for cell, run in ending:
            kept[id(cell)] = self._keep(run)
            on_run(cell, run.model_copy(update={"run_id": kept[id(cell)].run_id}))
        return [(cell, kept[id(cell)]) for cell in self.cells if id(cell) in kept]

    def _plan(self, test: Test) -> Iterator[tuple[Cell, Forecast]]:
        dataset = None
        with errors_about(f"{self.path}: {test.name}"), Engines() as engines:
            for given in test.jobs():
                job = relative_to(self.path.parent, given)
                job.max_calls = job.max_cost = None  # They are the grid's.
                if dataset is None:
                    dataset = self._load(test, job)
                cell = Cell(test.name, job, dataset, job.budget)
                ledger = Ledger(self.caps.max_calls, self.caps.max_cost)
                with cell.open(engines, ledger) as experiment:
                    cell.model = experiment.models[0].name
                    if experiment.models[0].kind != "dspy":  # A user's code brings that itself.
                        job.model = job.model or [cell.model]
                    self.arms |= dict.fromkeys(experiment.plan.arms)
                    self.rows += len(experiment.rows)
                    # A cluster has keys of its own, so a missing one is raised later.
                    self.missing_key = self.missing_key or experiment.missing_key
                    yield cell, experiment.forecast

    def _load(self, test: Test, job: Job) -> Dataset:
        dataset = loading.load_data(job, programs=Given.of(job).code)
        graders = (name for row in dataset.scored for name in dataset.graders_for(row))
        known = list(dict.fromkeys(["quality", "pass_all", *graders]))
        if unknown := [name for name in test.metrics if name not in known]:
            raise PromptliftError(f"it has no metric {unknown[0]!r}. It has: {', '.join(known)}.")
        return dataset

    def _run_here(self, shared_cap: SharedCap, watcher: Watcher) -> Iterator[Finished]:
        if self.missing_key:
            raise self.missing_key
        with Engines() as engines:
            for number, cell in enumerate(self.cells):
                ledger = Ledger(*shared_cap.allow(number))
                with cell.open(engines, ledger) as experiment:
                    run = experiment.run(watcher)
                shared_cap.spend(number, Usage(ledger.calls, ledger.tokens, ledger.most_billed))
                shared_cap.close(number)
                yield cell, run
                if experiment.was_interrupted:
                    return

    def _run_on_cluster(self, shared_cap: SharedCap, address: str) -> Iterator[Finished]:
        if not find_spec("distributed"):
            raise PromptliftError("--cluster needs Dask. Run: pip install 'promptlift[cluster]'")
        from promptlift.grids.cluster import run_on_cluster

        return run_on_cluster(address, self.cells, shared_cap)

    def _keep(self, run: Run) -> Run:
        """Store a cell's result once: drop its unfinished runs, and a replay that adds nothing."""
        with Store(reveal=True) as store:
            run = store.load(run.run_id)
            earlier = [each for each in store.runs_of_cell(run.cell) if each.run_id != run.run_id]
            for each in earlier:
                if each.status != "complete":
                    store.delete(each.run_id)
            same = [each for each in earlier if each.winner and each.results == run.results]
            if same and not run.calls:
                store.delete(run.run_id)
                run = same[-1].model_copy(update={"picks": run.picks, "notes": run.notes})
            run.ran_by = self.file.ran_by or run.ran_by
            store.save(run)
        return shown_run(run)
