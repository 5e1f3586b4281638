"""A file, or rows in memory, into examples."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from promptlift.data import catalog
from promptlift.data.columns import choose_columns, guess_columns
from promptlift.data.example import Example
from promptlift.data.objects import read_objects
from promptlift.data.projects import read_projects
from promptlift.data.read_options import ReadOptions
from promptlift.data.readers import read_table
from promptlift.data.rows import build_examples
from promptlift.files import errors_about

__all__ = ["Preview", "ReadOptions", "ReadResult", "preview", "read_examples"]


@dataclass
class Hints:
    """What a layout implies about the task. Anything that the user gives comes first."""

    gold_columns: list[str] = field(default_factory=list)
    graders: list[str] = field(default_factory=list)
    labels: list[Any] | None = None
    instruction: str | None = None


@dataclass
class ReadResult:
    examples: list[Example]
    """In the order given. Each has an id, a group and a split only where its row does."""
    notes: list[str]
    """A line for each choice that was made in reading them."""
    hints: Hints


def read_examples(rows: Any, options: ReadOptions) -> ReadResult:
    """Read the file or folder at a Path, or rows in memory. The caller names it in any error."""
    if not isinstance(rows, Path):
        table = read_objects(rows)
    elif rows.is_dir():
        table = read_projects(rows)
    else:
        table = read_table(rows, options.input + options.expected)
    named = options.input or table.marked_inputs
    named = named or [name for name in options.parameters or () if name in table.columns]
    graders = options.graders or ([] if options.needs_gold else ["any"])
    columns = choose_columns(table, options.model_copy(update={"input": named, "graders": graders}))
    return ReadResult(build_examples(table, columns), table.notes, Hints(columns.expected))


class Preview(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]
    guessed: dict[str, list[str]]
    """The likely "input" and "expected" columns, each empty where it is unclear."""


def preview(path: str | Path, n: int = 5) -> Preview:
    """A file's first rows, to choose its columns by."""
    with errors_about(Path(path).name):
        table = read_table(catalog.locate(str(path)))
    inputs, expected = guess_columns(table)
    rows = [{column: row.get(column, "") for column in table.columns} for _, row in table.rows[:n]]
    return Preview(table.columns, rows, {"input": inputs, "expected": expected})
