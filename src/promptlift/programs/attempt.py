"""One go of a program at one input: the calls that it makes, and what they come to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from promptlift.data import Example
from promptlift.data.example import to_json
from promptlift.grading import GRADERS, ParsedReply
from promptlift.models import Model, Reply, Request
from promptlift.programs.program import Program, Stage
from promptlift.programs.reasoning import with_reasoning_field, without_reasoning
from promptlift.programs.render import build_messages, nearest_demos, plain_text
from promptlift.programs.spans import labelling_schema, labels_to_answer

Complete = Callable[[Request], Reply]

REASONING_ROOM = 256
"""Tokens that a stage which reasons may write beyond the program's limit for an answer."""
FAILURES = {"length": "cut off", "refused": "refused", "rejected": "rejected"}


@dataclass(slots=True)
class Call:
    stage: str
    """The stage or the predictor that made it."""
    values: dict[str, Any]
    request: Request
    reply: Reply
    model: Model | None = None
    """Set where a user's code chose it."""


@dataclass(slots=True)
class Result:
    """What a program made of a row."""

    output: str
    calls: list[Call]
    trace: dict[str, Any] = field(default_factory=dict)
    """What it leaves for graders, such as `samples` and `tool_calls`."""
    prediction: Any = None
    """What a user's code returned."""
    demos: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """The inputs and outputs of each predictor of a user's module, by its name."""
    parse_error: str | None = None

    @property
    def failure(self) -> tuple[str, str] | None:
        """The kind and the cause, if it ended without an answer."""
        if self.output:
            return None
        replies = (call.reply for call in reversed(self.calls))
        if failed := next((reply for reply in replies if reply.finish != "stop"), None):
            kind, detail = FAILURES[failed.finish], failed.detail
            return kind, f"The reply was {kind}: {detail or f'after {failed.output_tokens} tokens'}"
        return ("unreadable", self.parse_error) if self.parse_error else None


@dataclass(slots=True)
class Attempt:
    """A Program at work on one input. It holds nothing of the gold."""

    program: Program
    complete: Complete | None
    """None where the caller is DSPy, and each stage goes to its own LM."""
    row: dict[str, Any]
    """The input, under `input`, and the row's variables."""
    schema: dict[str, Any] | None = None
    """The row's own answer schema, if it has one."""
    tools: list[dict[str, Any]] | None = None
    group: str | None = None
    headline: str = "exact_match"
    grader_options: Mapping[str, Any] = field(default_factory=dict)
    """With `headline`, how a technique that votes tells equal answers."""
    repeat: int = 0
    calls: list[Call] = field(default_factory=list)
    trace: dict[str, Any] = field(default_factory=dict)
    _asked: dict[str, int] = field(default_factory=dict)

    @classmethod
    def at(
        cls, example: Example, program: Program, complete: Complete | None = None, repeat: int = 0
    ) -> "Attempt":
        row = example.values, example.response_schema, example.tools, example.group
        labels = {"labels": program.labels} if program.labels else {}
        return cls(program, complete, *row, program.headline, labels, repeat)

    @property
    def expects(self) -> str:
        """The sort of answer that is graded. A user's own grader does not say."""
        return GRADERS[self.headline].expects if self.headline in GRADERS else "anything"

    def request(self, stage: Stage, values: dict[str, Any] | None = None, draw: int = 0) -> Request:
        program, values = self.program, values or self.row
        schema = (self.schema or program.answer_schema) if program.enforce_schema else None
        tools = (self.tools or program.tool_definitions or None) if stage.calls_tools else None
        if stage.gives == "notes":
            schema = stage.notes_schema
        elif stage.spans:
            schema = labelling_schema(plain_text(values["input"]), stage.spans)
        elif schema and stage.gives == "reasoned answer":
            schema = with_reasoning_field(schema, program.reasoning_key)
        shown = vars(stage)
        if count := stage.retrieve:
            from promptlift.programs.array_retrieval import array_index_of

            demos = nearest_demos(stage.demos, values["input"], count, self.group, array_index_of)
            shown = shown | {"demos": demos, "retrieve": 0}
        return Request(
            messages=build_messages(shown, values),
            schema=schema,
            temperature=max(program.temperature, stage.temperature or 0.0),
            max_tokens=program.max_tokens + (0 if stage.gives == "answer" else REASONING_ROOM),
            sample=self.repeat * stage.most_calls + draw,
            tools=tools,
            params=program.params or None,
        )

    def ask(self, name: str, stage: Stage, complete: Complete, fields: dict[str, Any]) -> str:
        """Call a stage, and return its notes or its answer. An unfinished answer is none."""
        draw = self._asked.get(name, 0)
        if draw >= stage.most_calls:
            raise RuntimeError(f"Stage {name} passed its cap of {stage.most_calls} calls.")
        self._asked[name] = draw + 1
        values = {**self.row, **fields}
        request = self.request(stage, values, draw)
        reply = complete(request)
        self.calls.append(Call(name, values, request, reply))
        if stage.gives == "notes":
            return ParsedReply(reply.text).text
        if request.tools:
            self.trace["tool_calls"] = tool_calls_of(reply)
        if reply.finish != "stop":
            return ""
        if reply.tool_calls:
            return written(reply)
        if stage.spans:
            return labels_to_answer(reply.text, stage.spans)
        return without_reasoning(reply.text) if stage.gives == "reasoned answer" else reply.text

    def result(self, output: str) -> Result:
        return Result(output, self.calls, self.trace)


def tool_calls_of(reply: Reply) -> list[dict[str, Any]]:
    return [{"name": call["name"], "arguments": call["arguments"]} for call in reply.tool_calls]


def written(reply: Reply) -> str:
    """A reply as text: its tool calls as JSON, if it made any."""
    return to_json(tool_calls_of(reply)) if reply.tool_calls else reply.text
