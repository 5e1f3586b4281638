"""The commands, as Python functions. Their options are the commands' own, with `_` for `-`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from promptlift.checking.check import Check, CheckResult
from promptlift.data import Dataset, Example
from promptlift.data.source import IN_MEMORY
from promptlift.errors import PromptliftError
from promptlift.export import Export, export_files
from promptlift.history.leaderboard import leaderboard as leaderboard
from promptlift.history.techniques import TechniqueRecord, list_techniques
from promptlift.keywords import (
    BenchmarkKeywords,
    CompareKeywords,
    DataKeywords,
    MeasureKeywords,
    ModelKeywords,
    SearchKeywords,
    showing,
)
from promptlift.options import DataOptions, Job, Kind, TechniqueOptions, as_fields
from promptlift.programs.files import read_program
from promptlift.programs.tools import tool as tool
from promptlift.records.replies import StoredOutcome
from promptlift.records.store import Store
from promptlift.report.check import Outputs
from promptlift.report.progress import progress
from promptlift.report.wording import forecast
from promptlift.result import Run, as_module
from promptlift.running.experiment import Experiment
from promptlift.running.plan import Plan as Plan

if TYPE_CHECKING:
    import dspy

    from promptlift.report.grid.running import GridRun

Data = Any
"""A dataset's name, a file, a loaded dataset, a list of dicts or of `dspy.Example`, a pandas
DataFrame or a Hugging Face dataset."""


@overload
def benchmark(
    dataset: Data, *, dry_run: Literal[False] = ..., **options: Unpack[BenchmarkKeywords]
) -> Run: ...
@overload
def benchmark(
    dataset: Data, *, dry_run: Literal[True], **options: Unpack[BenchmarkKeywords]
) -> Plan: ...
@showing(BenchmarkKeywords)
def benchmark(
    dataset: Data, *, dry_run: bool = False, **options: Unpack[BenchmarkKeywords]
) -> Run | Plan:
    """Measure one prompt, technique, module or function on every row that it has not seen.

    Args:
        dataset: A name, a file, a list of dicts or `dspy.Example`s, or a DataFrame.
        dry_run: Call no model, and return an estimate.

    Example:
        >>> run = promptlift.benchmark(rows, program=Rag(), metric=exact, model=dspy.LM(name))
        >>> run.arm().quality.value
    """
    return run_job("benchmark", dataset, dict(options), dry_run)


@overload
def compare(
    dataset: Data, *, dry_run: Literal[False] = ..., **options: Unpack[CompareKeywords]
) -> Run: ...
@overload
def compare(
    dataset: Data, *, dry_run: Literal[True], **options: Unpack[CompareKeywords]
) -> Plan: ...
@showing(CompareKeywords)
def compare(
    dataset: Data, *, dry_run: bool = False, **options: Unpack[CompareKeywords]
) -> Run | Plan:
    """Measure several prompts, techniques, programs or models against the first, on held-out rows.

    Args:
        dataset: A name, a file, a list of dicts or `dspy.Example`s, or a DataFrame.
        dry_run: Call no model, and return an estimate.

    Example:
        >>> run = promptlift.compare("tickets.csv", prompt=["old.txt", "new.txt"])
        >>> run.arm("new").verdict
    """
    return run_job("compare", dataset, dict(options), dry_run)


@overload
def optimize(
    dataset: Data, *, dry_run: Literal[False] = ..., **options: Unpack[SearchKeywords]
) -> Run: ...
@overload
def optimize(
    dataset: Data, *, dry_run: Literal[True], **options: Unpack[SearchKeywords]
) -> Plan: ...
@showing(SearchKeywords)
def optimize(
    dataset: Data, *, dry_run: bool = False, **options: Unpack[SearchKeywords]
) -> Run | Plan:
    """Search the train rows for a better prompt, and measure its gain on held-out rows.

    Args:
        dataset: A name, a file, a list of dicts or `dspy.Example`s, or a DataFrame.
        dry_run: Call no model, and return an estimate.

    Example:
        >>> run = promptlift.optimize(rows, program=Rag(), metric=exact, algo="mipro")
        >>> best = run.program()
    """
    return run_job("optimize", dataset, dict(options), dry_run)


@showing(MeasureKeywords)
def check(
    dataset: Data = None,
    *,
    against: str | Path | Run | None = None,
    arm: str | None = None,
    floor: float | None = None,
    save: str | Path | None = None,
    junit: str | Path | None = None,
    summary: str | Path | None = None,
    dry_run: bool = False,
    **options: Unpack[MeasureKeywords],
) -> CheckResult | Any:
    """Measure a program afresh, and say whether it holds to a reference and to a floor.

    Args:
        dataset: The rows. With a stored run as the reference, its own by default.
        against: A run, its id, `latest`, or a file that `save` wrote.
        arm: The arm of that run. By default, its winner.
        floor: The lowest quality that passes.
        save: If it passes, write its scores to this file, as a later check's reference.
        junit: Write JUnit XML to this file.
        summary: Add a Markdown summary to this file.
        dry_run: Call no model, and return an estimate.

    Example:
        >>> assert promptlift.check("tickets.csv", prompt="prompt.txt", floor=0.85).passed
    """
    given = dict(options)
    is_confirmed = bool(given.pop("yes", False))
    given, rows = with_data(dataset, given)
    if isinstance(against, Run) and against.attached_program(arm) and "program" not in given:
        given["program"] = against.attached_program(arm)
    with Check(given, rows, against=against, arm=arm, floor=floor) as planned:
        if dry_run:
            return planned.plan
        planned.is_confirmed = consent(planned.plan, is_confirmed)
        outputs = Outputs(*(Path(path) if path else None for path in (junit, summary, save)))
        with progress() as watcher:
            result = planned.result(watcher)
    outputs.write(result)
    result.run = Run.of(result.run, [arm.program for arm in planned.arms])
    return result


@showing(SearchKeywords)
def estimate(kind: Kind, dataset: Data, **options: Unpack[SearchKeywords]) -> Plan:
    """A dry run: the calls, tokens and cost of a job, with no call made.

    Example:
        >>> promptlift.estimate("optimize", "tickets.csv", model="openai/gpt-4o-mini").cost
    """
    with experiment_for(kind, dataset, dict(options)) as experiment:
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
    """Run the grid of an experiment file, or of a bundled one, and write its report to `out`.

    Example:
        >>> promptlift.run_experiment("tickets.yaml", max_cost=5).report
    """
    from promptlift.grids.grid import Grid
    from promptlift.report.console import Screen
    from promptlift.report.grid.running import run_and_report

    grid = Grid(file, max_calls, max_cost)
    grid.is_confirmed = consent(grid.plan, yes)
    done = run_and_report(grid, Path(out), Screen(stderr=True), cluster)
    done.runs = list(map(Run.of, done.runs))
    return done


@showing(DataKeywords)
def techniques(
    dataset: str | Path | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    **options: Unpack[DataKeywords],
) -> list[TechniqueRecord]:
    """Every technique, with its figure where this model and dataset have a complete run.

    Example:
        >>> [each.name for each in promptlift.techniques() if each.most_calls == 1]
    """
    chosen = TechniqueOptions.of(dataset=dataset, model=model, base_url=base_url, **options)
    return list_techniques(chosen)


def runs() -> list[Run]:
    """The stored runs, the newest first.

    Example:
        >>> [run.conclusion for run in promptlift.runs()]
    """
    with Store() as store:
        return list(map(Run.of, store.runs()))


def load_run(run_id: str = "latest") -> Run:
    """A stored run, by its id.

    Example:
        >>> promptlift.load_run("latest").winner
    """
    with Store() as store:
        return Run.of(store.load(run_id))


def worst_rows(
    run: Run | str, arm: str | None = None, count: int = 5
) -> list[tuple[Example, StoredOutcome]]:
    """The lowest-scoring rows of an arm, or of the winner. A private dataset shows none.

    Example:
        >>> for row, outcome in promptlift.worst_rows(run):
        ...     print(row.input, outcome.reason)
    """
    run = load_run(run) if isinstance(run, str) else run
    with Store() as store:
        return store.worst(run, run.arm(arm), count)


def export_run(
    run: Run | str, to: str, out: str | Path, *, arm: str | None = None, force: bool = False
) -> Export:
    """Write the winner of a run, or the named arm, to a folder.

    Args:
        run: A run, its id, or `latest`.
        to: `text`, `messages`, `python`, `promptfoo` or `dspy`.
        out: The folder.
        arm: The arm's name.
        force: Replace files that differ.

    Example:
        >>> promptlift.export_run("latest", "dspy", "winner")
    """
    exported = export_files(load_run(run) if isinstance(run, str) else run, to, arm)
    exported.write(Path(out), force=force)
    return exported


def load_program(path: str | Path) -> "dspy.Module":
    """A saved program as a DSPy module, which asks its own LM or else DSPy's current one.

    Example:
        >>> module = promptlift.load_program("winner/program.yaml")
        >>> module(subject="Refund", body="I was charged twice.").output
    """
    return as_module(read_program(path))


@showing(ModelKeywords)
def lm(
    model: str | None = None,
    *,
    temperature: float | None = 0.0,
    max_tokens: int | None = None,
    **options: Unpack[ModelKeywords],
) -> "dspy.BaseLM":
    """Any of promptlift's models as a DSPy LM, with its cache, retries and caps.

    Example:
        >>> dspy.configure(lm=promptlift.lm("local/HuggingFaceTB/SmolLM2-360M-Instruct"))
    """
    from promptlift.models import Ledger, Model
    from promptlift.models.dspy_lm import GatewayLM
    from promptlift.options import ModelOptions
    from promptlift.running.models import shared_spec

    if not isinstance(model, str | None):
        raise PromptliftError("`lm` takes a model's name. Pass a dspy.LM to a run, as `model=`.")
    chosen = ModelOptions.of(**options)
    spec = shared_spec(chosen).model_copy(update={"name": model})
    gateway = Model(spec, Ledger(chosen.max_calls, chosen.max_cost))
    return GatewayLM(gateway, temperature=temperature, max_tokens=max_tokens)


def run_job(kind: Kind, dataset: Data, options: dict[str, Any], dry_run: bool) -> Run | Plan:
    is_confirmed = options.pop("yes", False)
    with experiment_for(kind, dataset, options) as experiment:
        if dry_run:
            return experiment.plan
        experiment.is_confirmed = consent(experiment.plan, is_confirmed)
        with progress() as watcher:
            run = experiment.run(watcher)
        return Run.of(run, [arm.program for arm in experiment.arms])


def experiment_for(kind: Kind, dataset: Data, options: dict[str, Any]) -> Experiment:
    options.pop("yes", None)
    own_metric = getattr(options.get("algo"), "metric", None)
    if own_metric and not (isinstance(dataset, Dataset) or options.keys() & {"metric", "grader"}):
        options["metric"] = own_metric
    options, rows = with_data(dataset, options)
    return Experiment(Job.of(**options | {"kind": kind}), rows)


def with_data(dataset: Data, options: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """The options with the dataset's own, and the dataset itself unless it goes by name."""
    if dataset is None or isinstance(dataset, str | Path):
        return options | {"dataset": dataset}, None
    if not isinstance(dataset, Dataset):
        return options | {"dataset": IN_MEMORY}, dataset
    if too_late := sorted(as_fields(options).keys() & DataOptions.model_fields.keys() - {"judge"}):
        raise PromptliftError(
            f"This dataset is already loaded. Give {', '.join(too_late)} to load_dataset instead."
        )
    source = as_fields(dict(dataset.source)) if dataset.source else {"dataset": IN_MEMORY}
    return options | {k: v for k, v in source.items() if k in DataOptions.model_fields}, dataset


def consent(plan: Plan, is_confirmed: bool) -> bool:
    if plan.needs_confirmation and not is_confirmed:
        raise PromptliftError(
            f"This run takes {forecast(plan)}. Pass yes=True, or set max_calls or max_cost."
        )
    return is_confirmed
