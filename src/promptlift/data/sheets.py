"""CSV, TSV and xlsx: grids of text, with a header somewhere near the top."""

import csv
import datetime
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from promptlift.data.columns import USUAL_NAMES, column_key
from promptlift.data.table import MAX_BYTES, Row, Table, check_size, collect
from promptlift.errors import PromptliftError

Line = tuple[int, list[str]]

MAX_CELLS = 10_000_000
HEAD = 50
"""How many lines are looked at to find the delimiter and the header."""
DELIMITER_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
FIGURE = re.compile(r"[-+]?\d[\d.,]*")
LINE = re.compile(r"[^\n]*\n|[^\n]+")


def parse_delimited(text: str, wanted: Sequence[str], tabs: bool) -> Table:
    csv.field_size_limit(MAX_BYTES)
    delimiters = "\t,;|" if tabs else ",;\t|"
    if hint := DELIMITER_HINT.match(text):
        delimiters, text = hint[1], text[hint.end() - 1 :]
    delimiter = max(delimiters, key=lambda each: _fit(text, each, wanted))
    try:
        return _table(_lines(text, delimiter), wanted)
    except _QuotingError:
        if delimiter != "\t":
            raise
        # Most programs write tab-separated text without quoting, so a quote is just a character.
        return _table(_lines(text, delimiter, quoting=csv.QUOTE_NONE), wanted)


class _QuotingError(PromptliftError):
    pass


def _lines(text: str, delimiter: str, **dialect: Any) -> Iterator[Line]:
    """Each record that is not blank, with the line on which it starts."""
    # People who type a space after each delimiter do so in the header too.
    padded = delimiter != "\t" and f"{delimiter} " in text[:1000].lstrip().partition("\n")[0]
    lines = (match[0] for match in LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=padded, **dialect)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise _QuotingError(
            f"line {start} has a quote that does not close its cell. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None


def _fit(text: str, delimiter: str, wanted: Sequence[str]) -> tuple[int, float]:
    """How well a delimiter explains the head: by known column names, then by even widths."""
    head: list[Line] = []
    with suppress(_QuotingError):
        head.extend(islice(_lines(text, delimiter), HEAD))
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
    names = max((_known_names(cells, wanted) for _, cells in head[:10]), default=0)
    return names, max(widths.values(), default=0) / (len(head) or 1)


def _known_names(cells: list[str], wanted: Sequence[str]) -> int:
    keys = set(map(column_key, cells))
    return len(keys & (USUAL_NAMES | set(map(column_key, wanted))))


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_header(head: list[Line], wanted: Sequence[str]) -> int:
    """Skip titles and notes: lines narrower than the table, or above a line of known names."""
    # A header may have gaps, such as above a column of row numbers, so go by where lines end.
    ends = [max(at for at, cell in enumerate(cells) if cell.strip()) for _, cells in head]
    usual = max(ends, key=lambda end: (ends.count(end), end))
    first_wide = next(at for at, end in enumerate(ends) if end >= usual)
    names = [_known_names(cells, wanted) if _width(cells) > 1 else 0 for _, cells in head[:10]]
    best = names.index(max(names))
    return best if names[best] >= (1 if best <= first_wide else 2) else first_wide


def _is_data(header: list[str], below: list[Line], wanted: Sequence[str]) -> bool:
    """Whether the supposed header is really the first row: its last cell looks like the rest."""
    if _known_names(header, wanted):
        return False
    last = len(header) - 1
    values = [cells[last] for _, cells in below if len(cells) > last and cells != header]
    numeric = FIGURE.fullmatch(header[last].strip())
    return bool(header[last].strip() and (numeric or header[last] in values))


def _table(lines: Iterator[Line], wanted: Sequence[str]) -> Table:
    head = list(islice(lines, HEAD))
    if not head:
        return collect([])
    at = _find_header(head, wanted)
    header, body = head[at][1], head[at + 1 :]
    notes = [f"Header: line {head[at][0]}; what is above it is skipped."] if at else []
    if _is_data(header, body, wanted):
        header, body = [""] * len(header), head[at:]
        notes = [f"No header: line {head[at][0]} is read as a row."]
    names = _column_names(header)
    table = collect(_rows(header, names, chain(body, lines)))
    filled = set(table.columns)
    table.columns = [
        n for n, cell in zip(names, header, strict=True) if cell.strip() or n in filled
    ]
    if len(table.rows) > 1 and _is_total(table.rows[-1][1]):
        notes.append(f"Totals: line {table.rows.pop()[0]} is skipped.")
    table.notes = notes
    return table


def _is_total(row: dict[str, str]) -> bool:
    first, *rest = map(str.strip, row.values())
    return bool(TOTAL.fullmatch(first)) and all(map(FIGURE.fullmatch, rest))


def _column_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {place}"
        names[f"{name} ({place})" if name in names else name] = None
    return list(names)


def _rows(header: list[str], names: list[str], lines: Iterator[Line]) -> Iterator[Row]:
    for number, cells in lines:
        if len(cells) > len(names) and _width(cells[len(names) :]):
            raise PromptliftError(
                f"line {number} has {len(cells)} cells but the header has {len(names)}. "
                "Put quotes around any cell that holds the delimiter."
            )
        if cells != header:
            yield number, {n: cell for n, cell in zip(names, cells, strict=False) if cell.strip()}


def read_workbook(path: Path, wanted: Sequence[str]) -> Table:
    """The visible sheet that has the most known column names; of equals, the first table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, MAX_BYTES, "bytes unpacked")
        with CalamineWorkbook.from_path(path) as book:
            sheets = [
                book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise PromptliftError(
            f"it is not a readable workbook ({error}). Save it again as xlsx, with no password."
        ) from None

    def fit(sheet: Any) -> tuple[int, bool]:
        head = [cells for _, cells in islice(_sheet_lines(sheet), 10)]
        names = max((_known_names(cells, wanted) for cells in head), default=0)
        return min(names, 2), sum(_width(cells) > 1 for cells in head) > 1

    if not sheets:
        raise PromptliftError("it has no visible sheet. Unhide the one with the rows, and save it.")
    sheet = max(sheets, key=fit)
    check_size(sheet.height * sheet.width, MAX_CELLS, "cells")
    table = _table(_sheet_lines(sheet), wanted)
    if len(sheets) > 1:
        table.notes.insert(0, f"Sheet: {sheet.name}; the others are skipped.")
    return table


def _sheet_lines(sheet: Any) -> Iterator[Line]:
    """A sheet's rows as text. A cell that is merged downwards belongs to each of its rows."""
    merged = {top_left: bottom for top_left, (bottom, _) in sheet.merged_cell_ranges or ()}
    spanning: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = list(map(_cell_text, values))
        for at, cell in enumerate(cells if merged else ()):
            if bottom := merged.get((number - 1, sheet.start[1] + at)):
                spanning[at] = bottom + 1, cell
            elif at in spanning and number <= spanning[at][0]:
                cells[at] = spanning[at][1]
        if any(map(str.strip, cells)):
            yield number, cells


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as a spreadsheet shows, and 7.0 as 7.
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
