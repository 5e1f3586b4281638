"""The commands that call a model: benchmark, compare and optimize."""

import sys
from typing import TYPE_CHECKING, Any

import typer
from pydantic import BaseModel

from promptlift.cli.app import AsJson, DryRun, Yes, app, print_json, takes
from promptlift.errors import PromptliftError
from promptlift.options import (
    BudgetOptions,
    DataOptions,
    GoalOptions,
    Job,
    Kind,
    MeasureOptions,
    ModelOptions,
    ProgramOptions,
    SearchOptions,
)

if TYPE_CHECKING:
    from promptlift.report.console import Screen
    from promptlift.running.experiment import Experiment
    from promptlift.running.plan import Plan

SHARED = (DataOptions, ProgramOptions, ModelOptions, MeasureOptions)


def add_command(kind: Kind, own: type[BaseModel], help: str) -> None:
    @app.command(kind, help=help)
    @takes(*SHARED, own)
    def command(
        dry_run: DryRun = False, yes: Yes = False, as_json: AsJson = False, **options: Any
    ) -> None:
        run_job(Job.of(kind=kind, **options), dry_run, yes, as_json)


add_command("benchmark", BudgetOptions, "Measure one prompt, technique or program.")
add_command("compare", GoalOptions, "Rank prompts, techniques or models against a baseline.")
add_command("optimize", SearchOptions, "Search for a better or a cheaper prompt, and measure it.")


def run_job(job: Job, dry_run: bool, yes: bool, as_json: bool) -> None:
    from promptlift.report.console import Screen
    from promptlift.report.progress import progress
    from promptlift.report.terminal import show_run
    from promptlift.running.experiment import Experiment

    screen = Screen(stderr=as_json)
    with Experiment(job) as experiment:
        announce(screen, experiment, dry_run, yes, as_json)
        with progress() as watcher:
            run = experiment.run(watcher)
    if as_json:
        print_json(run)
    if not as_json or run.status != "complete":
        show_run(screen, run)
    raise typer.Exit(0 if run.status == "complete" else 1)


def announce(
    screen: "Screen", experiment: "Experiment", dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Show what is about to run. A dry run ends here, and a large run needs the user's consent."""
    from promptlift.report.setting import show_setting

    show_setting(screen, experiment)
    if dry_run:
        if experiment.missing_key:
            screen.line(f"Before the run: {experiment.missing_key}", "yellow")
        if as_json:
            print_json(experiment.plan)
        raise typer.Exit
    experiment.is_confirmed = confirm(experiment.plan, yes)


def confirm(plan: "Plan", yes: bool) -> bool:
    """Whether the user has agreed to a large run."""
    if yes or not plan.needs_confirmation:
        return yes
    if not (sys.stdin.isatty() and typer.confirm("This is a large run. Go ahead?", err=True)):
        raise PromptliftError(
            "A run this large needs a confirmation. Add --yes, or cap it with --max-calls or "
            "--max-cost."
        )
    return True
