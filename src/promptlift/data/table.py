"""What every reader returns, and the limits that all of them keep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Any, TypeVar

from promptlift.errors import PromptliftError

MAX_BYTES = 200_000_000
MAX_ROWS = 500_000
MAX_DEPTH = 32
SAMPLE = 200
"""How many rows are looked at to tell what a column holds."""

T = TypeVar("T")
Record = dict[str, Any]
Row = tuple[int, Record]
"""A line number, and the values by column."""


@dataclass
class Table:
    columns: list[str]
    rows: list[Row]
    is_json: bool = False
    notes: list[str] = field(default_factory=list)
    """What the reader skipped or assumed."""
    marked_inputs: list[str] = field(default_factory=list)
    """The columns that `with_inputs` names, where the rows are DSPy's."""
    delimiter: str | None = None
    header_line: int | None = None

    def cells(self, column: str) -> list[Any]:
        return [lookup(row, column) for _, row in self.rows]

    def filled(self, column: str) -> list[Any]:
        return [cell for cell in self.cells(column) if not is_blank(cell)]

    def sample(self, column: str) -> list[Any]:
        """Some filled cells of a column, from all parts of the table."""
        return [cell for _, row in spread(self.rows) if not is_blank(cell := lookup(row, column))]


def table_of(rows: Iterable[Row], is_json: bool = False) -> Table:
    kept = list(islice(rows, MAX_ROWS + 1))
    check_size(len(kept), MAX_ROWS, "rows")
    if not kept:
        raise PromptliftError("it has no rows. Add at least one input with its answer.")
    layouts = dict.fromkeys(tuple(row) for _, row in kept)
    columns = list(dict.fromkeys(column for layout in layouts for column in layout))
    return Table(columns, kept, is_json)


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise PromptliftError(
            f"it is over the limit of {limit:,} {unit}. Use a smaller part of it."
        )


def spread(items: list[T]) -> list[T]:
    """A seeded sample. Even steps could fall on the same class of rows each time."""
    return Random(0).sample(items, SAMPLE) if len(items) > SAMPLE else items


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def lookup(row: Record, name: str) -> Any:
    """A column's value, or the one at a path such as `data.text` or `turns.0.text`; else None."""
    if name in row or not ("." in name or "[" in name):
        return row.get(name)
    value: Any = row
    for step in re.findall(r"[^.\[\]]+", name):
        value = _member(value, step)
    return value


def _member(value: Any, step: str) -> Any:
    if isinstance(value, dict):
        return value.get(step)
    if not isinstance(value, list):
        return None
    if re.fullmatch(r"-?\d+", step):
        return value[int(step)] if -len(value) <= int(step) < len(value) else None
    return [found for each in value if (found := _member(each, step)) is not None] or None


def leaves(value: Any, path: str) -> dict[str, Any]:
    """What a nested value holds, by path."""
    if not isinstance(value, dict | list) or path.count(".") >= MAX_DEPTH:
        return {path: value}
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, each in members for at, leaf in leaves(each, f"{path}.{key}").items()}
