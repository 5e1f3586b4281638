"""A Program: everything that decides what is sent to a model, as plain data."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import TypedDict

from promptlift.files import errors_about
from promptlift.grading import check_options
from promptlift.programs.contrast import faulty
from promptlift.programs.reasoning import reasoning_of
from promptlift.programs.render import PLACEHOLDER, fill
from promptlift.yaml_files import read_yaml, to_yaml

if TYPE_CHECKING:
    import dspy

Role = Literal["system", "user", "assistant"]


class Turn(TypedDict):
    role: Role
    content: str


class Demo(TypedDict):
    values: dict[str, str]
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
        return {found[1] or found[2] for text in texts for found in PLACEHOLDER.finditer(text)}

    def reworded(self, instruction: str) -> Self:
        """With another instruction. A placeholder that it dropped is put back at its end."""
        kept = {found[1] or found[2] for found in PLACEHOLDER.finditer(instruction)}
        own = {found[1] or found[2]: found[0] for found in PLACEHOLDER.finditer(self.instruction)}
        dropped = [spelling for name, spelling in own.items() if name not in kept]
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
        garbled = faulty(sound, values["input"])
        if "faulty" in values or garbled == sound:
            return demo
        values = {**values, "faulty": garbled}
        return {**demo, "values": {**values, "input": fill(self.contrast, values)}}


class Program(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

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
    headline: str = "exact_match"
    labels: list[Any] | None = None
    """With `headline`, how a flow reads answers where there is no dataset to say."""
    tools: list[str] = []
    temperature: float = Field(default=0.0, ge=0)
    max_tokens: int = Field(default=1024, ge=1)
    fitted_on: list[str] = []
    """Fingerprints of the rows that shaped it. It is never reported on them."""

    @property
    def last_stage(self) -> str:
        """The stage that answers: the last that gives more than notes."""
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

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def with_stage(self, name: str, stage: Stage) -> Self:
        return self.changed(stages={**self.stages, name: stage})

    def with_texts(self, change: Callable[[str], str]) -> Self:
        stages = {name: stage.with_texts(change) for name, stage in self.stages.items()}
        return self.changed(stages=stages)

    def module(self) -> "dspy.Module":
        """The program as a callable DSPy module, with one named predictor a stage."""
        from promptlift.programs.techniques import build

        return build(self)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        program = read_yaml(Path(path), cls)
        for schema in (program.answer_schema, *(s.notes_schema for s in program.stages.values())):
            with errors_about(path):
                check_options([], {"schema": schema})
        return program

    def to_yaml(self) -> str:
        always = self.model_dump(include={"format", "technique", "temperature", "max_tokens"})
        return to_yaml(always | self.model_dump(exclude_defaults=True))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # Frozen, and DSPy copies a module for every candidate.
