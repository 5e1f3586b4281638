"""A grid of text, from a CSV file or a workbook, into a table."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from string import ascii_uppercase

from promptlift.data.header import FIGURE, Line, find_header, width
from promptlift.data.read_options import ReadOptions
from promptlift.data.table import Row, Table, table_of
from promptlift.errors import PromptliftError

HEAD = 50
"""How many lines are looked at to find the delimiter and the sheet."""
LONG_HEAD = 2000
"""How many a header is compared with: enough for a rare class to come again."""
TOTAL = re.compile(r"((grand |sub)?totals?|sum|count|average)\b:?", re.IGNORECASE)


def read_grid(lines: Iterator[Line], options: ReadOptions) -> Table:
    head = list(islice(lines, LONG_HEAD + (options.header_row or 0)))
    if not head:
        return table_of([])
    at, has_header = find_header(head, options)
    line, header = head[at]
    if has_header:
        body = head[at + 1 :]
        notes = [f"Header: line {line}; what is above it is skipped."] if at else []
    else:
        body = head[at:]
        header = _question_columns(body, options) or [""] * mode(len(cells) for _, cells in body)
        notes = [f"No header: line {line} is read as a row (set with --header-row)."]
    names = _column_names(header)
    table = table_of(_rows(header, names, chain(body, lines)))
    for name, cell in zip(names, header, strict=True):
        if not cell.strip() and not any(row[name].strip() for _, row in table.rows):
            table.columns.remove(name)
    if len(table.rows) > 1 and _ends_in_total(table.rows):
        notes.append(f"Totals: line {table.rows.pop()[0]} is skipped.")
    table.notes, table.header_line = notes, line if has_header else None
    return table


def _question_columns(body: list[Line], options: ReadOptions) -> list[str]:
    """The names of MMLU's columns, whose files have no header: question, options, letter."""
    letters = list(ascii_uppercase[: max(0, len(body[0][1]) - 2)])
    fits = len(letters) > 2 and all(cells[-1].strip() in letters for _, cells in body)
    return ["question", *letters, "answer"] if fits and not options.input else []


def _ends_in_total(rows: list[Row]) -> bool:
    (line_before, before), (line, last) = rows[-2:]
    first, *rest = (cell.strip() for cell in last.values() if cell.strip())
    if not TOTAL.match(first) or not all(map(FIGURE.fullmatch, rest)):
        return False
    is_apart = line > line_before + 1 + sum(cell.count("\n") for cell in before.values())
    breaks_a_column = any(
        FIGURE.fullmatch(cell.strip())
        and not any(FIGURE.match(row[name]) for _, row in rows[-9:-1])
        for name, cell in last.items()
    )
    return bool(TOTAL.fullmatch(first)) or is_apart or breaks_a_column


def _column_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {place}"
        names[f"{name} ({place})" if name in names else name] = None
    return list(names)


def _rows(header: list[str], names: list[str], lines: Iterator[Line]) -> Iterator[Row]:
    for number, cells in lines:
        if len(cells) > len(names) and width(cells[len(names) :]):
            raise PromptliftError(
                f"line {number} has {len(cells)} cells but the table has {len(names)} columns. "
                "Put quotes around any cell that holds the delimiter."
            )
        if cells != header:
            yield number, dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
