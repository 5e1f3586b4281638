"""A file, or rows in memory, into examples.

A reader makes a table; its columns are chosen; each row becomes an example; the layouts read
what the file's owner meant; and the inputs are written as a model will get them.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from promptlift.data import catalog, names
from promptlift.data.columns import ColumnChooser, Columns, choose_columns
from promptlift.data.doubts import AmbiguousData
from promptlift.data.example import Example
from promptlift.data.images import ImageReader, names_image
from promptlift.data.inputs import Options, image_columns, write_inputs
from promptlift.data.layouts import LAYOUTS, Draft, Hints, conversations, nested
from promptlift.data.objects import read_objects
from promptlift.data.projects import read_projects
from promptlift.data.read_options import ReadOptions
from promptlift.data.readers import read_table
from promptlift.data.rows import build_examples
from promptlift.data.table import Table
from promptlift.errors import PromptliftError
from promptlift.files import errors_about

MOST_NAMED = 20


@dataclass
class ReadResult:
    examples: list[Example]
    """In the order given. Each has an id, a group and a split only where its row does."""
    notes: list[str]
    """A line for each choice that was made in reading them."""
    hints: Hints


def read_examples(rows: Any, options: ReadOptions) -> ReadResult:
    """Read the file or folder at a Path, or rows in memory. The caller names it in any error."""
    table = _table(rows, options)
    columns = choose_columns(table, options)
    draft = Draft(table, columns, options, build_examples(table, columns), Hints(columns.expected))
    for layout in LAYOUTS:
        layout(draft)
    images = ImageReader(rows if isinstance(rows, Path) else None, options.private)
    if of_images := image_columns(draft.examples):
        draft.notes.append(f"Sent as images: {', '.join(of_images)}.")
    write_inputs(draft.examples, images, of_images)
    notes = table.notes + _column_notes(table, columns, options) + draft.notes
    return ReadResult(draft.examples, notes, draft.hints)


def values_of(inputs: dict[str, Any], images: Collection[str] = ()) -> dict[str, Any]:
    """The `values` that a row with these inputs has, so that a program sends what was measured.

    Text is an image's path or URL only in the inputs that `images` names, as it may come from
    a stranger. A Path, a data URL and an image object are images anywhere.
    """
    table, columns = read_objects([inputs]), Columns(list(inputs))
    [example] = build_examples(table, columns)
    example.line = 0
    conversations.read_conversations(Draft(table, columns, ReadOptions(), [example], Hints()))
    for name in names.called(inputs, names.OPTION_LISTS):
        if isinstance(inputs[name], list) and len(inputs) > 1:
            example.inputs[name] = Options(inputs[name])
    plainly = [
        name
        for name, value in inputs.items()
        if names_image(value) and (isinstance(value, Path) or value.startswith("data:"))
    ]
    write_inputs([example], ImageReader(None, private=False), [*images, *plainly])
    return example.values


def _table(rows: Any, options: ReadOptions) -> Table:
    if not isinstance(rows, Path):
        return nested.flatten(read_objects(rows))
    return read_projects(rows) if rows.is_dir() else nested.flatten(read_table(rows, options))


def _column_notes(table: Table, columns: Columns, options: ReadOptions) -> list[str]:
    notes = []
    if not options.input and columns.input != ["input"]:
        noun = "columns" if len(columns.input) > 1 else "column"
        notes.append(f"Input {noun}: {', '.join(columns.input)} (set with --input).")
    if not options.expected and columns.expected not in ([], ["expected"]):
        notes.append(f"Gold column: {', '.join(columns.expected)} (set with --expected).")
    if not (options.group or table.is_json) and "group" in columns.fields:
        notes.append(f"Group column: {columns.fields['group']} (set with --group).")
    if unused := columns.unused(table):
        more = f" and {len(unused) - MOST_NAMED} more" if len(unused) > MOST_NAMED else ""
        notes.append(
            f"Unused columns, not sent unless a prompt names them: "
            f"{', '.join(unused[:MOST_NAMED])}{more}."
        )
    return notes


class Preview(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]
    guessed: dict[str, list[str]]
    """The likely "input" and "expected" columns, each empty where it is unclear."""


def preview(path: str | Path, n: int = 5, **options: Any) -> Preview:
    """A file's first rows, to choose its columns by. The options are those of `ReadOptions`.

    Where the sheet or the header is in doubt, this shows the first choice, and guesses nothing.
    """
    with errors_about(Path(path).name):
        try:
            table = _table(catalog.locate(str(path)), ReadOptions(**options))
        except AmbiguousData as doubt:
            shown = preview(path, n, **options | doubt.choices[0].options)
            return shown._replace(guessed={"input": [], "expected": []})
    chooser = ColumnChooser(table, ReadOptions(**options))
    with suppress(PromptliftError):
        chooser.choose()
    rows = [{column: row.get(column, "") for column in table.columns} for _, row in table.rows[:n]]
    guessed = {"input": chooser.columns.input, "expected": chooser.columns.expected}
    return Preview(table.columns, rows, guessed)
