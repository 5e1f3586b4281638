"""What an optimizer works with: train rows, the models, and a budget. No held-out row."""

import hashlib
import math
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, zip_longest
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from promptlift.data import Dataset, Example
from promptlift.grading import ParsedReply
from promptlift.grouping import grouped
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.measure.runner import Runner
from promptlift.measure.threads import for_each
from promptlift.models import Model
from promptlift.models.call import CapReachedError, Message, Reply, Request
from promptlift.models.pool import Client
from promptlift.optimizers.budget import Allowance
from promptlift.optimizers.budget import BudgetSpent as BudgetSpent
from promptlift.programs import AnyProgram, Demo, Program

PROPOSAL_TEMPERATURE = 0.8
PROPOSAL_LIMITS = (4096, 1024, 256)
"""Tried in turn, as a server with a small window rejects a limit that does not fit it."""
EMBEDDED_PROPOSAL_LIMIT, THINKING_PROPOSAL_LIMIT = 384, 16_000
PROBE_ROWS = 3
STOPPED_BY_CAP = "It stopped early, to leave enough of the cap for the held-out rows."


class Change(BaseModel):
    """One kept step of a search. Its gain was seen on train rows, and is no held-out figure."""

    what: str
    train_gain: float
    rows: int
    saving: float | None = None
    """The share of a row's cost that a cut saved."""


class SearchLog(BaseModel):
    """What a search used and did."""

    budget: int = 0
    calls: int = 0
    """Distinct requests, whether they were sent or the cache had them."""
    tokens: int = 0
    cost: float | None = None
    proposals: int = 0
    discarded_proposals: int = 0
    changes: list[Change] = []
    notes: list[str] = []
    removed: list[str] = []
    """The sentences of the starting prompt that the result lacks."""


@dataclass
class Search:
    train: Dataset
    client: Client
    proposer: Model
    budget: int
    """In calls. Each of the next two that is set holds as well."""
    budget_tokens: int | None = None
    budget_cost: float | None = None
    judge: Client | None = None
    seed: int = 0
    demos: bool = True
    """Whether the search may add demos."""
    static: bool = False
    """Whether the winner must be one prompt that can be pasted."""
    adds_only: bool = False
    """Whether the instruction is the user's own, so that ours may add to it and drop nothing."""
    settings: dict[str, Any] = field(default_factory=dict)
    must_stop: Callable[[float], bool] = lambda growth: False
    """True once further calls would eat into so many times the plan for the held-out rows."""
    on_call: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self.log = SearchLog(budget=self.budget)
        self.random = random.Random(self.seed)
        self._charged: set[bytes] = set()
        self._outcomes: dict[str, dict[str, Outcome]] = {}
        self._lock = threading.Lock()
        self._probed_calls = self._planned_calls = 1
        self._growth = 1.0
        self._rejection = ""
        limits = {Allowance.of_tokens: self.budget_tokens, Allowance.of_dollars: self.budget_cost}
        self._allowances = [make(total) for make, total in limits.items() if total is not None]
        self._settled = 0
        self.model, self.budgeted = self.client.model, self.client.through(self.complete)

    @property
    def left(self) -> int:
        return self._calls_left()

    def _calls_left(self, dearer: int = 1) -> int:
        """Under a budget in tokens or dollars, those that fit at so many times their average."""
        fitting = (each.calls_left(self._settled) // dearer for each in self._allowances)
        return min([self.budget - self.log.calls, *fitting])

    def calls_per_row(self, program: AnyProgram) -> int:
        """The most that a Program makes, or what a user's module made on the first rows."""
        return program.most_calls if isinstance(program, Program) else self._probed_calls

    def probe(self, program: AnyProgram) -> None:
        """A model that cannot answer should say so here, and not from inside an optimizer."""
        rows = self.train.examples[: 1 if isinstance(program, Program) else PROBE_ROWS]
        calls = [len(outcome.calls) for outcome in self.evaluate([program], rows)[0]]
        self._probed_calls = max(1, math.ceil(fmean(calls)))
        planned = program.most_calls if isinstance(program, Program) else program.likely_calls
        self._planned_calls = planned
        self._growth = max(1.0, self.calls_per_row(program) / self._planned_calls)

    def make_room(self, program: AnyProgram) -> bool:
        """Reserve enough of the run's caps to score a winner like this, if they have that."""
        growth = max(self._growth, self.calls_per_row(program) / self._planned_calls)
        if has_room := growth == self._growth or not self.must_stop(growth):
            self._growth = growth
        return has_room

    def affordable(self, program: AnyProgram, dearer: int = 1) -> int:
        """How many rows the rest of the budget can run, if calls get so many times dearer."""
        return self._calls_left(dearer) // self.calls_per_row(program)

    def require(self, calls: int) -> None:
        """Refuse a step whole. One stopped halfway would take another path when resumed."""
        if calls > self.left:
            raise BudgetSpent

    def complete(self, request: Request, model: Model | None = None) -> Reply:
        model = model or self.model
        key = hashlib.blake2b(
            ascii(request._replace(native=model.name)).encode(), digest_size=16
        ).digest()
        with self._lock:
            if is_new := key not in self._charged:
                if self.log.calls >= self.budget:
                    raise BudgetSpent
                # A cached reply is free, so a resumed search may retrace its path under any cap.
                if self.must_stop(self._growth) and not model.cached(request):
                    raise self._stopped_by_cap()
                self._charged.add(key)
                self.log.calls += 1
        send: Callable[[], Reply] = partial(self.client, request, model)
        for allowance in self._allowances if is_new else ():
            send = partial(allowance.spend, send, request, model)
        try:
            reply = send()
        except (BudgetSpent, CapReachedError) as error:
            with self._lock:
                self.log.calls -= is_new
                self._charged.discard(key)
                raise (
                    error if isinstance(error, BudgetSpent) else self._stopped_by_cap()
                ) from None
        if is_new:
            with self._lock:
                self.log.tokens += reply.input_tokens + reply.output_tokens
                if (cost := model.cost(reply)) is not None:
                    self.log.cost = (self.log.cost or 0) + cost
                self._settled += 1
            self.on_call()
        return reply

    def _stopped_by_cap(self) -> BudgetSpent:
        if STOPPED_BY_CAP not in self.log.notes:
            self.note(STOPPED_BY_CAP)
        return BudgetSpent()

    def known(self, program: AnyProgram) -> dict[str, Outcome]:
        """The program's outcomes so far, by row id."""
        return self._outcomes.setdefault(program.model_dump_json(), {})

    def evaluate(
        self, programs: Sequence[AnyProgram], rows: Sequence[Example]
    ) -> list[list[Outcome]]:
        """Each program's outcomes on the rows, in one batch. None is worked out twice."""
        known = [self.known(program) for program in programs]
        todo = [
            (runner, outcomes, row)
            for program, outcomes in zip(programs, known, strict=True)
            if any(row.id not in outcomes for row in rows)
            for runner in [Runner(program, self.budgeted, self.train, self.judge)]
            for row in rows
            if row.id not in outcomes
        ]
        self.require(sum(self.calls_per_row(runner.program) for runner, _, _ in todo))

        def work(item: tuple[Runner, dict[str, Outcome], Example]) -> None:
            runner, outcomes, row = item
            outcomes[row.id] = runner(row)

        for_each(todo, work, min(len(todo), self.model.concurrency))
        return [[outcomes[row.id] for row in rows] for outcomes in known]

    def quality(self, program: AnyProgram, rows: Sequence[Example]) -> float:
        """The dataset's metric on these rows."""
        return metrics.quality(self.train, rows, self.evaluate([program], rows)[0])

    def propose(self, messages: list[Message], schema: dict[str, Any] | None = None) -> str | None:
        """The proposer's reply without its thinking, or None if it is empty or unfinished."""
        return self.propose_each([messages], schema)[0]

    def propose_each(
        self,
        chats: Sequence[list[Message]],
        schema: dict[str, Any] | None = None,
        temperature: float = PROPOSAL_TEMPERATURE,
    ) -> list[str | None]:
        """Several proposals, in one batch."""
        first = self.seed * 100_000 + self.log.proposals + 1
        found: list[str | None] = [None] * len(chats)

        def work(at: int) -> None:
            sample = first + at if temperature else 0
            found[at] = self._proposal(Request(chats[at], schema, temperature, sample=sample))

        for_each(range(len(chats)), work, min(len(chats), self.proposer.concurrency))
        self.log.proposals += len(chats)
        self.log.discarded_proposals += found.count(None)
        return found

    def _proposal(self, request: Request) -> str | None:
        for limit in self._proposal_limits(request):
            request = request._replace(max_tokens=limit)
            if (reply := self.complete(request, self.proposer)).finish != "rejected":
                break
        else:
            self._rejection = reply.detail
        return ParsedReply(reply.text).body or None if reply.finish == "stop" else None

    def _proposal_limits(self, request: Request) -> Sequence[int]:
        if self.proposer.kind == "embedded":
            return (EMBEDDED_PROPOSAL_LIMIT,)  # A small model that goes on is repeating itself.
        limits = (THINKING_PROPOSAL_LIMIT,) * self.proposer.thinks + PROPOSAL_LIMITS
        # A small budget could never reserve the larger ones.
        asked = [request._replace(max_tokens=limit) for limit in limits]
        for each in self._allowances:
            asked = [one for one in asked if 4 * each.most_for(one, self.proposer) <= each.total]
        return [one.max_tokens or 0 for one in asked] or limits[-1:]

    def why_unchanged(self) -> str:
        log = self.log
        if not log.proposals or log.discarded_proposals < log.proposals:
            return (
                f"Nothing changed: in {log.calls} calls, no candidate beat the start on train rows."
            )
        if self._rejection:
            return f"Nothing changed: the server rejected the proposer's prompt. {self._rejection}"
        return (
            f"Nothing changed: no usable proposal ever came (all {log.proposals} were empty "
            "or cut off). Try a stronger --proposer-model."
        )

    def shuffled_groups(self) -> list[list[Example]]:
        groups = grouped((row.group, row) for row in self.train)
        return self.random.sample(list(groups.values()), len(groups))

    def cut(self, size: int) -> tuple[list[Example], list[Example]]:
        """Rows to learn from, and up to `size` rows of other groups to validate on.

        Rows of one group say much the same, so these come from as many as half of the rows hold.
        """
        groups, half = self.shuffled_groups(), max(1, len(self.train) // 2)
        if len(groups) == 1:
            return groups[0], groups[0][:size]
        size, totals = max(1, min(size, half)), accumulate(map(len, groups))
        taken = min(size, len(groups) - 1, 1 + sum(total < half for total in totals))
        learning = [row for group in groups[taken:] for row in group]
        validation = [row for turn in zip_longest(*groups[:taken]) for row in turn if row]
        return self.random.sample(learning, len(learning)), validation[:size]

    def ideal_reply(self, program: Program, row: Example) -> str | None:
        """The gold as this program should write it: a bare label, if it is held to no schema."""
        if program.answering.calls_tools and row.expected == []:
            return None  # The gold says that no tool is called, and not what is said instead.
        if self.train.task.labels and not program.enforce_schema and is_plain(row.expected):
            return str(row.expected)
        return self.train.ideal_reply(row)

    def gold_demos(self, program: Program, rows: Sequence[Example]) -> list[Demo]:
        return [
            {"values": row.values, "reply": reply, "group": row.group}
            for row in rows
            if (reply := self.ideal_reply(program, row))
        ]

    def note(self, text: str) -> None:
        self.log.notes.append(text)


def is_plain(gold: Any) -> bool:
    return isinstance(gold, str | int | float)
