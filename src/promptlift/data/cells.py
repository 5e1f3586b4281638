"""JSON and numbers as they are written in a cell of a table."""

import ast
from typing import Any

from pydantic_core import from_json

from promptlift.data.example import to_json
from promptlift.text import lazy_pattern

THOUSANDS = lazy_pattern(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
BRACKETED = lazy_pattern(r"""\s*(\{\s*["'}]|\[\s*(["'\[\]{]|-?\d[\d\s.,e-]*\]\s*$))""")


def holds_json(cell: Any) -> bool:
    return isinstance(cell, str) and BRACKETED.match(cell) is not None


def parse(cell: str) -> Any:
    """A cell's JSON, or the Python literal that pandas writes for it; None if it is neither."""
    try:
        return from_json(cell)
    except ValueError:
        try:
            return from_json(to_json(ast.literal_eval(cell.strip())))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None


def unpacked(cell: Any) -> Any:
    """The list or object that a cell spells out, or else the cell as it is."""
    return parsed if holds_json(cell) and (parsed := parse(cell)) is not None else cell
