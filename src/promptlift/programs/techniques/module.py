"""A Program as a DSPy module: one predictor a stage, which sends its messages and no more."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from keyword import iskeyword
from typing import Any

import dspy

from promptlift.data import Example, values_of
from promptlift.data.example import as_text
from promptlift.errors import PromptliftError
from promptlift.models.dspy_lm import complete_with
from promptlift.programs.attempt import Attempt, written
from promptlift.programs.program import Demo, Program, Stage
from promptlift.programs.render import plain_text

ESCAPE = "column_"
ROW_OPTIONS = ("response_schema", "tools", "group")
"""Keywords that a call may give beside its inputs, as a row may."""


class Step(dspy.Predict):
    """A stage as a predictor, whose instructions and demos DSPy's optimizers can change."""

    def __init__(self, name: str, stage: Stage) -> None:
        fields = ", ".join(["input", *sorted(field_names(stage) - {"input"})])
        super().__init__(dspy.Signature(f"{fields} -> output", stage.instruction))
        self.name, self.written = name, stage
        # DSPy re-indents instructions, so only a change from its own copy counts as one.
        self.first_instructions = self.signature.instructions

    def current(self) -> Stage:
        """The stage, with whatever an optimizer has done to this predictor."""
        stage = self.written
        if self.signature.instructions != self.first_instructions:
            stage = stage.reworded(self.signature.instructions)
        demos = [as_demo(dict(demo)) for demo in self.demos if self.can_show(demo)]
        return stage.showing(demos) if demos else stage

    def can_show(self, demo: Any) -> bool:
        """A labelled row holds an input and its gold: no reasoning, and no other stage's notes."""
        is_plain = self.written.gives == "answer" and field_names(self.written) <= set(demo.keys())
        return bool(demo.get("output")) and (is_plain or bool(demo.get("augmented")))

    def forward(self, **fields: str) -> dspy.Prediction:
        attempt: Attempt = dspy.settings.attempt
        complete = attempt.complete or partial(complete_with, self.current_lm())
        text = attempt.ask(self.name, self.current(), complete, fields)
        call = attempt.calls[-1]
        if dspy.settings.trace is not None:
            output = dspy.Prediction(output=written(call.reply))
            dspy.settings.trace.append((self, as_fields(call.values), output))
        return dspy.Prediction(output=text)

    def current_lm(self) -> Any:
        if (lm := self.lm or dspy.settings.lm) is None:
            raise PromptliftError("No model is set. Call dspy.configure(lm=dspy.LM(...)) first.")
        return lm


def field_names(stage: Stage) -> set[str]:
    """What a stage's turns are filled with, as far as DSPy can name it."""
    in_turns = stage.model_copy(update={"instruction": ""}).placeholders
    return {field_name(name) for name in in_turns if name.isidentifier()}


@cache
def field_name(variable: str) -> str:
    """A column may have a name that Python or DSPy has taken, such as `from` or `output`."""
    is_taken = iskeyword(variable) or variable in ("self", "output", "augmented", *ROW_OPTIONS)
    is_taken = is_taken or hasattr(dspy.Signature, variable) or variable.startswith(("_", ESCAPE))
    return ESCAPE + variable if is_taken else variable


def as_fields(values: dict[str, Any]) -> dict[str, Any]:
    return {field_name(name): value for name, value in values.items()}


def as_values(fields: dict[str, Any]) -> dict[str, Any]:
    plain = {name: name.removeprefix(ESCAPE) for name in fields}
    return {own if field_name(own) == name else name: fields[name] for name, own in plain.items()}


def as_demo(fields: dict[str, Any]) -> Demo:
    others = ("output", "augmented", *ROW_OPTIONS)
    values = {name: value for name, value in fields.items() if name not in others}
    return {"values": as_values(values), "reply": fields["output"]}


def keywords_for(example: Example, program: Program) -> dict[str, Any]:
    """What the program's module is called with for a row."""
    retrieves = any(stage.retrieve for stage in program.stages.values())
    options = example.response_schema, example.tools, example.group if retrieves else None
    given = {name: value for name, value in zip(ROW_OPTIONS, options, strict=True) if value}
    return as_fields(example.values) | given


class Technique(dspy.Module):
    """The control flow of a Program. Each stage is an attribute that holds its predictor."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        for name, stage in program.stages.items():
            if name in vars(self) or hasattr(type(self), name):
                raise PromptliftError(f"A stage cannot be called {name!r}. Rename it.")
            setattr(self, name, Step(name, stage))

    def solve(self, input: str) -> str:
        """Call the stages, and return the answer."""
        raise NotImplementedError

    @property
    def attempt(self) -> Attempt:
        """The attempt under way, for a technique that votes or leaves a trace."""
        return dspy.settings.attempt

    def takes_plain_text(self, sort: str) -> bool:
        """Whether this sort of answer is graded, and no schema says what form the answer takes."""
        has_schema = self.attempt.schema or self.program.answer_schema
        return self.attempt.expects == sort and not has_schema

    def forward(self, *whole_input: Any, **inputs: Any) -> dspy.Prediction:
        """The answer is the prediction's `output`. Where there is none, `error` says why."""
        return self._predict(dict(zip(["input"], whole_input, strict=False)) | inputs)

    async def aforward(self, *whole_input: Any, **inputs: Any) -> dspy.Prediction:
        given = dict(zip(["input"], whole_input, strict=False)) | inputs
        # A thread of its own, as the loop's few would limit how many calls are in flight.
        thread = ThreadPoolExecutor(1)
        answer = thread.submit(copy_context().run, self._predict, given)
        thread.shutdown(wait=False)
        return await asyncio.wrap_future(answer)

    def answer_for(self, attempt: Attempt, **settings: Any) -> str:
        with dspy.context(attempt=attempt, **settings):
            return self.solve(plain_text(attempt.row["input"]))

    def to_program(self) -> Program:
        stages = {name: getattr(self, name).current() for name in self.program.stages}
        return self.program.changed(stages=stages)

    def _predict(self, inputs: dict[str, Any]) -> dspy.Prediction:
        program = self.program
        columns = {*program.inputs, *program.variables}
        schema, tools, group = (None if n in columns else inputs.pop(n, None) for n in ROW_OPTIONS)
        attempt = Attempt(program, None, self._values(as_values(inputs)), schema, tools, group)
        attempt.headline, attempt.grader_options = program.headline, {"labels": program.labels}
        result = attempt.result(self.answer_for(attempt))
        error = {"error": result.failure[1]} if result.failure else {}
        return dspy.Prediction(output=result.output, **result.trace, **error)

    def _values(self, given: dict[str, Any]) -> dict[str, Any]:
        """Inputs go by their names, or as one `input`."""
        program = self.program
        named = {name for stage in program.stages.values() for name in stage.placeholders}
        names = program.inputs
        if "input" in given and not given.keys() >= set(names):
            names = ["input"]
        elif names == ["input"] and "input" not in given:
            names = [name for name in given if name not in named] or list(given) or names
        values = {name: as_value(value) for name, value in given.items()}
        if given.keys() >= set(names):
            values = values_of({name: given[name] for name in names}, program.images) | {
                name: value for name, value in values.items() if name not in names
            }
        if len(program.inputs) == 1 and "input" in values:
            values.setdefault(program.inputs[0], values["input"])
        needed = [*names, *program.variables, *(name for name in program.inputs if name in named)]
        if missing := [name for name in dict.fromkeys(needed) if name not in values]:
            raise TypeError(f"The program needs the input {', '.join(map(repr, missing))}.")
        return values


def as_value(value: Any) -> Any:
    """Conversations and content parts stay as they are, and all else becomes text."""
    is_rich = isinstance(value, list) and value and isinstance(value[0], dict)
    return value if is_rich and value[0].keys() & {"role", "type"} else as_text(value)
