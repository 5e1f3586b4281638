"""A Program: everything that decides what is sent to a model, as plain data."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NotRequired, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import TypedDict

from promptlift.files import errors_about
from promptlift.grading import check_options
from promptlift.programs.base import BaseProgram, holding
from promptlift.programs.contrast import faulty
from promptlift.programs.reasoning import ReasoningKey, format_request, reasoning_of
from promptlift.programs.render import PLACEHOLDER, fill, placeholders_in
from promptlift.yaml_files import read_yaml

Role = Literal["system", "user", "assistant"]


class Turn(TypedDict):
    role: Role
    content: str


class Demo(TypedDict):
    values: dict[str, Any]
    reply: str
    group: NotRequired[str]


class Spans(TypedDict):
    """How code spots the phrases of an input, and the fields that the model sorts them into."""

    fields: list[str]
    other: str
    weights: dict[str, float]


class Stage(BaseModel):
    """One kind of call. Its instruction and its demos are what optimizers change."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    instruction: str = "{task}"
    role: Role = "system"
    turns: list[Turn] = [{"role": "user", "content": "{input}"}]
    """What follows the instruction. A file may give one user turn as a bare string."""
    gives: Literal["answer", "reasoned answer", "notes"] = "answer"
    """Answers are held to the task's schema. Notes are free text for a later stage."""
    notes_schema: dict[str, Any] | None = None
    spans: Spans | None = None
    """If set, the reply labels spotted phrases, and code puts them in the answer's form."""
    calls_tools: bool = False
    """Whether it is offered tools natively. A demo's reply is then a list of calls, as JSON."""
    keep: list[str] = []
    """Texts of the instruction that every rewording of it holds word for word."""
    demos: list[Demo] = []
    retrieve: int = Field(default=0, ge=0)
    """If set, `demos` is a pool, and each input gets this many of its nearest."""
    worked_demos: int = Field(default=0, ge=0)
    """How many of the model's own right replies to collect from train rows before measuring."""
    worked_pattern: str = ""
    """A regular expression that the reasoning of a worked demo must match."""
    contrast: str = ""
    """If set, the input of each demo that reasons, with `{faulty}` for a garbled copy of that."""
    temperature: float | None = None
    """Set by a stage that must sample."""
    most_calls: int = Field(default=1, ge=1, le=64)
    """The cap on this stage's calls for one input."""

    @field_validator("turns", mode="before")
    @classmethod
    def _one_user_turn(cls, turns: Any) -> Any:
        return [{"role": "user", "content": turns}] if isinstance(turns, str) else turns

    @field_validator("worked_pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            return re.compile(pattern).pattern
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from error

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if "user" not in (self.role, *(turn["role"] for turn in self.turns)):
            raise ValueError("a stage needs a user turn")
        if self.retrieve and not all("input" in demo["values"] for demo in self.demos):
            raise ValueError("each demo needs an `input` among its values to be retrieved by")
        return self

    @property
    def placeholders(self) -> set[str]:
        texts = [self.instruction, *(turn["content"] for turn in self.turns)]
        return {name for text in texts for name in placeholders_in(text)}

    def reworded(self, instruction: str) -> Self:
        """With another instruction. A kept text or a placeholder that it dropped is put back."""
        instruction = holding(instruction, self.keep)
        held = placeholders_in(instruction)
        own = {found[1] or found[2]: found[0] for found in PLACEHOLDER.finditer(self.instruction)}
        dropped = [
            spelling if name == "input" else f"{name}: {spelling}"
            for name, spelling in own.items()
            if name not in held
        ]
        return self.model_copy(update={"instruction": "\n\n".join([instruction, *dropped])})

    def with_texts(self, change: Callable[[str], str]) -> Self:
        """With its instruction and each of its turns so changed."""
        turns = [{**turn, "content": change(turn["content"])} for turn in self.turns]
        return self.model_copy(update={"instruction": change(self.instruction), "turns": turns})

    def showing(self, demos: list[Demo], retrieve: int = 0) -> Self:
        shown = [self._contrasted(demo) for demo in demos] if self.contrast else demos
        return self.model_copy(update={"demos": shown, "retrieve": retrieve})

    def _contrasted(self, demo: Demo) -> Demo:
        values, sound = demo["values"], reasoning_of(demo["reply"])
        garbled = faulty(sound, values["input"]) if isinstance(values["input"], str) else sound
        if "faulty" in values or garbled == sound:
            return demo
        values = {**values, "faulty": garbled}
        return {**demo, "values": {**values, "input": fill(self.contrast, values)}}


class Program(BaseProgram):
    """A prompt or a technique: stages of messages, and a flow that calls them."""

    format: Literal[1] = 1
    technique: str = "direct"
    description: str = ""
    paper: str = ""
    flow: str = "chain"
    """The module that calls the stages. A chain calls each once, in order."""
    stages: dict[str, Stage] = Field(min_length=1)
    answer_schema: dict[str, Any] | None = None
    enforce_schema: bool = True
    """Whether answers are held to `answer_schema`, or to a row's own schema."""
    reasoning_key: ReasoningKey = "reasoning"
    """Where a reasoned answer that is held to a schema has its reasoning."""
    headline: str = "exact_match"
    labels: list[Any] | None = None
    """With `headline`, how a flow reads answers where there is no dataset to say."""
    inputs: list[str] = ["input"]
    """The names of the inputs that make up `{input}`."""
    variables: list[str] = []
    """The other placeholders that each row fills."""
    images: list[str] = []
    """The inputs that are images, so that text in them is a path or an address."""
    tools: list[str] = []
    """The functions that its flow may run."""
    tool_definitions: list[dict[str, Any]] = []
    """What a stage that calls tools is offered, where the row brings none of its own."""
    temperature: float = Field(default=0.0, ge=0)
    max_tokens: int = Field(default=1024, ge=1)

    @property
    def last_stage(self) -> str:
        """The last that gives more than notes."""
        answering = [name for name, stage in self.stages.items() if stage.gives != "notes"]
        return (answering or list(self.stages))[-1]

    @property
    def answering(self) -> Stage:
        return self.stages[self.last_stage]

    @property
    def most_calls(self) -> int:
        """The cap on calls for one input."""
        return sum(stage.most_calls for stage in self.stages.values())

    @property
    def is_single_call(self) -> bool:
        return self.flow == "chain" and len(self.stages) == 1

    @property
    def instructions(self) -> dict[str, str]:
        return {name: stage.instruction for name, stage in self.stages.items()}

    @property
    def demo_values(self) -> list[dict[str, Any]]:
        return [demo["values"] for stage in self.stages.values() for demo in stage.demos]

    @property
    def texts(self) -> list[str]:
        turns = (turn["content"] for stage in self.stages.values() for turn in stage.turns)
        return [*self.instructions.values(), *turns]

    def kept(self, name: str) -> list[str]:
        return self.stages[name].keep

    def with_instruction(self, name: str, instruction: str) -> Self:
        return self.with_stage(name, self.stages[name].reworded(instruction))

    def keeping(self, name: str, texts: list[str]) -> Self:
        stage = self.stages[name]
        keep = list(dict.fromkeys(stage.keep + texts))
        return self.with_stage(name, stage.model_copy(update={"keep": keep}))

    def with_stage(self, name: str, stage: Stage) -> Self:
        return self.changed(stages={**self.stages, name: stage})

    def with_texts(self, change: Callable[[str], str]) -> Self:
        stages = {name: stage.with_texts(change) for name, stage in self.stages.items()}
        return self.changed(stages=stages)

    def reasoning_under(self, key: ReasoningKey) -> Self:
        old, new = format_request(True, self.reasoning_key), format_request(True, key)
        return self.with_texts(lambda text: text.replace(old, new)).changed(reasoning_key=key)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        program = read_yaml(Path(path), cls)
        for schema in (program.answer_schema, *(s.notes_schema for s in program.stages.values())):
            with errors_about(path):
                check_options([], {"schema": schema})
        return program
