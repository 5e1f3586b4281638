"""What a run will take, once its searches have been made to fit the caps."""

import math
from typing import Any, Literal

from pydantic import BaseModel

from promptlift.data import Example
from promptlift.errors import PromptliftError
from promptlift.measure.power import DISAGREEMENT, independent_rows, rows_needed
from promptlift.options import LIFTED_BUDGET, Job, ModelOptions
from promptlift.running.forecast import COST_MARGIN, Forecast, Usage, is_capped, together

SMALLEST_BUDGET = 5


class Plan(BaseModel):
    """An estimate. Calls are an upper bound, retries apart; tokens and cost are approximate."""

    status: Literal["dry-run"] = "dry-run"
    model: str
    arms: list[str]
    n: int
    budget: int
    """Of each search, once it has shrunk to fit the caps."""
    calls: int
    calls_known: bool = True
    """False for a user's own code, whose calls for a row are not known beforehand."""
    calls_capped: bool = True
    """False under a budget in tokens or dollars, where a search's calls are an estimate."""
    tokens: int
    cost: float | None
    scoring_calls: int
    scoring_cost: float
    """With `scoring_calls`, what is reserved for the held-out rows."""
    needs_confirmation: bool
    fewest_rows: int | None = None
    rows_needed: int | None = None
    """To show `no worse`: of an arm that scores alike on every row, and of a usual equal one."""


def fit_budgets(forecasts: list[Forecast], caps: ModelOptions) -> list[int]:
    """Each job's budget, all shrunk in step until the jobs fit the caps together."""
    budgets = [each.budget for each in forecasts]
    smallest = [min(budget, SMALLEST_BUDGET) for budget in budgets]
    least = together(map(Forecast.with_margin, forecasts, smallest))
    if is_over(caps, least) and all(each.are_calls_known for each in forecasts):
        raise cap_too_small(caps, least, together(each.scoring for each in forecasts))
    while budgets != smallest:
        if not is_over(caps, together(map(Forecast.with_retries, forecasts, budgets))):
            break
        budgets = [max(floor, int(b * 0.99)) for floor, b in zip(smallest, budgets, strict=True)]
    return budgets


def make_plan(
    forecasts: list[Forecast], budgets: list[int], caps: ModelOptions, **about: Any
) -> Plan:
    """The plan of one job, or of several under one cap."""
    totals = list(map(Forecast.total, forecasts, budgets))
    total, scoring = together(totals), together(each.scoring for each in forecasts)
    remote = (need for need, each in zip(totals, forecasts, strict=True) if each.is_remote)
    return Plan(
        budget=max(budgets),
        calls=round(total.calls),
        calls_known=all(each.are_calls_known for each in forecasts),
        calls_capped=all(each.budget < LIFTED_BUDGET for each in forecasts),
        tokens=round(total.tokens),
        cost=total.cost if all(each.is_priced for each in forecasts) else None,
        scoring_calls=round(scoring.calls),
        scoring_cost=scoring.cost * COST_MARGIN + scoring.costliest_call,
        needs_confirmation=not is_capped(caps) and together(remote).is_large,
        **about,
    )


def rows_for_goal(job: Job, rows: list[Example], rivals: int) -> dict[str, int]:
    """The fields of a plan that say how many rows, in groups like these, the verdict takes."""
    if job.goal != "cheaper":
        return {}
    group_size = len(rows) / independent_rows(row.group for row in rows)
    return {
        name: round(group_size * rows_needed(job.allowed_loss, disagreement, rivals))
        for name, disagreement in (("fewest_rows", 0), ("rows_needed", DISAGREEMENT))
    }


def is_over(caps: ModelOptions, need: Usage) -> bool:
    over_cost = caps.max_cost is not None and need.cost_to_finish > caps.max_cost
    return over_cost or is_over_calls(caps, need)


def is_over_calls(caps: ModelOptions, need: Usage) -> bool:
    return caps.max_calls is not None and round(need.calls) > caps.max_calls


def cap_too_small(caps: ModelOptions, least: Usage, reserve: Usage) -> PromptliftError:
    if is_over_calls(caps, least):
        cap, need = f"--max-calls {caps.max_calls}", f"{least.calls:,.0f} calls"
        options = "--repeats or --limit"
    else:
        cap, options = f"--max-cost {caps.max_cost:g}", "--repeats, --limit or --max-tokens"
        if isinstance(caps, Job) and caps.kind == "optimize" and caps.demos:
            options += ", or add --no-demos"
        need = f"${math.ceil(least.cost_to_finish * 1e4) / 1e4:.4f} to be safe"
    return PromptliftError(
        f"{cap} is too small: this run needs {need}, with {reserve.calls:,.0f} calls to score "
        f"the rows. Raise the cap, or lower {options}."
    )
