"""Reads a saved program of either kind."""

from pathlib import Path

from pydantic import BaseModel

from promptlift.programs.program import Program
from promptlift.programs.user_program import UserProgram
from promptlift.yaml_files import read_yaml


class Kind(BaseModel):
    source: str | None = None
    """Only a user's code has one."""


def read_program(path: str | Path) -> Program | UserProgram:
    if read_yaml(Path(path), Kind).source:
        return read_yaml(Path(path), UserProgram)
    return Program.load(path)
