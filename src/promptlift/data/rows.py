"""A table's rows into examples, with their inputs and gold still as they were given."""

import re
from typing import Any

from promptlift.data import chat
from promptlift.data.cells import holds_json, parse, unpacked
from promptlift.data.columns import Columns
from promptlift.data.example import Example
from promptlift.data.inputs import cell_text
from promptlift.data.objects import plain
from promptlift.data.table import Record, Table, is_blank, leaves, lookup
from promptlift.errors import PromptliftError


def build_examples(table: Table, columns: Columns) -> list[Example]:
    examples = []
    for line, row in table.rows:
        try:
            examples.append(_example(line, row, columns, table.is_json))
        except PromptliftError as error:
            raise PromptliftError(f"line {line}: {error}") from None
    return examples


def _example(line: int, row: Record, columns: Columns, is_json: bool) -> Example:
    inputs = {
        columns.keywords.get(name, name): value
        for name in columns.input
        if (value := lookup(row, name)) is not None or name in row or not columns.keywords
    }
    lacks_inputs = is_json and row.keys().isdisjoint(columns.input)
    if lacks_inputs and all(value is None for value in inputs.values()):
        raise PromptliftError(f"the row has no {columns.input[0]!r}. Add it, or remove the row.")
    golds = {name: _gold(lookup(row, name), is_json) for name in columns.expected}
    gold = golds if len(golds) > 1 else next(iter(golds.values()), None)
    example = Example("", "", gold, line=line, inputs=inputs, columns=row)
    for field, column in columns.fields.items():
        if not is_blank(value := lookup(row, column)):
            _set_field(example, field, value)
    return example


def _gold(cell: Any, is_json: bool) -> Any:
    return cell.strip() or None if isinstance(cell, str) and not is_json else plain(cell)


def _set_field(example: Example, field: str, value: Any) -> None:
    match field:
        case "id":
            example.id = cell_text(value).strip()
        case "group":
            example.group = cell_text(value).strip()
        case "split":
            example.split = cell_text(value).strip().casefold()
        case "tags":
            example.tags = _names(value)
        case "graders":
            example.graders = _names(value)
        case "grader_options":
            example.grader_options = _object(field, value)
        case "response_schema":
            example.response_schema = _object(field, value)
        case "variables":
            _set_variables(example, _object(field, value))
        case "tools":
            if (tools := chat.tool_definitions(value)) is None:
                raise PromptliftError("its tools are not a list of definitions, each with a name.")
            example.tools = tools or None


def _set_variables(example: Example, variables: dict[str, Any]) -> None:
    for name, value in variables.items():
        example.variables[name] = cell_text(value)
        if isinstance(value, dict):
            example.rich_values |= {at: cell_text(leaf) for at, leaf in leaves(value, name).items()}


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = parse(value) if holds_json(value) else re.split("[,;]", value)
    names = listed if isinstance(listed := plain(value), list) else [value]
    return [name for each in names if (name := cell_text(each).strip())]


def _object(field: str, value: Any) -> dict[str, Any]:
    if not isinstance(parsed := plain(unpacked(value)), dict):
        raise PromptliftError(f"{field!r} is not a JSON object. Write it as {{...}}.")
    return parsed
