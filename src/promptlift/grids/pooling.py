"""What the runs of a grid come to. Seeds are averaged row by row before anything else."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product, starmap
from statistics import fmean

from promptlift.grids.cell import Finished
from promptlift.grouping import grouped
from promptlift.history.results import RunArm
from promptlift.measure.comparable import Conditions, obstacle
from promptlift.measure.metrics import Graded
from promptlift.measure.ratios import Counts
from promptlift.measure.statistics import Comparison, Estimate, compare, estimate
from promptlift.records.findings import conditions_of
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store


@dataclass
class PooledArm:
    """One arm, over the seeds."""

    seeds: list[Arm]
    conditions: list[Conditions]
    counts: list[Counts]
    quality: Estimate
    against_baseline: Comparison | None = None

    @property
    def gain(self) -> Estimate | None:
        return self.against_baseline.gain if self.against_baseline else None

    @property
    def search_calls(self) -> float:
        return fmean(arm.search.calls if arm.search else 0 for arm in self.seeds)

    @property
    def search_tokens(self) -> float:
        return fmean(arm.search.tokens if arm.search else 0 for arm in self.seeds)

    @property
    def tokens_per_example(self) -> float:
        return fmean(arm.tokens_per_example or 0 for arm in self.seeds)


@dataclass
class Pool:
    """The runs of one dataset, model and budget: one a seed, all on the same rows."""

    test: str
    runs: list[Run]
    groups: list[str] = field(default_factory=list)
    arms: dict[str, PooledArm] = field(default_factory=dict)

    @property
    def model(self) -> str:
        return self.runs[0].results[0].model.name

    @property
    def budget(self) -> int:
        return self.runs[0].job.budget

    def metric(self, store: Store, arm: int, name: str = "quality") -> dict[int, Counts]:
        """Each row's mean over the seeds."""
        if name == "quality":
            return dict(enumerate(list(self.arms.values())[arm].counts))
        seeds = [store.metric(run.run_id, arm, name) for run in self.runs]
        rows = sorted({at for seed in seeds for at in seed})
        return {at: fmean(seed[at] for seed in seeds if at in seed) for at in rows}

    def obstacle(self, name: str, other: str) -> str | None:
        """Why two arms may not be compared, if any of their seeds may not."""
        pairs = product(self.arms[name].conditions, self.arms[other].conditions)
        return next(filter(None, starmap(obstacle, pairs)), None)

    def compare_arms(self, name: str, other: str, margin: float | None = None) -> Comparison | None:
        """One arm against another, corrected for being compared with every other arm."""
        if self.obstacle(name, other):
            return None
        mine, theirs = self.arms[name].counts, self.arms[other].counts
        return compare(mine, theirs, self.groups, len(self.arms) - 1, margin)


def pool_runs(finished: Iterable[Finished], store: Store) -> list[Pool]:
    complete = grouped(
        ((cell.test, cell.model, cell.job.budget), run)
        for cell, run in finished
        if run.status == "complete"
    )
    pools = [Pool(test, runs) for (test, _, _), runs in complete.items()]
    for pool in pools:
        pool.groups = [group for _, group in store.groups(pool.runs[0].run_id)]
        for seeds in zip(*(run.results for run in pool.runs), strict=True):
            results = list(map(RunArm, pool.runs, seeds))
            rows = zip(*(result.graded(store) for result in results), strict=True)
            counts = results[0].metric.counts([reduce(Graded.joined, row) for row in rows])
            conditions = list(map(conditions_of, pool.runs, seeds))
            quality = estimate(counts, pool.groups)
            pool.arms[seeds[0].name] = PooledArm(list(seeds), conditions, counts, quality)
        baseline, *rivals = pool.arms
        for name in rivals:
            pool.arms[name].against_baseline = pool.compare_arms(
                name, baseline, pool.runs[0].job.asked_margin
            )
    return pools


def at_full_budget(pools: Iterable[Pool]) -> list[Pool]:
    """Of each dataset and model, the pool with the largest budget. Budgets come in rising order."""
    return list({(pool.test, pool.model): pool for pool in pools}.values())


def mean_over_sets(gains: Sequence[Estimate]) -> Estimate:
    """Each set weighs the same, and their errors are independent."""
    mean = fmean(gain.value for gain in gains)
    half = math.hypot(*((gain.high - gain.low) / 2 for gain in gains)) / len(gains)
    return Estimate(value=mean, low=max(-1.0, mean - half), high=min(1.0, mean + half))
