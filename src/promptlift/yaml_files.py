"""Reads and writes the YAML files that people edit. Most runs have none, and never load PyYAML."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from promptlift.files import errors_about, read_text

Record = TypeVar("Record", bound=BaseModel)


def is_yaml(name: str | Path) -> bool:
    return str(name).lower().endswith((".yaml", ".yml"))


def read_yaml(path: Path, record: type[Record]) -> Record:
    from promptlift.yaml_dialect import load

    text = read_text(path)
    with errors_about(path):
        return record.model_validate(load(text))


def to_yaml(value: Any) -> str:
    from promptlift.yaml_dialect import dump

    return dump(value)
