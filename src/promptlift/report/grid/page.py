"""An experiment's report: one Markdown page with its charts."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from promptlift.grids.cell import Cell
from promptlift.grids.grid import Grid
from promptlift.grids.pooling import Pool, PooledArm, at_full_budget
from promptlift.grids.results import Results
from promptlift.grouping import grouped
from promptlift.measure.statistics import Estimate
from promptlift.options import LIFTED_BUDGET, Job
from promptlift.report import boards
from promptlift.report.document import SIGNATURE, Document
from promptlift.report.grid import tables
from promptlift.report.grid.charts import Series, bar_chart, point_chart
from promptlift.report.provenance import provenance
from promptlift.report.wording import model_name

CHART_AXES = PER_ROW, BUDGET, SEARCH_TOKENS = "tokens per row", "budget", "search tokens"
SUMMARY = (
    "Held-out gain over the baseline, with its 95% interval, at each set's largest budget. "
    "▲ is better and ▼ worse; the rest are within noise. Seeds are averaged row by row first, so "
    "an interval covers the choice of rows and not of seeds. Search figures are means for one "
    "search, and tokens per row are those of the program that it found."
)
SUITE = (
    "A geometric mean of the groups, of each group's tests and of each test's metrics, with 0 "
    "counted as 0.01. The 95% intervals are from a bootstrap over groups of rows."
)


def check_room(grid: Grid, folder: Path) -> None:
    """Refuse a folder in which the report would replace a file of the user's."""
    by_test = (f"{cell.test} {axis}" for cell in grid.cells for axis in CHART_AXES)
    Document(grid.path.stem).check_room(folder, {"score", "gain", *by_test})


def grid_report(grid: Grid, results: Results) -> Document:
    page, file = Document(grid.path.stem), grid.file
    page.heading(file.title or grid.path.stem, 1)
    page.prose(file.description)
    if results.unfinished:
        page.prose("Incomplete: these cells are left out. The same command resumes them.")
        page.bullets(map(cell_title, results.unfinished))
    if results.suite:
        add_suite(page, results, file.groups)
    compared = [pool for pool in at_full_budget(results.pools) if len(pool.arms) > 1]
    for model, pools in grouped((pool.model, pool) for pool in compared).items():
        add_summary(page, model_name(model), pools, file.focus)
    if results.boards:
        add_boards(page, results)
    for test, own in grouped((pool.test, pool) for pool in results.pools).items():
        page.heading(test)
        for pools in grouped((pool.model, pool) for pool in own).values():
            add_dataset(page, pools)
        page.table(["Provenance", ""], provenance_of(own))
    page.prose(f"{SIGNATURE} {grid.path.name}")
    return page


def cell_title(cell: Cell) -> str:
    return f"{cell.test} on {model_name(cell.model)}, seed {cell.job.seed}{budget_of(cell.job)}"


def budget_of(job: Job) -> str:
    """The limits of a search, to follow a title."""
    limits = [
        job.budget < LIFTED_BUDGET and f"{job.budget:,}",
        job.budget_tokens and f"{job.budget_tokens:,} tokens",
        job.budget_cost and f"${job.budget_cost:g}",
    ]
    named = " or ".join(limit for limit in limits if isinstance(limit, str)) or f"{job.budget:,}"
    return f", budget {named}" if job.kind == "optimize" else ""


def add_suite(page: Document, results: Results, groups: dict[str, list[str]]) -> None:
    page.heading("Suite score")
    page.prose(SUITE)
    page.table(*tables.suite_table(results.suite, groups))
    bars = {tables.entry_name(entry): entry.score for entry in results.suite}
    page.chart("score", bar_chart("Suite score", "geometric mean, with its 95% interval", bars))


def add_summary(page: Document, model: str, pools: Sequence[Pool], focus: str | None) -> None:
    page.heading(f"Summary on {model}")
    page.prose(SUMMARY)
    page.table(*tables.summary_table(pools))
    gains = {name: tables.mean_gain(pools, name) for name in tables.arm_names(pools)}
    if bars := {name: gain for name, gain in gains.items() if gain}:
        axis = "mean over the sets, with its 95% interval"
        page.chart("gain", bar_chart(f"Held-out gain on {model}", axis, bars))
    if focus:
        page.heading(f"{focus} against each other arm", 3)
        page.prose(f"The quality of {focus} less the other's, paired by row, and the verdict.")
        page.table(*tables.focus_table(pools, focus))


def add_boards(page: Document, results: Results) -> None:
    page.heading("Leaderboard")
    page.prose(f"Each set ranks its own entries. {boards.TIES}")
    rows = (
        [board.dataset, *boards.place_row(place)]
        for board in results.boards
        for place in board.entries
    )
    page.table(["Set", *boards.HEADERS], rows)
    page.bullets(f"{board.dataset}: {board.note}" for board in results.boards if board.note)


def add_dataset(page: Document, pools: Sequence[Pool]) -> None:
    """One dataset on one model, at each budget."""
    for pool in pools:
        run, seeds = pool.runs[0], ", ".join(str(run.job.seed) for run in pool.runs)
        budget = budget_of(run.job)
        page.prose(f"{model_name(pool.model)}{budget}, seed{'s' * (len(pool.runs) > 1)} {seeds}:")
        page.table(*tables.pool_table(pool))
    page.bullets(note for pool in pools for note in notes_of(pool))
    pool = pools[-1]
    if len(pool.arms) > 1:
        points = {name: [(arm.tokens_per_example, arm.quality)] for name, arm in pool.arms.items()}
        add_points(page, pool, (PER_ROW, pool.runs[0].measure), points)
    if len(pools) > 1:
        by_budget = gain_curves(pools, lambda pool, arm: pool.budget)
        add_points(page, pool, (BUDGET, "held-out gain"), by_budget)
        by_tokens = gain_curves(pools, lambda pool, arm: arm.search_tokens)
        add_points(page, pool, (SEARCH_TOKENS, "held-out gain"), by_tokens)


def notes_of(pool: Pool) -> Iterable[str]:
    yield from pool.runs[-1].notes
    if any(run.judge and run.judge.agreement for run in pool.runs):
        yield "This table pools the judge's own scores. `runs show` has each run's corrected ones."
    for run in pool.runs:
        given = max((arm.search.budget for arm in run.results if arm.search), default=0)
        if run.kind == "optimize" and given < pool.budget != LIFTED_BUDGET:
            yield f"The budget of {pool.budget:,} shrank to {given:,} to fit the cap."


def gain_curves(pools: Sequence[Pool], across: Callable[[Pool, PooledArm], float]) -> Series:
    curves: dict[str, list[tuple[float, Estimate]]] = {}
    for pool in pools:
        for name, arm in pool.arms.items():
            # The baseline's empty curve gives each arm the number that it has in other charts.
            curves.setdefault(name, []).extend([(across(pool, arm), arm.gain)] if arm.gain else [])
    return curves


def add_points(page: Document, pool: Pool, axes: tuple[str, str], series: Series) -> None:
    title = f"{pool.test}: {axes[1]} against {axes[0]}"
    page.chart(f"{pool.test} {axes[0]}", point_chart(title, axes, series))


def provenance_of(pools: Sequence[Pool]) -> Iterable[tuple[str, str]]:
    """Of one dataset's runs together: the best arm of any, and the latest count of picks."""
    runs = [run for pool in pools for run in pool.runs]
    arms, picks = [arm for run in runs for arm in run.results], max(run.picks or 0 for run in runs)
    return provenance(runs[-1].model_copy(update={"results": arms, "picks": picks})).items()
