"""One go of a program at one input: the calls that it makes, and what they come to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from promptlift.grading import ParsedReply
from promptlift.models.call import Reply, Request
from promptlift.programs.array_retrieval import array_index_of
from promptlift.programs.program import Program, Stage
from promptlift.programs.reasoning import with_reasoning_field, without_reasoning
from promptlift.programs.render import build_messages, nearest_demos
from promptlift.programs.spans import labelling_schema, labels_to_answer

Complete = Callable[[Request], Reply]

REASONING_ROOM = 256
"""Tokens that a stage which reasons may write beyond the program's limit for an answer."""


@dataclass(slots=True)
class Call:
    stage: str
    values: dict[str, str]
    request: Request
    reply: Reply


@dataclass(slots=True)
class Attempt:
    program: Program
    complete: Complete
    row: dict[str, str]
    """The input, under `input`, and the row's variables."""
    schema: dict[str, Any] | None = None
    """The row's own answer schema, if it has one."""
    group: str | None = None
    headline: str = "exact_match"
    grader_options: Mapping[str, Any] = field(default_factory=dict)
    """With `headline`, how a technique that votes tells equal answers. Never gold."""
    repeat: int = 0
    calls: list[Call] = field(default_factory=list)
    trace: dict[str, Any] = field(default_factory=dict)
    """What a technique leaves for graders: `samples` and `tool_calls`."""
    _asked: dict[str, int] = field(default_factory=dict)

    def request(self, stage: Stage, values: dict[str, str], draw: int = 0) -> Request:
        program = self.program
        schema = (self.schema or program.answer_schema) if program.enforce_schema else None
        if stage.gives == "notes":
            schema = stage.notes_schema
        elif stage.spans:
            schema = labelling_schema(values["input"], stage.spans)
        elif schema and stage.gives == "reasoned answer":
            schema = with_reasoning_field(schema)
        shown = vars(stage)
        if count := stage.retrieve:
            demos = nearest_demos(stage.demos, values["input"], count, self.group, array_index_of)
            shown = shown | {"demos": demos, "retrieve": 0}
        return Request(
            messages=build_messages(shown, values),
            schema=schema,
            temperature=max(program.temperature, stage.temperature or 0.0),
            max_tokens=program.max_tokens + (0 if stage.gives == "answer" else REASONING_ROOM),
            sample=self.repeat * stage.most_calls + draw,
        )

    def ask(self, name: str, stage: Stage, **fields: str) -> str:
        """Call a stage, and return its notes or its answer. An unfinished answer is none."""
        draw = self._asked.get(name, 0)
        if draw >= stage.most_calls:
            raise RuntimeError(f"Stage {name} passed its cap of {stage.most_calls} calls.")
        self._asked[name] = draw + 1
        values = {**self.row, **fields}
        request = self.request(stage, values, draw)
        reply = self.complete(request)
        self.calls.append(Call(name, values, request, reply))
        if stage.gives == "notes":
            return ParsedReply(reply.text).text
        if reply.finish != "stop":
            return ""
        if stage.spans:
            return labels_to_answer(reply.text, stage.spans)
        return without_reasoning(reply.text) if stage.gives == "reasoned answer" else reply.text


def solver(program: Program) -> Callable[[Attempt], str]:
    """A function that carries an attempt through, and returns the program's answer."""
    if program.is_single_call:
        # The commonest case needs no control flow, and is spared DSPy's start-up.
        name = program.last_stage
        return lambda attempt: attempt.ask(name, program.stages[name])
    return program.module().carry_out
