"""The error for data that can be read in more than one way."""

import shlex
from dataclasses import dataclass
from typing import Any

from promptlift.errors import PromptliftError


@dataclass(frozen=True)
class Choice:
    """One way to read the data, and the options that ask for it."""

    label: str
    options: dict[str, Any]
    """By their names in Python, such as {"expected": ["answer"]} or {"header_row": 0}."""

    @property
    def flags(self) -> str:
        return " ".join(
            f"--{name.replace('_', '-')} {shlex.quote(str(value))}"
            for name, given in self.options.items()
            for value in (given if isinstance(given, list) else [given])
        )


class AmbiguousData(PromptliftError):
    """The message names each choice with its flags, and `choices` holds them for an interface."""

    def __init__(self, doubt: str, choices: list[Choice] | None = None) -> None:
        self.choices = choices or []
        ways = "; ".join(f"for {choice.label}, give {choice.flags}" for choice in self.choices)
        super().__init__(f"{doubt} F{ways[1:]}." if ways else doubt)
