"""What the store keeps of each reply."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from promptlift.models.call import Message


class RowScore(NamedTuple):
    """One arm on one row, over its repeats."""

    quality: float
    errors: int
    answers: int
    """How many different answers the repeats gave."""


class FirstReply(NamedTuple):
    text: str
    """As graders are given it: without any thinking."""
    quality: float
    scores: dict[str, float]


@dataclass
class StoredCall:
    stage: str
    messages: list[Message]
    reply: str
    finish: str


@dataclass
class StoredOutcome:
    quality: float
    error: str | None
    output: str
    reason: str
    scores: dict[str, float]
    tokens: int
    trace: dict[str, Any]
    calls: list[StoredCall]
    cost: float | None = field(default=None, compare=False)
    seconds: float | None = field(default=None, compare=False)
    """Runs of format 1 have neither. Repeats that differ only in these are equal."""

    @property
    def reply(self) -> str:
        """The answer or, where there was none, what the model last wrote."""
        return self.output or "".join(call.reply for call in self.calls[-1:])
