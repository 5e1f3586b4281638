"""Examples, the task that they pose, and the dataset that holds both."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict


@dataclass(slots=True)
class Example:
    id: str
    input: str
    expected: Any = None
    group: str = ""
    """Rows that stand or fall together. The loader fills it for every row."""
    held_out: bool = False
    tags: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """What a user's prompt may name: the row's own variables and its input columns."""
    graders: list[str] = field(default_factory=list)
    grader_options: dict[str, Any] = field(default_factory=dict)
    response_schema: dict[str, Any] | None = None
    line: int = 0


class Task(BaseModel):
    """What to do with an input, and how a reply is graded."""

    model_config = ConfigDict(extra="forbid")

    instruction: str
    paraphrases: list[str] = []
    answer_schema: dict[str, Any] | None = None
    labels: list[Any] | None = None
    graders: list[str] = []
    gates: list[str] = []
    grader_options: dict[str, Any] = {}
    tools: list[str] = []
    max_tokens: int | None = None


@dataclass
class Dataset:
    name: str
    task: Task
    examples: list[Example]

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)
