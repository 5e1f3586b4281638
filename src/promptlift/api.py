"""The commands, as Python functions. Options are the commands' own, with `_` for `-`.

With `dry_run=True`, a function that would call a model returns the Plan of `estimate` instead.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from promptlift.checking.check import Check, CheckResult
from promptlift.data import Dataset, Example
from promptlift.errors import PromptliftError
from promptlift.export import Export, export_files
from promptlift.history.leaderboard import leaderboard as leaderboard
from promptlift.history.techniques import TechniqueRecord, list_techniques
from promptlift.options import DataOptions, Job, Kind, TechniqueOptions, as_fields
from promptlift.programs import Program
from promptlift.programs.tools import tool as tool
from promptlift.records.run import Run
from promptlift.records.store import Store, StoredOutcome
from promptlift.report.check import Outputs
from promptlift.report.progress import progress
from promptlift.report.wording import forecast
from promptlift.running.experiment import Experiment
from promptlift.running.plan import Plan

if TYPE_CHECKING:
    import dspy

    from promptlift.report.grid.running import GridRun

Data = str | Path | Dataset


def benchmark(dataset: Data, **options: Any) -> Run:
    """Measure one prompt, technique or program on every row that it was not fitted on."""
    return carry_out("benchmark", dataset, options)


def compare(dataset: Data, **options: Any) -> Run:
    """Measure several prompts, techniques or models against a baseline, on held-out rows."""
    return carry_out("compare", dataset, options)


def optimize(dataset: Data, **options: Any) -> Run:
    """Search the train rows for a better prompt, and measure its gain on held-out rows."""
    return carry_out("optimize", dataset, options)


def check(dataset: Data | None = None, **options: Any) -> CheckResult:
    """Measure afresh, and see in `.passed` whether it holds to `against` and to `floor`."""
    files = {name: options.pop(name, None) for name in ("junit", "summary", "save")}
    bars = {name: options.pop(name, None) for name in ("against", "arm", "floor")}
    is_confirmed = options.pop("yes", False)
    loaded = dataset if isinstance(dataset, Dataset) else None
    is_dry = options.pop("dry_run", False)
    with Check(with_data(dataset, options), loaded, **bars) as planned:
        if is_dry:
            return cast(CheckResult, planned.plan)
        require_consent(planned.plan, is_confirmed)
        outputs = Outputs(**{name: Path(path) for name, path in files.items() if path})
        with progress() as watcher:
            result = planned.result(watcher)
    outputs.write(result)
    return result


def estimate(kind: Kind, dataset: Data, **options: Any) -> Plan:
    """A dry run: the calls, tokens and cost of a job, with no call made."""
    with experiment_for(kind, dataset, options) as experiment:
        return experiment.plan


def run_experiment(
    file: str | Path,
    out: str | Path = "reports",
    *,
    yes: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    cluster: str | None = None,
) -> "GridRun":
    """Run the grid of an experiment file, or of a bundled one, and write its report."""
    from promptlift.grids.grid import Grid
    from promptlift.report.console import Screen
    from promptlift.report.grid.running import run_and_report

    grid = Grid(file, max_calls, max_cost)
    require_consent(grid.plan, yes)
    return run_and_report(grid, Path(out), Screen(stderr=True), cluster)


def techniques(dataset: str | Path | None = None, **options: Any) -> list[TechniqueRecord]:
    """Every technique, with its figure where this model and dataset have a complete run."""
    return list_techniques(TechniqueOptions.of(dataset=dataset, **options))


def runs() -> list[Run]:
    """The stored runs, the newest first."""
    with Store() as store:
        return store.runs()


def load_run(run_id: str = "latest") -> Run:
    with Store() as store:
        return store.load(run_id)


def worst_rows(
    run: Run, arm: str | None = None, count: int = 5
) -> list[tuple[Example, StoredOutcome]]:
    """The lowest-scoring rows of an arm, or of the winner. A private dataset shows none."""
    with Store() as store:
        return [] if run.dataset.private else store.worst(run, run.arm(arm), count)


def export_run(
    run: Run | str, to: str, out: str | Path, *, arm: str | None = None, force: bool = False
) -> Export:
    """Write the winner of a run, or the named arm, to a folder in one of `export.FORMS`."""
    exported = export_files(run if isinstance(run, Run) else load_run(run), to, arm)
    exported.write(Path(out), force=force)
    return exported


def load_program(path: str | Path) -> "dspy.Module":
    """A saved Program as a DSPy module: `module(input="...").output` asks DSPy's current LM."""
    return Program.load(path).module()


def experiment_for(kind: Kind, dataset: Data, options: dict[str, Any]) -> Experiment:
    job = Job.of(**with_data(dataset, options) | {"kind": kind})
    return Experiment(job, dataset if isinstance(dataset, Dataset) else None)


def with_data(dataset: Data | None, options: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(dataset, Dataset):
        return options | {"dataset": dataset}
    if too_late := sorted(as_fields(options).keys() & DataOptions.model_fields):
        raise PromptliftError(
            f"This dataset is already loaded. Give {', '.join(too_late)} to load_dataset instead."
        )
    return options | (dataset.source.model_dump() if dataset.source else {"dataset": dataset.name})


def require_consent(plan: Plan, is_confirmed: bool) -> None:
    if plan.needs_confirmation and not is_confirmed:
        raise PromptliftError(
            f"This run takes {forecast(plan)}. Pass yes=True, or set max_calls or max_cost."
        )


def carry_out(kind: Kind, dataset: Data, options: dict[str, Any]) -> Run:
    is_confirmed = options.pop("yes", False)
    if options.pop("dry_run", False):
        return cast(Run, estimate(kind, dataset, **options))
    with experiment_for(kind, dataset, options) as experiment:
        require_consent(experiment.plan, is_confirmed)
        with progress() as watcher:
            return experiment.run(watcher)
