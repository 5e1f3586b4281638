"""Which columns hold the input and the gold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from promptlift.data.example import as_text
from promptlift.data.table import Table
from promptlift.errors import PromptliftError

# A name on an earlier line wins; two names from one line are ambiguous.
INPUT_NAMES = (
    {"input"},
    {"text", "question", "prompt", "query", "input_text"},
    {"sentence", "message", "review", "utterance", "content", "body", "document", "problem"},
)
EXPECTED_NAMES = (
    {"expected"},
    {"expected_output", "expected_answer", "expected_label", "gold", "ground_truth"},
    {"label", "labels", "answer", "category", "class", "target", "reference"},
    {"output", "response", "completion", "intent", "sentiment"},
)
ROW_FIELDS = {"id", "split", "tags", "graders", "grader_options", "response_schema", "variables"}
JSON_FIELDS = {"group", "exemplars", "canary"}
USUAL_NAMES = set().union(*INPUT_NAMES, *EXPECTED_NAMES, {"id", "split"})


@dataclass
class Columns:
    input: list[str]
    expected: list[str]
    fields: dict[str, str]
    """The column of each other field of a row that the file has: id, group, split and so on."""
    unused: list[str]


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def choose_columns(table: Table, source: Any) -> Columns:
    inputs, expected = guess_columns(table, source.input, source.expected)
    group = _named(table, [source.group]) if source.group else []
    fields = {"group": group[0]} if group else {}
    for column in table.columns:
        if _is_field(table, column) and column not in inputs + expected:
            fields.setdefault(column_key(column), column)
    unused = [name for name in table.columns if name not in {*inputs, *expected, *fields.values()}]
    is_row_format = table.is_json and inputs == ["input"] and not _usual(unused, EXPECTED_NAMES)
    needs_gold = not (source.graders or "graders" in fields or is_row_format or not unused)
    if not inputs or (needs_gold and not expected):
        raise PromptliftError(
            f"it is not clear which column is the {'gold' if inputs else 'input'}. Its columns are "
            f"{_listed(table.columns)}: name them with --input COLUMN and --expected COLUMN."
        )
    if both := [name for name in inputs if name in expected]:
        raise PromptliftError(
            f"{both[0]!r} is both input and gold, which gives the answer away. "
            "Name different columns with --input and --expected."
        )
    return Columns(inputs, expected, fields, unused)


def guess_columns(
    table: Table, inputs: Sequence[str] = (), expected: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """The named columns; else those with the usual names; else the only two. Empty if unclear."""
    inputs, expected = _named(table, inputs), _named(table, expected)
    free = [name for name in table.columns if name not in inputs + expected]
    inputs = inputs or _only(_usual(free, INPUT_NAMES))
    expected = expected or _only(_usual([n for n in free if n not in inputs], EXPECTED_NAMES))
    rest = [name for name in free if name not in inputs + expected and not _is_field(table, name)]
    if not inputs and not expected and len(rest) == 2:
        first, second = rest
        swap = _distinct(table, first) < _distinct(table, second) / 2
        return ([second], [first]) if swap else ([first], [second])
    if len(rest) == 1 and not inputs:
        return rest, expected
    if len(rest) == 1 and not expected and "graders" not in table.columns:
        return inputs, rest
    if inputs and not expected and len(table.columns) == 2 and not table.is_json:
        return inputs, [name for name in table.columns if column_key(name) == "tags"]
    return inputs, expected


def _is_field(table: Table, column: str) -> bool:
    return column_key(column) in ROW_FIELDS or (table.is_json and column in JSON_FIELDS)


def _usual(columns: list[str], ranks: tuple[set[str], ...]) -> list[str]:
    for names in ranks:
        if found := [column for column in columns if column_key(column) in names]:
            return found
    return []


def _only(columns: list[str]) -> list[str]:
    return columns if len(columns) == 1 else []


def _distinct(table: Table, column: str) -> int:
    return len({as_text(row.get(column)) for _, row in table.rows})


def _named(table: Table, names: Sequence[str]) -> list[str]:
    by_key = {column_key(column): column for column in table.columns}
    for name in names:
        if column_key(name) not in by_key:
            raise PromptliftError(
                f"it has no column {name!r}. Its columns are {_listed(table.columns)}."
            )
    return [name if name in table.columns else by_key[column_key(name)] for name in names]


def _listed(columns: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in columns[:30])
