"""The tables of an experiment's report. Each is its headers and its rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import TypeVar

from promptlift.grids.pooling import Pool, PooledArm, mean_over_sets
from promptlift.grids.results import SuiteEntry
from promptlift.measure.statistics import Estimate
from promptlift.report.wording import ABSENT, filled_columns, interval, model_name, wording_effect

Row = TypeVar("Row")
Table = tuple[list[str], list[list[object]]]


def table(
    rows: Mapping[str, Row], first: str, columns: Mapping[str, Callable[[Row], object]]
) -> Table:
    """With each row's name in a first column."""
    headers, lines = filled_columns(list(rows.values()), columns)
    return [first, *headers], [[name, *line] for name, line in zip(rows, lines, strict=True)]


def whole(value: float) -> str:
    return f"{value:,.0f}" if value else ABSENT


def arm_names(pools: Sequence[Pool]) -> list[str]:
    return list(dict.fromkeys(name for pool in pools for name in pool.arms))


def mean_gain(pools: Sequence[Pool], name: str) -> Estimate | None:
    """None unless the arm ran on every set, as a mean over fewer would not compare."""
    gains = [gain for pool in pools if name in pool.arms and (gain := pool.arms[name].gain)]
    return mean_over_sets(gains) if len(gains) == len(pools) else None


def summary_table(pools: Sequence[Pool]) -> Table:
    def on(pool: Pool, name: str) -> str:
        if not (arm := pool.arms.get(name)):
            return ABSENT
        if not arm.against_baseline:
            return f"scores {interval(arm.quality)}"
        mark = {"better": " ▲", "worse": " ▼"}.get(arm.against_baseline.verdict, "")
        return interval(arm.gain, signed=True) + mark

    def mean_of(figure: Callable[[PooledArm], float]) -> Callable[[str], str]:
        return lambda name: whole(fmean(figure(p.arms[name]) for p in pools if name in p.arms))

    def over_sets(name: str) -> str:
        return interval(mean_gain(pools, name) if pools[1:] else None, signed=True)

    return table(
        {name: name for name in arm_names(pools)},
        "Arm",
        {
            **{pool.test: partial(on, pool) for pool in pools},
            "Mean gain": over_sets,
            "Search calls": mean_of(lambda arm: arm.search_calls),
            "Search tokens": mean_of(lambda arm: arm.search_tokens),
            "Tokens/row": mean_of(lambda arm: arm.tokens_per_example),
        },
    )


def pool_table(pool: Pool) -> Table:
    def by_seed(arm: PooledArm) -> str:
        gains = [f"{each.gain.value:+.3f}" for each in arm.seeds if each.gain]
        return ", ".join(gains) if len(gains) > 1 else ABSENT

    return table(
        pool.arms,
        "Arm",
        {
            f"{pool.runs[0].measure.capitalize()} [95%]": lambda arm: interval(arm.quality),
            "Gain [95%]": lambda arm: interval(arm.gain, signed=True),
            "Verdict": lambda arm: arm.against_baseline.verdict if arm.against_baseline else ABSENT,
            "Gain by seed": by_seed,
            "Errors": lambda arm: f"{round(fmean(each.errors for each in arm.seeds), 1):,g}",
            "Wording": lambda arm: wording_effect(arm.seeds[0].wording),
            "Search calls": lambda arm: whole(arm.search_calls),
            "Search tokens": lambda arm: whole(arm.search_tokens),
            "Tokens/row": lambda arm: whole(arm.tokens_per_example),
        },
    )


def focus_table(pools: Sequence[Pool], focus: str) -> Table:
    def against(pool: Pool, other: str) -> str:
        if not {focus, other} <= pool.arms.keys():
            return ABSENT
        if not (result := pool.compare_arms(focus, other)):
            return f"no verdict: {pool.obstacle(focus, other)}"
        return f"{interval(result.gain, signed=True)} {result.verdict}"

    others = [name for name in arm_names(pools) if name != focus]
    rows: list[list[object]] = [[name, *(against(pool, name) for pool in pools)] for name in others]
    return ["Against", *(pool.test for pool in pools)], rows


def entry_name(entry: SuiteEntry) -> str:
    return model_name(entry.model) + ("" if entry.arm == "baseline" else f", {entry.arm}")


def suite_table(entries: Sequence[SuiteEntry], groups: Mapping[str, Sequence[str]]) -> Table:
    rows: list[list[object]] = [["Suite", "", *(interval(each.score) for each in entries)]]
    for group, tests in groups.items():
        rows.append([group, "", *(interval(each.groups[group]) for each in entries)])
        rows += [["", test, *(interval(each.tests[test]) for each in entries)] for test in tests]
    return ["Group", "Test", *map(entry_name, entries)], rows
