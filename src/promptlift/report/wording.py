"""How figures are written, wherever they are shown."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from promptlift.measure.paraphrases import Wording
from promptlift.measure.statistics import Estimate
from promptlift.phrasing import counted
from promptlift.records.run import Run
from promptlift.running.plan import Plan

ABSENT = "-"
Row = TypeVar("Row")


def number(value: float | None, form: str = ".3f") -> str:
    return ABSENT if value is None else format(value, form)


def interval(estimate: Estimate | None, *, signed: bool = False) -> str:
    if estimate is None:
        return ABSENT
    sign = "+" if signed else ""
    return f"{estimate.value:{sign}.3f} [{estimate.low:{sign}.2f}, {estimate.high:{sign}.2f}]"


def model_name(name: str) -> str:
    """Short, and with no path of this machine."""
    return re.split(r"[/\\]", name.rstrip("/"))[-1] if name.startswith("local/") else name


def wording_effect(wording: Wording | None) -> str:
    if wording is None:
        return ABSENT
    return f"moves {wording.spread:.3f}; chance up to {wording.chance:.3f}"


def multiple(value: float | None, of: float | None) -> str:
    return f"{value / of:.1f}×" if value is not None and of else ABSENT


def dollars(cost: float | None) -> str:
    return "no price known" if cost is None else f"${cost:,.{2 if cost >= 1 else 4}f}"


def totals(calls: int, cached: int, tokens: int, cost: float | None) -> str:
    sent = counted(calls, "call")
    return f"{sent} sent, {cached:,} from the cache, {tokens:,} tokens, {dollars(cost)}"


def spending(run: Run) -> str:
    saved = f" ({dollars(run.saved)} saved by the provider's cache)" if run.saved > 0 else ""
    whole = f"{totals(run.calls, run.cached, run.tokens, run.cost)}{saved}, {run.seconds:,.1f} s"
    if not (judge := run.judge):
        return whole
    return (
        f"{whole}. The judge's part: {totals(judge.calls, judge.cached, judge.tokens, judge.cost)}"
    )


def rows_lacking(plan: Plan) -> str | None:
    """What to say where the rows are too few to show that an arm is no worse."""
    if not (plan.rows_needed and plan.fewest_rows) or plan.n >= plan.rows_needed:
        return None
    chance = "cannot" if plan.n < plan.fewest_rows else "may not"
    return (
        f"{counted(plan.n, 'held-out row')} {chance} show that an equal arm is no worse. That "
        f"takes {plan.fewest_rows:,} if it scores the same on every row, and about "
        f"{plan.rows_needed:,} if it differs on one row in five. Add rows, or widen --margin."
    )


def forecast(plan: Plan) -> str:
    cost = dollars(plan.cost) if plan.cost is None else f"about {dollars(plan.cost)}"
    rest = f"{counted(plan.calls, 'call')}, about {plan.tokens:,} tokens, {cost}"
    if plan.calls_known:
        return f"{'up to' if plan.calls_capped else 'about'} {rest}"
    return (
        f"about {rest}, if each predictor is called once. Your program's calls for a row are not "
        "known beforehand, but the caps hold"
    )


def filled_columns(
    rows: Sequence[Row], columns: Mapping[str, Callable[[Row], object]]
) -> tuple[list[str], list[list[object]]]:
    """Headers and lines of cells, less the columns in which no row has a figure."""
    cells = {name: list(map(cell, rows)) for name, cell in columns.items()}
    kept = {name: column for name, column in cells.items() if set(column) != {ABSENT}}
    return list(kept), list(map(list, zip(*kept.values(), strict=True)))
