"""The lean adapter: stages as DSPy predictors that send a Program's messages and no more."""

from collections.abc import Callable
from functools import cache
from keyword import iskeyword
from typing import Any

import dspy
from dspy.adapters.base import Prompt
from dspy.clients.requests import build_request
from dspy.lm15 import Message

from promptlift.errors import PromptliftError
from promptlift.models import response_format
from promptlift.models.call import FINISHES, Reply, Request
from promptlift.programs.attempt import Attempt
from promptlift.programs.program import Demo, Program, Stage

ESCAPE = "column_"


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
        text = attempt.ask(self.name, self.current(), **fields)
        call = attempt.calls[-1]
        if dspy.settings.trace is not None:
            output = dspy.Prediction(output=call.reply.text)
            dspy.settings.trace.append((self, as_fields(call.values), output))
        return dspy.Prediction(output=text)


def field_names(stage: Stage) -> set[str]:
    """What a stage's turns are filled with, as far as DSPy can name it."""
    in_turns = stage.model_copy(update={"instruction": ""}).placeholders
    return {field_name(name) for name in in_turns if name.isidentifier()}


@cache
def field_name(variable: str) -> str:
    """A column may have a name that Python or DSPy has taken, such as `from` or `output`."""
    is_taken = iskeyword(variable) or variable in ("self", "output", "augmented")
    is_taken = is_taken or hasattr(dspy.Signature, variable) or variable.startswith(("_", ESCAPE))
    return ESCAPE + variable if is_taken else variable


def as_fields(values: dict[str, str]) -> dict[str, str]:
    return {field_name(name): text for name, text in values.items()}


def as_values(fields: dict[str, str]) -> dict[str, str]:
    plain = {name: name.removeprefix(ESCAPE) for name in fields}
    return {own if field_name(own) == name else name: fields[name] for name, own in plain.items()}


def as_demo(fields: dict[str, Any]) -> Demo:
    values = {name: text for name, text in fields.items() if name not in ("output", "augmented")}
    return {"values": as_values(values), "reply": fields["output"]}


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

    def takes_plain_text(self, *headlines: str) -> bool:
        """Whether one of these graders leads, and no schema says what form the answer takes."""
        has_schema = self.attempt.schema or self.program.answer_schema
        return self.attempt.headline in headlines and not has_schema

    def forward(self, input: str = "", **variables: str) -> dspy.Prediction:
        begin: Callable[..., Attempt] = dspy.settings.get("begin_attempt") or self.on_dspy_lm
        attempt = begin({"input": input, **as_values(variables)})
        with dspy.context(attempt=attempt):
            prediction = dspy.Prediction(output=self.solve(input))
        prediction._attempt = attempt
        return prediction

    def carry_out(self, attempt: Attempt) -> str:
        with dspy.context(attempt=attempt, trace=None):
            return self.solve(attempt.row["input"])

    def on_dspy_lm(self, row: dict[str, str]) -> Attempt:
        attempt = Attempt(self.program, complete_with_dspy, row)
        attempt.headline = self.program.headline
        attempt.grader_options = {"labels": self.program.labels}
        return attempt

    def to_program(self) -> Program:
        stages = {name: getattr(self, name).current() for name in self.program.stages}
        return self.program.changed(stages=stages)


def complete_with_dspy(request: Request) -> Reply:
    """Send a request, as it is, to the LM that the caller gave DSPy."""
    lm = dspy.settings.lm
    if lm is None:
        raise PromptliftError("No model is set. Call dspy.configure(lm=dspy.LM(...)) first.")
    turns = list(request.messages)
    system = turns.pop(0)["content"] if turns[0]["role"] == "system" else None
    speakers = {"system": Message.developer, "user": Message.user, "assistant": Message.assistant}
    prompt = Prompt(system=system, messages=[speakers[t["role"]](t["content"]) for t in turns])
    options: dict[str, Any] = {"temperature": request.temperature, "max_tokens": request.max_tokens}
    if request.schema:
        options["response_format"] = response_format(request.schema)
    response = lm(build_request(lm, prompt, options), rollout_id=request.sample or None)
    return Reply(response.text or "", FINISHES.get(response.finish_reason, "stop"))
