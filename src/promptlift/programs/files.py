"""Reads a saved program of either kind."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from promptlift.errors import PromptliftError
from promptlift.programs.program import Program
from promptlift.programs.user_program import UserProgram
from promptlift.yaml_files import read_yaml


class Kind(BaseModel):
    source: str | None = None
    """Only a user's code has one."""
    metadata: dict[str, Any] = {}
    """Only the state that DSPy saves has any."""


def read_program(path: str | Path) -> Program | UserProgram:
    if re.fullmatch(r"[\w.]+:\w+", str(path)) and not Path(path).exists():
        raise PromptliftError(f"There is no file {path}. For your own code, write FILE.py:NAME.")
    kind = read_yaml(Path(path), Kind)
    if "dependency_versions" in kind.metadata:
        raise PromptliftError(
            f"{path} is the saved state of a DSPy module, without its code. Build the module, "
            "call its `load` on this file, and give that instance as the program."
        )
    return read_yaml(Path(path), UserProgram) if kind.source else Program.load(path)
