"""What a job needs in calls, tokens and dollars, worked out before any call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean

from promptlift.data import Dataset, Example, sample
from promptlift.errors import PromptliftError
from promptlift.judging.grader import JudgeGrader
from promptlift.models import Ledger, Model, estimate_tokens
from promptlift.optimizers.presets import DEMO_CHARACTERS
from promptlift.options import Job, ModelOptions
from promptlift.programs import Attempt, Program, UserProgram
from promptlift.running.arms import PlannedArm

ROWS_SAMPLED = 40
ROWS_LOOKED_UP = 500
"""With more, the cache is consulted only where a cap or a confirmation depends on it."""
REASONING_TOKENS = 200
THINKING_BY_EFFORT = {"none": 0, "minimal": 100, "low": 400, "high": 3000}
USUAL_THINKING_TOKENS = 1000
"""What a model is assumed to spend on thinking at any other effort."""
VERDICT_TOKENS = 30
FRAMING_TOKENS = 200
"""What DSPy's adapters add to a prompt."""
PROPOSAL_SHARE, PROPOSAL_TOKENS = 0.1, (1500, 400)
RETRY_SHARE = 0.03
COST_MARGIN = 1.5
"""What is reserved for scoring, over its estimate: tokenizers and replies vary."""
ASK_ABOVE_CALLS, ASK_ABOVE_COST = 5000, 5.0


@dataclass(frozen=True)
class Usage:
    calls: float = 0
    tokens: float = 0
    cost: float = 0
    costliest_call: float = 0
    """The most that one of the calls could cost, which the cap must allow before it is sent."""

    def __add__(self, other: "Usage") -> "Usage":
        sums = self.calls + other.calls, self.tokens + other.tokens, self.cost + other.cost
        return Usage(*sums, max(self.costliest_call, other.costliest_call))

    def __mul__(self, times: float) -> "Usage":
        costliest_call = self.costliest_call if times else 0
        return Usage(self.calls * times, self.tokens * times, self.cost * times, costliest_call)

    @property
    def cost_to_finish(self) -> float:
        return self.cost + self.costliest_call

    @property
    def is_large(self) -> bool:
        return self.calls > ASK_ABOVE_CALLS or self.cost > ASK_ABOVE_COST


def together(needs: Iterable[Usage]) -> Usage:
    return sum(needs, Usage())


def one_call(model: Model, tokens_in: float, tokens_out: float) -> Usage:
    cost = model.price.cost(round(tokens_in), round(tokens_out)) if model.price else 0
    return Usage(1, tokens_in + tokens_out, cost)


def size(text: str) -> int:
    return estimate_tokens([{"role": "user", "content": text}])


def answer_size(dataset: Dataset, rows: list[Example]) -> float:
    if dataset.grader(dataset.headline or "").reads_number or rows[0].expected is None:
        return REASONING_TOKENS
    return fmean(size(dataset.ideal_reply(row) or "") for row in rows)


def one_verdict(
    grader: JudgeGrader | None, dataset: Dataset, rows: list[Example], longest_row: Example
) -> Usage:
    if not (grader and grader.client):
        return Usage()
    model, answer = grader.client.model, answer_size(dataset, rows)
    longest, *requests = (
        grader.request(grader.judge.case(row.input, row.expected, row.columns, ""))
        for row in (longest_row, *rows)
    )
    prompt = fmean(estimate_tokens(each.messages) for each in requests) + answer
    call = one_call(model, prompt, VERDICT_TOKENS + USUAL_THINKING_TOKENS * model.thinks)
    return call + Usage(
        costliest_call=model.worst_cost(longest) + one_call(model, 4 * answer, 0).cost
    )


def one_row(arm: PlannedArm, dataset: Dataset, rows: list[Example], longest_row: Example) -> Usage:
    answer = answer_size(dataset, rows)
    program, thinking = arm.program, thinking_tokens(arm)
    if isinstance(program, UserProgram):
        columns = fmean(size(str(row.columns or row.input)) for row in rows)
        return users_row(program, arm, columns, answer + thinking)
    demo = fmean(size(row.input) for row in rows) + answer
    gained = gained_tokens(arm, dataset, rows, demo)
    attempts = [Attempt.at(row, program) for row in rows]
    longest = Attempt.at(longest_row, program)
    need, earlier = Usage(), 0.0
    for stage in program.stages.values():
        requests = (attempt.request(stage) for attempt in attempts)
        prompt = fmean(estimate_tokens(each.messages, each.tools) for each in requests)
        lacking = 0 if stage.demos else stage.retrieve + 3 * stage.worked_demos
        to_come = max(lacking * demo, gained)
        reply = min(answer, program.max_tokens) + REASONING_TOKENS * (stage.gives != "answer")
        need += one_call(arm.model, prompt + to_come + earlier, reply + thinking) * stage.most_calls
        # A call reserves a token for each byte, also of what is not in its prompt yet.
        unseen = one_call(arm.model, 4 * (to_come + earlier), 0).cost
        need += Usage(costliest_call=arm.model.worst_cost(longest.request(stage)) + unseen)
        earlier += reply
    return need


def gained_tokens(arm: PlannedArm, dataset: Dataset, rows: list[Example], demo: float) -> float:
    """Of the demos that its search may add. DSPy's may be replies, and ours are always gold."""
    if not arm.optimizer or arm.optimizer.uses_dspy:
        return arm.demos_to_gain * demo
    texts = [text for row in rows for text in (row.input, dataset.ideal_reply(row) or "")]
    fitting = DEMO_CHARACTERS * len(rows) / (sum(map(len, texts)) or 1)
    return min(arm.demos_to_gain, fitting) * sum(map(size, texts)) / len(rows)


def users_row(program: UserProgram, arm: PlannedArm, demo: float, reply: float) -> Usage:
    """A guess, as the user's code decides what is sent: each predictor once, with the row."""
    calls = program.likely_calls
    fixed = len(str([program.instructions, program.demo_values])) / 4 / calls
    prompt = FRAMING_TOKENS + fixed + demo * (1 + arm.demos_to_gain)
    return one_call(arm.model, prompt, reply + REASONING_TOKENS / 2) * calls


def thinking_tokens(arm: PlannedArm) -> int:
    effort = arm.program.params.get("reasoning_effort")
    tokens = THINKING_BY_EFFORT.get(str(effort), USUAL_THINKING_TOKENS)
    return min(tokens, arm.program.max_tokens or tokens) if effort or arm.model.thinks else 0


def uncached(
    arm: PlannedArm, job: Job, rows: list[Example], judge: JudgeGrader | None
) -> tuple[int, int]:
    """How many attempts, and how many verdicts on them, the cache lacks.

    Only the requests of a fixed single call are known ahead, and can be looked up.
    """
    program, attempts = arm.program, len(rows) * job.repeats
    may_change = job.kind == "optimize" or job.paraphrases or arm.needs_train_rows
    if may_change or not (isinstance(program, Program) and program.is_single_call):
        return attempts, attempts
    answered = judged = 0
    for row, repeat in product(rows, range(job.repeats)):
        request = Attempt.at(row, program, repeat=repeat).request(program.answering)
        if reply := arm.model.peek(request):
            answered += 1
            judged += bool(judge and judge.is_free(row, reply))
    return attempts - answered, attempts - judged


@dataclass
class Forecast:
    """What a job needs, at any budget."""

    scoring: Usage
    searches: list[tuple[Usage, int | None]]
    """For each arm, one call of its search, and the most that it makes whatever the budget."""
    budget: int
    is_remote: bool
    is_priced: bool
    are_calls_known: bool
    """False where a user's code decides how many calls a row takes."""
    labelling: Usage = field(default_factory=Usage)
    """The baseline's replies that stand in for gold."""

    def total(self, budget: int) -> Usage:
        calls = (
            call * (budget if most is None else min(budget, most)) for call, most in self.searches
        )
        return sum(calls, self.scoring + self.labelling)

    def with_margin(self, budget: int) -> Usage:
        return self.total(budget) + Usage(cost=self.scoring.cost * (COST_MARGIN - 1))

    def with_retries(self, budget: int) -> Usage:
        """Retries count against a cap too, so a search leaves a little room for them."""
        return self.with_margin(budget) + self.scoring * RETRY_SHARE


def make_forecast(
    job: Job,
    dataset: Dataset,
    rows: list[Example],
    arms: list[PlannedArm],
    proposer: Model | None,
    judge: JudgeGrader | None,
    rows_to_label: int,
) -> Forecast:
    sampled = sample(rows, ROWS_SAMPLED, 0)
    longest = max(rows, key=lambda row: len(row.input))
    per_row = [(arm, one_row(arm, dataset, sampled, longest)) for arm in arms]
    helpers = proposer, judge.client.model if judge and judge.client else None
    models = [*(arm.model for arm in arms), *filter(None, helpers)]
    if job.budget_cost and (unpriced := [model.name for model in models if not model.price]):
        raise PromptliftError(
            f"--budget-cost needs a price, and {unpriced[0]} has none. Give --price, or use "
            "--budget-tokens."
        )
    verdict = one_verdict(judge, dataset, sampled, longest)

    def search(arm: PlannedArm, row: Usage) -> tuple[Usage, int | None]:
        share = PROPOSAL_SHARE if arm.optimizer else 0
        proposal = one_call(proposer or arms[0].model, *PROPOSAL_TOKENS)
        call = (row + verdict) * ((1 - share) / row.calls) + proposal * share
        return call, calls_within(job, call) if arm.optimizer else arm.search_calls(job.budget)

    attempts = len(rows) * job.repeats
    scoring = together((row + verdict) * attempts for _, row in per_row)
    is_remote = any(model.remote for model in models)
    decides_something = is_capped(models[0].ledger) or (is_remote and scoring.is_large)
    if decides_something or len(rows) <= ROWS_LOOKED_UP:
        lacking = ((row, *uncached(arm, job, rows, judge)) for arm, row in per_row)
        scoring = together(row * replies + verdict * verdicts for row, replies, verdicts in lacking)
    searches = [search(arm, row) for arm, row in per_row]
    is_priced, is_known = (
        all(m.price for m in models),
        all(isinstance(a.program, Program) for a in arms),
    )
    labelling = per_row[0][1] * rows_to_label
    return Forecast(scoring, searches, job.budget, is_remote, is_priced, is_known, labelling)


def calls_within(job: Job, call: Usage) -> int | None:
    """About how many such calls a budget in tokens or dollars buys. None if there is neither."""
    budgets = (job.budget_tokens, call.tokens), (job.budget_cost, call.cost)
    return min((int(total / each) for total, each in budgets if total and each), default=None)


def is_capped(caps: ModelOptions | Ledger) -> bool:
    return caps.max_calls is not None or caps.max_cost is not None
