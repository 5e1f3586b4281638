"""What a run will take, worked out before any call, and how that is made to fit the caps."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from promptlift.data import Dataset, Example, sample
from promptlift.errors import PromptliftError
from promptlift.experiments.entries import Entry
from promptlift.experiments.job import Job
from promptlift.measure.outcome import begin
from promptlift.models import Model, estimate_tokens

ROWS_SAMPLED = 40
REASONING_TOKENS = 200
SEARCHED_DEMOS = 16
"""The demos that a search's winner is assumed to carry."""
PROPOSAL_SHARE, PROPOSAL_TOKENS = 0.1, (1500, 400)
RETRY_SHARE = 0.03
SMALLEST_BUDGET = 5
ASK_ABOVE_CALLS, ASK_ABOVE_COST = 5000, 5.0


class Plan(BaseModel):
    """An estimate. Calls are an upper bound, retries apart; tokens and cost are approximate."""

    status: Literal["dry-run"] = "dry-run"
    model: str
    arms: list[str]
    n: int
    budget: int
    """Of each search, once it has shrunk to fit the caps."""
    calls: int
    tokens: int
    cost: float | None
    scoring_calls: int
    scoring_cost: float
    """With `scoring_calls`, what is reserved for the held-out rows."""
    needs_confirmation: bool


@dataclass(frozen=True)
class Need:
    calls: float = 0
    tokens: float = 0
    cost: float = 0

    def __add__(self, other: "Need") -> "Need":
        return Need(self.calls + other.calls, self.tokens + other.tokens, self.cost + other.cost)

    def __mul__(self, times: float) -> "Need":
        return Need(self.calls * times, self.tokens * times, self.cost * times)


def one_call(model: Model, tokens_in: float, tokens_out: float) -> Need:
    cost = model.price.cost(round(tokens_in), round(tokens_out)) if model.price else 0
    return Need(1, tokens_in + tokens_out, cost)


def one_row(entry: Entry, dataset: Dataset, rows: list[Example], demos: bool) -> Need:
    def size(text: str) -> int:
        return estimate_tokens([{"role": "user", "content": text}])

    answer = fmean(size(dataset.ideal_reply(row) or "") for row in rows)
    if dataset.headline == "numeric_close" or rows[0].expected is None:
        answer = REASONING_TOKENS
    demo = fmean(size(row.input) for row in rows) + answer
    attempts = [begin(entry.program, entry.model.complete, dataset, row) for row in rows]
    need, earlier = Need(), 0.0
    for stage in entry.program.stages.values():
        prompt = fmean(estimate_tokens(a.request(stage, a.row).messages) for a in attempts)
        to_come = 0 if stage.demos else stage.retrieve + 3 * stage.worked_demos
        to_come = max(to_come, SEARCHED_DEMOS if entry.optimizer and demos else 0)
        reply = min(answer, entry.program.max_tokens) + REASONING_TOKENS * (stage.gives != "answer")
        need += one_call(entry.model, prompt + to_come * demo + earlier, reply) * stage.most_calls
        earlier += reply
    return need


def uncached_attempts(entry: Entry, job: Job, dataset: Dataset, rows: list[Example]) -> int:
    """Only the requests of a fixed single call are known ahead, and can be looked up."""
    program = entry.program
    if job.kind == "optimize" or entry.needs_train_rows or not program.is_single_call:
        return len(rows) * job.repeats
    stage = program.stages[program.last_stage]
    attempts = (
        begin(program, entry.model.complete, dataset, row, repeat)
        for row in rows
        for repeat in range(job.repeats)
    )
    return sum(not entry.model.cached(a.request(stage, a.row)) for a in attempts)


def make_plan(
    job: Job, dataset: Dataset, rows: list[Example], entries: list[Entry], proposer: Model | None
) -> Plan:
    sampled = sample(rows, ROWS_SAMPLED, 0)
    per_row = [one_row(entry, dataset, sampled, job.demos) for entry in entries]
    models = [entry.model for entry in entries] + ([proposer] if proposer else [])
    is_capped = job.max_calls is not None or job.max_cost is not None

    def scoring(attempts: list[int]) -> Need:
        return sum((need * count for need, count in zip(per_row, attempts, strict=True)), Need())

    def searching(budget: int) -> Need:
        total = Need()
        for entry, need in zip(entries, per_row, strict=True):
            share = PROPOSAL_SHARE if entry.optimizer else 0
            proposal = one_call(proposer or entry.model, *PROPOSAL_TOKENS)
            call = need * ((1 - share) / need.calls) + proposal * share
            total += call * entry.search_calls(budget)
        return total

    def is_large(need: Need) -> bool:
        is_remote = any(model.remote for model in models)
        return is_remote and (need.calls > ASK_ABOVE_CALLS or need.cost > ASK_ABOVE_COST)

    reserve = scoring([len(rows) * job.repeats] * len(entries))
    if is_capped or is_large(reserve) or len(rows) <= 500:
        reserve = scoring([uncached_attempts(entry, job, dataset, rows) for entry in entries])
    budget = job.budget
    smallest = min(budget, SMALLEST_BUDGET)
    refuse_if_over(job, reserve + searching(smallest), reserve)
    # Retries count against a cap too, so a search leaves a little room for them.
    while budget > smallest and is_over(job, reserve * (1 + RETRY_SHARE) + searching(budget)):
        budget = max(smallest, min(budget - 1, int(budget * 0.99)))
    total = reserve + searching(budget)
    return Plan(
        model=", ".join(dict.fromkeys(entry.model.name for entry in entries)),
        arms=[entry.name for entry in entries],
        n=len(rows),
        budget=budget,
        calls=round(total.calls),
        tokens=round(total.tokens),
        cost=total.cost if all(model.price for model in models) else None,
        scoring_calls=round(reserve.calls),
        scoring_cost=reserve.cost,
        needs_confirmation=not is_capped and is_large(total),
    )


def is_over(job: Job, need: Need) -> bool:
    over_calls = job.max_calls is not None and round(need.calls) > job.max_calls
    return over_calls or (job.max_cost is not None and need.cost > job.max_cost)


def refuse_if_over(job: Job, least: Need, reserve: Need) -> None:
    if not is_over(job, least):
        return
    if job.max_calls is not None and round(least.calls) > job.max_calls:
        cap, need = f"--max-calls {job.max_calls}", f"{least.calls:,.0f} calls"
    else:
        cap, need = f"--max-cost {job.max_cost:g}", f"about ${least.cost:.4f}"
    raise PromptliftError(
        f"{cap} is too small: this run needs {need}, with {reserve.calls:,.0f} calls to score "
        "the rows. Raise the cap, or lower --repeats or --limit."
    )
