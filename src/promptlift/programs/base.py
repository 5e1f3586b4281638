"""What every kind of program has, whether it is a prompt or a user's own code."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, PrivateAttr

from promptlift.yaml_files import to_yaml


@dataclass(frozen=True)
class Attached:
    """A user's object that travels with a record. It is neither stored nor compared."""

    value: Any = field(default=None, compare=False)


class BaseProgram(BaseModel):
    """A program never changes. Optimizers make new ones, with other instructions and demos."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    technique: str
    temperature: float | None = None
    max_tokens: int | None = None
    params: dict[str, Any] = {}
    """Other request settings, such as `reasoning_effort`."""
    fitted_on: list[str] = []
    """Fingerprints of the rows that shaped it. It is never reported on them."""
    _attached: Attached = PrivateAttr(default=Attached())

    @property
    @abstractmethod
    def instructions(self) -> dict[str, str]:
        """Of each stage or predictor, by its name."""

    @property
    @abstractmethod
    def demo_values(self) -> list[dict[str, Any]]:
        """The fields of every demo."""

    @property
    def texts(self) -> list[str]:
        """All that it tells the model, but for demos."""
        return list(self.instructions.values())

    @property
    def last_stage(self) -> str:
        """The stage or the predictor that answers."""
        return list(self.instructions)[-1]

    @abstractmethod
    def kept(self, name: str) -> list[str]:
        """The texts that every rewording of that instruction holds word for word."""

    @abstractmethod
    def with_instruction(self, name: str, instruction: str) -> Self: ...

    @abstractmethod
    def keeping(self, name: str, texts: list[str]) -> Self:
        """With these texts frozen in the instruction of that stage or predictor."""

    @property
    def settings(self) -> dict[str, Any]:
        """Of its requests, as DSPy's LMs take them."""
        return {"temperature": self.temperature, "max_tokens": self.max_tokens} | self.params

    @property
    def attached(self) -> Any:
        return self._attached.value

    def attaching(self, value: Any) -> Self:
        program = self.changed()
        program._attached = Attached(value)
        return program

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def to_yaml(self) -> str:
        always = self.model_dump(include={"format", "technique", "temperature", "max_tokens"})
        fields = {"format": None} | always | self.model_dump(exclude_defaults=True)
        last = {key: fields.pop(key) for key in ("fitted_on",) if key in fields}
        return to_yaml(fields | last)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # DSPy copies a module for every candidate.


def holding(instruction: str, kept: list[str]) -> str:
    """The instruction, with each kept text that it lacks at its end."""
    return "\n\n".join([instruction, *(text for text in kept if text not in instruction)])
