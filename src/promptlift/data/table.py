"""What every reader returns, and the limits that all of them keep."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from promptlift.errors import PromptliftError

MAX_BYTES = 200_000_000
MAX_ROWS = 500_000
MAX_DEPTH = 32

Row = tuple[int, dict[str, Any]]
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


def collect(rows: Iterable[Row], is_json: bool = False) -> Table:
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
