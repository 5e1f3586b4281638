"""Carries an experiment file out, from its first call to its report."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from promptlift.grids.cell import Cell
from promptlift.grids.grid import Grid
from promptlift.grids.results import SuiteEntry, gather
from promptlift.phrasing import counted
from promptlift.records.run import Run
from promptlift.report.console import Screen
from promptlift.report.grid.page import cell_title, check_room, grid_report
from promptlift.report.grid.tables import entry_name
from promptlift.report.progress import progress
from promptlift.report.wording import forecast, interval, totals


class GridRun(BaseModel):
    """Calls, tokens and cost are what this start of the file sent."""

    status: Literal["complete", "incomplete"]
    report: Path | None
    calls: int
    cached: int
    tokens: int
    cost: float | None
    suite: list[SuiteEntry]
    runs: list[Run]


def run_and_report(grid: Grid, out: Path, screen: Screen, cluster: str | None) -> GridRun:
    out.mkdir(parents=True, exist_ok=True)  # A folder that cannot be made should cost no call.
    check_room(grid, out)
    fresh: list[Run] = []

    def announce(cell: Cell, run: Run) -> None:
        fresh.append(run)
        screen.line(f"[{len(fresh)}/{len(grid.cells)}] {cell_title(cell)}: {run.conclusion}")
        sent = counted(run.calls, "call")
        screen.line(f"  run {run.run_id}, {sent} sent, {run.seconds:,.0f} s", "dim")

    with progress() as watcher:
        finished = grid.run(watcher, announce, cluster)
    results = gather(grid, finished)
    costs = [run.cost for run in fresh if run.cost is not None]
    return GridRun(
        status="incomplete" if results.unfinished else "complete",
        report=grid_report(grid, results).save(out) if results.pools else None,
        calls=sum(run.calls for run in fresh),
        cached=sum(run.cached for run in fresh),
        tokens=sum(run.tokens for run in fresh),
        cost=sum(costs) if len(costs) == len(fresh) else None,
        suite=results.suite,
        runs=[run for _, run in finished],
    )


def show_grid(screen: Screen, grid: Grid) -> None:
    screen.line(f"Model: {grid.plan.model}")
    screen.line(f"Datasets: {', '.join(test.name for test in grid.file.datasets)}")
    screen.line(f"Arms: {', '.join(grid.plan.arms)}")
    screen.line(f"Estimate: {counted(len(grid.cells), 'cell')}, {forecast(grid.plan)}")


def show_grid_run(screen: Screen, done: GridRun) -> None:
    if done.suite:
        rows = ([entry_name(entry), interval(entry.score)] for entry in done.suite)
        screen.table(["Model", "Suite score [95%]"], rows)
    screen.line()
    screen.line(f"Spent: {totals(done.calls, done.cached, done.tokens, done.cost)}")
    if done.status != "complete":
        screen.line("Incomplete. The same command resumes it.", "bold")
    if done.report:
        screen.line(f"Report: {done.report}", "bold")
