"""A table's rows into examples."""

import ast
import math
import re
from typing import Any

from pydantic_core import from_json

from promptlift.data.columns import Columns
from promptlift.data.example import Example, as_text, to_json
from promptlift.data.objects import plain
from promptlift.data.table import Table
from promptlift.errors import PromptliftError

BRACKETED = re.compile(r"""\s*(\{\s*["'}]|\[\s*(["'\[\]{]|-?\d[\d\s.,e-]*\]\s*$))""")
DECIMAL_COMMA = re.compile(r"-?[\d.\s]*\d,(\d\d?|\d{4,})")
DECIMAL_POINT = re.compile(r"-?[\d,\s]*\d\.(\d\d?|\d{4,})")
EITHER_WAY = re.compile(r"-?\d{1,3}((\.\d{3})+|,\d{3})")


def build_examples(table: Table, columns: Columns) -> list[Example]:
    as_written = table.is_json and columns.expected == ["expected"]
    if not as_written:
        for column in columns.expected:
            _parse_column(table, column)
            _read_decimal_commas(table, column)
    examples = []
    for line, row in table.rows:
        try:
            example = _example(row, columns, table.is_json)
            example.expected = _gold(row, columns.expected, table.is_json)
        except PromptliftError as error:
            raise PromptliftError(f"line {line}: {error}") from None
        example.line = line
        examples.append(example)
    return examples


def _example(row: dict[str, Any], columns: Columns, is_json: bool) -> Example:
    if is_json and not any(name in row for name in columns.input):
        raise PromptliftError(f"the row has no {columns.input[0]!r}. Add it, or remove the row.")
    inputs = {name: _text(row.get(name)) for name in columns.input}
    if len(inputs) == 1:
        text = inputs[columns.input[0]]
    else:
        text = "\n".join(f"{name}: {value}" for name, value in inputs.items() if value.strip())
    inputs.pop("input", None)
    example = Example("", text, variables=inputs, columns=row)
    example.inputs = {name: row.get(name) for name in columns.input}
    for field, column in columns.fields.items():
        value = row.get(column)
        if value is not None and value != "":
            _set_field(example, field, value)
    return example


def _set_field(example: Example, field: str, value: Any) -> None:
    match field:
        case "id":
            example.id = _text(value).strip()
        case "group":
            example.group = _text(value).strip()
        case "split":
            example.split = _text(value).strip().casefold()
        case "tags":
            example.tags = _names(value)
        case "graders":
            example.graders = _names(value)
        case "grader_options":
            example.grader_options = _object(field, value)
        case "response_schema":
            example.response_schema = _object(field, value)
        case "variables":
            example.variables |= {name: _text(v) for name, v in _object(field, value).items()}


def _text(value: Any) -> str:
    return "" if _is_missing(value) else as_text(plain(value))


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = _parse(value) if BRACKETED.match(value) else re.split("[,;]", value)
    names = value if isinstance(value, list) else [value]
    return [name for each in names if (name := _text(each).strip())]


def _object(field: str, value: Any) -> dict[str, Any]:
    parsed = _parse(value) if isinstance(value, str) else value
    if not isinstance(parsed, dict):
        raise PromptliftError(f"{field!r} is not a JSON object. Write it as {{...}}.")
    return plain(parsed)


def _gold(row: dict[str, Any], columns: list[str], is_json: bool) -> Any:
    values = {}
    for name in columns:
        value = row.get(name)
        values[name] = (
            value.strip() or None if isinstance(value, str) and not is_json else plain(value)
        )
    return values if len(values) > 1 else next(iter(values.values()), None)


def _read_decimal_commas(table: Table, column: str) -> None:
    """Where a column of numbers has decimal commas, 1.234 is over a thousand and 1,234 is not."""
    cells = [row[column].strip() for _, row in table.rows if isinstance(row.get(column), str)]
    if not any(map(DECIMAL_COMMA.fullmatch, cells)) or any(map(DECIMAL_POINT.fullmatch, cells)):
        return
    for _, row in table.rows:
        if isinstance(cell := row.get(column), str) and EITHER_WAY.fullmatch(cell.strip()):
            row[column] = cell.replace(".", "").replace(",", ".")


def _parse(cell: str) -> Any:
    """A cell's JSON, or the Python literal that pandas writes for it; None if it is neither."""
    try:
        return from_json(cell)
    except ValueError:
        try:
            return from_json(to_json(ast.literal_eval(cell.strip())))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None


def _parse_column(table: Table, column: str) -> None:
    """Where most cells hold JSON objects or lists, parse them. One broken cell is an error."""
    cells = [(line, row) for line, row in table.rows if _text(row.get(column)).strip()]
    bracketed = [
        (line, row)
        for line, row in cells
        if isinstance(row[column], str) and BRACKETED.match(row[column])
    ]
    if len(bracketed) < len(cells) / 2:
        return
    for line, row in bracketed:
        row[column] = _parse(row[column])
        if row[column] is None:
            raise PromptliftError(
                f"line {line}: the {column!r} cell is broken JSON. Correct its quotes and brackets."
            )
