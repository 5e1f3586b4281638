"""All that a grid found, as its report and its JSON show it."""

from dataclasses import dataclass

from promptlift.grids.cell import Cell, Finished
from promptlift.grids.grid import Grid
from promptlift.grids.pooling import Pool, at_full_budget, pool_runs
from promptlift.history.leaderboard import Board, boards_of
from promptlift.measure.suite import SuiteScore, TestScores, suite_score
from promptlift.records.store import Store


class SuiteEntry(SuiteScore):
    model: str
    arm: str


@dataclass
class Results:
    pools: list[Pool]
    unfinished: list[Cell]
    suite: list[SuiteEntry]
    """The best first."""
    boards: list[Board]


def gather(grid: Grid, finished: list[Finished]) -> Results:
    done = {id(cell) for cell, run in finished if run.status == "complete"}
    unfinished = [cell for cell in grid.cells if id(cell) not in done]
    with Store() as store:
        pools = pool_runs(finished, store)
        order = [test.name for test in grid.file.datasets]
        pools.sort(key=lambda pool: order.index(pool.test))
        suite = suite_entries(grid, at_full_budget(pools), store) if grid.file.groups else []
        has_models = len({pool.model for pool in pools}) > 1
        runs = [run for pool in at_full_budget(pools) for run in pool.runs] if has_models else []
        return Results(pools, unfinished, suite, boards_of(runs, store))


def suite_entries(grid: Grid, pools: list[Pool], store: Store) -> list[SuiteEntry]:
    """A score for each model and arm that ran every test. A test's first arm is its baseline."""
    metrics = {test.name: test.metrics for test in grid.file.tests}
    scores: dict[tuple[str, str], dict[str, TestScores]] = {}
    for pool in pools:
        for number, arm in enumerate(pool.arms):
            values = [pool.metric(store, number, name) for name in metrics[pool.test]]
            own = scores.setdefault((pool.model, arm if number else "baseline"), {})
            own[pool.test] = TestScores(pool.groups, values)
    entries = [
        SuiteEntry(model=model, arm=arm, **dict(suite_score(grid.file.groups, tests)))
        for (model, arm), tests in scores.items()
        if tests.keys() == metrics.keys()
    ]
    return sorted(entries, key=lambda entry: entry.score.value, reverse=True)
