"""What an optimizer works with: train rows, the models, and a budget. No held-out row."""

import hashlib
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from promptlift.data import Dataset, Example
from promptlift.grading import ParsedReply
from promptlift.measure.outcome import Outcome
from promptlift.measure.runner import Runner, for_each
from promptlift.models import Model
from promptlift.models.call import CapReachedError, Message, Reply, Request
from promptlift.programs import Demo, Program

PROPOSAL_TEMPERATURE = 0.8
STOPPED_BY_CAP = "It stopped early, to leave enough of the cap for the held-out rows."


class BudgetSpent(BaseException):
    """The search cannot afford its next step. DSPy would swallow an ordinary exception."""


class Change(BaseModel):
    """One kept step of a search. Its gain was seen on train rows, and is no held-out figure."""

    what: str
    train_gain: float
    rows: int


class SearchLog(BaseModel):
    """What a search used and did."""

    budget: int = 0
    calls: int = 0
    """Distinct requests, whether they were sent or the cache had them."""
    tokens: int = 0
    proposals: int = 0
    discarded_proposals: int = 0
    changes: list[Change] = []
    notes: list[str] = []


@dataclass
class Search:
    train: Dataset
    model: Model
    proposer: Model
    budget: int
    seed: int = 0
    demos: bool = True
    """Whether the search may add demos."""
    static: bool = False
    """Whether the winner must be one prompt that can be pasted."""
    settings: dict[str, Any] = field(default_factory=dict)
    must_stop: Callable[[], bool] = lambda: False
    """True once further calls would eat into what the held-out rows need."""
    on_call: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self.log = SearchLog(budget=self.budget)
        self.random = random.Random(self.seed)
        self._charged: set[bytes] = set()
        self._outcomes: dict[str, dict[str, Outcome]] = {}
        self._lock = threading.Lock()

    @property
    def left(self) -> int:
        return self.budget - self.log.calls

    def require(self, calls: int) -> None:
        """Refuse a step whole. One stopped halfway would take another path when resumed."""
        if calls > self.left:
            raise BudgetSpent

    def complete(self, request: Request, model: Model | None = None) -> Reply:
        key = hashlib.blake2b(ascii(request).encode(), digest_size=16).digest()
        with self._lock:
            if is_new := key not in self._charged:
                self.require(1)
                # A cached reply is free, so a resumed search may retrace its path under any cap.
                if self.must_stop() and not (model or self.model).cached(request):
                    raise self._stopped_by_cap()
                self._charged.add(key)
                self.log.calls += 1
        try:
            reply = (model or self.model).complete(request)
        except CapReachedError:
            with self._lock:
                self.log.calls -= is_new
                self._charged.discard(key)
                raise self._stopped_by_cap() from None
        if is_new:
            with self._lock:
                self.log.tokens += reply.input_tokens + reply.output_tokens
            self.on_call()
        return reply

    def _stopped_by_cap(self) -> BudgetSpent:
        if STOPPED_BY_CAP not in self.log.notes:
            self.note(STOPPED_BY_CAP)
        return BudgetSpent()

    def known(self, program: Program) -> dict[str, Outcome]:
        """The program's outcomes so far, by row id."""
        return self._outcomes.setdefault(program.model_dump_json(), {})

    def evaluate(self, programs: Sequence[Program], rows: Sequence[Example]) -> list[list[Outcome]]:
        """Each program's outcomes on the rows, in one batch. None is worked out twice."""
        known = [self.known(program) for program in programs]
        todo = [
            (runner, outcomes, row)
            for program, outcomes in zip(programs, known, strict=True)
            for runner in [Runner(program, self.complete, self.train)]
            for row in rows
            if row.id not in outcomes
        ]
        self.require(sum(runner.program.most_calls for runner, _, _ in todo))

        def work(item: tuple[Runner, dict[str, Outcome], Example]) -> None:
            runner, outcomes, row = item
            outcomes[row.id] = runner(row)

        for_each(todo, work, min(len(todo), self.model.concurrency))
        return [[outcomes[row.id] for row in rows] for outcomes in known]

    def propose(self, messages: list[Message], schema: dict[str, Any] | None = None) -> str | None:
        """The proposer's reply without its thinking, or None if it is empty or unfinished."""
        self.log.proposals += 1
        # A small embedded model that passes a few hundred tokens is repeating itself.
        max_tokens = 384 if self.proposer.kind == "embedded" else 4096
        sample = self.seed * 100_000 + self.log.proposals
        request = Request(messages, schema, PROPOSAL_TEMPERATURE, max_tokens, sample)
        reply = self.complete(request, self.proposer)
        text = ParsedReply(reply.text).body if reply.finish == "stop" else ""
        self.log.discarded_proposals += not text
        return text or None

    def shuffled_groups(self) -> list[list[Example]]:
        groups: dict[str, list[Example]] = {}
        for row in self.train:
            groups.setdefault(row.group, []).append(row)
        return self.random.sample(list(groups.values()), len(groups))

    def cut(self, size: int) -> tuple[list[Example], list[Example]]:
        """Rows to learn from, and up to `size` rows of other groups to validate on."""
        groups = self.shuffled_groups()
        if len(groups) == 1:
            return groups[0], groups[0][:size]
        size = max(1, min(size, len(self.train) // 2))
        totals = accumulate(map(len, groups[:-1]))
        taken = next((at + 1 for at, total in enumerate(totals) if total >= size), len(groups) - 1)
        learning = [row for group in groups[taken:] for row in group]
        validation = [row for group in groups[:taken] for row in group]
        return self.random.sample(learning, len(learning)), validation[:size]

    def ideal_reply(self, program: Program, row: Example) -> str | None:
        """The gold as this program should write it: a bare label, if it is held to no schema."""
        if self.train.task.labels and not program.enforce_schema and row.expected is not None:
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
