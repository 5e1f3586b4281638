"""The command that runs an experiment file."""

from pathlib import Path
from typing import Annotated

import typer

from promptlift.cli.app import AsJson, DryRun, Yes, app, print_json
from promptlift.cli.measuring import confirm


@app.command()
def run(
    experiment: Annotated[str, typer.Argument(help="A YAML file, or a bundled one's name.")],
    out: Annotated[Path, typer.Option(help="The folder of the report.")] = Path("reports"),
    max_calls: Annotated[int | None, typer.Option(help="A hard cap on the grid's calls.")] = None,
    max_cost: Annotated[float | None, typer.Option(help="A hard cap on its dollars.")] = None,
    cluster: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Run a grid of datasets, models and arms, and write its report."""
    from promptlift.grids.grid import Grid
    from promptlift.report.console import Screen
    from promptlift.report.grid.running import run_and_report, show_grid, show_grid_run

    screen, grid = Screen(stderr=as_json), Grid(experiment, max_calls, max_cost)
    show_grid(screen, grid)
    if dry_run:
        if as_json:
            print_json({**dict(grid.plan), "cells": len(grid.cells)})
        return
    grid.is_confirmed = confirm(grid.plan, yes)
    done = run_and_report(grid, out, screen, cluster)
    if as_json:
        print_json(done)
    show_grid_run(screen, done)
    raise typer.Exit(0 if done.status == "complete" else 1)
