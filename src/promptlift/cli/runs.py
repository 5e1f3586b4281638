"""The commands that read stored runs."""

from typing import Annotated

import typer

from promptlift.cli.app import AsJson, RunId, app, print_json

runs = typer.Typer(rich_markup_mode=None)
app.add_typer(runs, name="runs")


@runs.callback(invoke_without_command=True)
def list_runs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the stored runs, or show one."""
    if context.invoked_subcommand:
        return
    from promptlift import api
    from promptlift.report.console import Screen
    from promptlift.report.terminal import show_runs

    if as_json:
        print_json(api.runs())
    else:
        show_runs(Screen(), api.runs())


@runs.command()
def show(
    run_id: RunId = "latest",
    arm: Annotated[
        str | None, typer.Option(help="Whose worst rows. Default: the winner's.")
    ] = None,
    worst: Annotated[int, typer.Option(min=0, help="How many of the worst rows to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Show a run's result, and its worst rows with their reasons."""
    from promptlift import api
    from promptlift.report.console import Screen
    from promptlift.report.provenance import provenance
    from promptlift.report.terminal import show_run, show_worst

    run = api.load_run(run_id)
    arm = arm or run.winner or run.results[0].name
    rows = api.worst_rows(run, arm, worst)
    if as_json:
        failed = [{"example": row, "outcome": seen} for row, seen in rows]
        print_json({**dict(run), "provenance": provenance(run), "worst": failed})
        return
    screen = Screen()
    models = ", ".join(run.model_names)
    screen.line(f"{run.kind} of {run.dataset.name} on {models}, graded by {run.dataset.headline}")
    show_run(screen, run, in_full=True)
    if worst and (rows or run.winner) and not run.dataset.private:
        show_worst(screen, arm, rows)
