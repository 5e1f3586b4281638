"""Gives a technique the demos that it needs before it can be measured."""

import math
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from promptlift.data import Example
from promptlift.data.example import folded_text
from promptlift.measure.runner import Assessor
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram, Attempt, Demo, Program, Result, Stage
from promptlift.programs.reasoning import reasoning_of, with_reasoning, without_reasoning

TRIES_PER_DEMO = 8
HINTS_PER_DEMO = 4
BATCH_ROWS = 4
HINT = (
    "{input}\n\n"
    "The right answer is: {gold}\n"
    "Reason your way to it from the input, as if you had not been told."
)
ECHO_OF_HINT = re.compile(r"right answer is:|been told", re.IGNORECASE)


def lacks_demos(program: AnyProgram) -> bool:
    stages = program.stages.values() if isinstance(program, Program) else ()
    return any((s.retrieve or s.worked_demos) and not s.demos for s in stages)


def preparation_calls(program: AnyProgram) -> int:
    """The most calls that `prepare` makes."""
    if not isinstance(program, Program):
        return 0
    wanted = sum(stage.worked_demos for stage in program.stages.values() if not stage.demos)
    return wanted * (TRIES_PER_DEMO * program.most_calls + HINTS_PER_DEMO)


def prepare(program: Program, search: Search) -> Program:
    """Fill retrieval pools from the gold, and worked demos from the model's own reasoning."""
    prepared = program
    for name, stage in program.stages.items():
        if stage.retrieve and not stage.demos:
            pool = search.gold_demos(program, search.train.examples)
            prepared = prepared.with_stage(name, stage.showing(pool, stage.retrieve))
        elif stage.worked_demos and not stage.demos:
            worked = Collector(program, name, search).collect()
            prepared = prepared.with_stage(name, stage.showing(worked))
    return prepared


class Collector:
    """Gathers one stage's worked demos: right replies first, then reasoning towards the gold."""

    def __init__(self, program: Program, name: str, search: Search) -> None:
        self.program, self.name, self.search = program, name, search
        self.stage = program.stages[name]
        self.rows = [search.random.choice(group) for group in search.shuffled_groups()]
        self.found: dict[str, Demo] = {}
        # A model that always gives one answer is right on some rows. Those alone would teach it
        # to go on doing so, so no answer gets more than its share of the demos.
        self.shown = Counter[str]()
        answers = {answer_of(row) for row in self.rows}
        self.share = math.ceil(self.stage.worked_demos / max(1, len(answers)))

    def collect(self) -> list[Demo]:
        wanted, search = self.stage.worked_demos, self.search
        # A small budget shrinks the tries, so that some is left for the hints.
        affordable = min(1, search.left / preparation_calls(self.program))
        with suppress(BudgetSpent):
            self.try_unaided(self.rows[: int(wanted * TRIES_PER_DEMO * affordable)])
        unaided = len(self.found)
        with suppress(BudgetSpent):
            for row in islice(filter(self.wants, self.rows), wanted * HINTS_PER_DEMO):
                self.try_with_hint(row)
        if hinted := len(self.found) - unaided:
            search.note(
                f"For {hinted} of the worked demos of `{self.name}`, the model was shown the "
                "gold: it worked too few train rows out by itself."
            )
        if len(self.found) < wanted:
            search.note(
                f"`{self.name}` has {len(self.found)} of its {wanted} worked demos: in "
                f"{search.log.calls} calls, no more right replies came with usable reasoning."
            )
        return list(self.found.values())

    def wants(self, row: Example) -> bool:
        has_room = len(self.found) < self.stage.worked_demos and row.id not in self.found
        return has_room and self.shown[answer_of(row)] < self.share

    def keep(self, row: Example, demo: Demo) -> None:
        if self.wants(row) and is_worked(self.stage, demo["reply"], row.input):
            self.found[row.id] = demo
            self.shown[answer_of(row)] += 1

    def try_unaided(self, rows: list[Example]) -> None:
        upcoming = filter(self.wants, rows)
        while batch := list(islice(upcoming, BATCH_ROWS)):
            outcomes = self.search.evaluate([self.program], batch)[0]
            for row, outcome in zip(batch, outcomes, strict=True):
                call = {call.stage: call for call in outcome.calls}.get(self.name)
                if call and call.reply.finish == "stop" and outcome.quality == 1:
                    self.keep(row, Demo(values=call.values, reply=call.reply.text))

    def try_with_hint(self, row: Example) -> None:
        """Tell the model the gold, and keep its reasoning. The demo shows no hint."""
        search, stage = self.search, self.stage
        attempt = Attempt.at(row, self.program)
        gold = search.ideal_reply(self.program, row)
        if not gold or stage.gives != "reasoned answer" or stage.placeholders - attempt.row.keys():
            return
        told = {**attempt.row, "input": HINT.format(input=row.input, gold=gold)}
        reply = search.complete(attempt.request(stage, told))
        # A reply that goes on to a wholly different answer gives the reasons for that one.
        result = Result(without_reasoning(reply.text), [])
        agrees = Assessor(search.train, search.judge)(row, result).quality
        if agrees and reply.finish == "stop":
            key = self.program.reasoning_key if search.train.schema_for(row) else None
            worked = with_reasoning(reasoning_of(reply.text), gold, key)
            self.keep(row, Demo(values=attempt.row, reply=worked))


def answer_of(row: Example) -> str:
    return row.id if row.expected is None else folded_text(row.expected)


def is_worked(stage: Stage, reply: str, input: str) -> bool:
    """Whether a reply shows the kind of reasoning that the stage's demos are there to teach."""
    reasoning = reasoning_of(reply) if stage.gives == "reasoned answer" else reply
    # A weak model fills the space with a copy of the input or of the hint.
    is_copy = folded_text(reasoning) in folded_text(input) or ECHO_OF_HINT.search(reasoning)
    has_style = re.search(r"\w", reasoning) and re.search(stage.worked_pattern, reasoning)
    return bool(has_style and not is_copy)
