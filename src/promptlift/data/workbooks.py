"""xlsx: the sheet that holds the rows, with each cell as it is shown."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.header import TOP, Line, known_names, width
from promptlift.data.names import called, column_key
from promptlift.data.read_options import ReadOptions
from promptlift.data.sheets import HEAD, read_grid
from promptlift.data.table import MAX_BYTES, Table, check_size
from promptlift.errors import PromptliftError

MAX_CELLS = 10_000_000
ZERO_PADDED = re.compile(r"0[0 -]*0")

Formats = dict[tuple[int, int], str]
"""The format of each cell that is shown with leading zeros, by its row and column from 1."""


def read_workbook(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_size(unpacked, MAX_BYTES, "bytes unpacked")
            with CalamineWorkbook.from_path(path) as book:
                visible = SheetVisibleEnum.Visible
                names = [each.name for each in book.sheets_metadata if each.visible == visible]
                if options.sheet:
                    names = [_named(options.sheet, book.sheet_names)]
                sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
            sheet = _choose(sheets, options)
            check_size(sheet.height * sheet.width, MAX_CELLS, "cells")
            formats = _padded_cells(archive, sheet.name)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, OSError) as error:
        raise PromptliftError(
            f"it is not a readable workbook ({error}). Save it again as xlsx, with no password."
        ) from None
    table = read_grid(_lines(sheet, formats), options)
    if len(sheets) > 1:
        table.notes.insert(0, f"Sheet: {sheet.name}; the others are skipped (set with --sheet).")
    return table


def _named(wanted: str, names: list[str]) -> str:
    if found := [wanted] if wanted in names else called(names, {column_key(wanted)}):
        return found[0]
    raise PromptliftError(
        f"it has no sheet {wanted!r}. Its sheets are {', '.join(map(repr, names))}."
    )


def _choose(sheets: list[Any], options: ReadOptions) -> Any:
    """The only sheet with a table, or with the names of both an input and a gold in its header."""

    def fit(sheet: Any) -> int:
        head = list(islice(_lines(sheet, {}), HEAD))
        names = max((known_names(head, at, options) for at in range(len(head[:TOP]))), default=0)
        is_table = names or sum(width(cells) > 1 for _, cells in head) > 1
        enough = 2 * max(1, len(options.input + options.expected))
        return bool(head) + bool(is_table) + (names >= enough)

    if not sheets:
        raise PromptliftError("it has no visible sheet. Unhide the one with the rows, and save it.")
    fits = list(map(fit, sheets))
    best = [sheet for sheet, each in zip(sheets, fits, strict=True) if each == max(fits)]
    if len(best) > 1 and max(fits):
        raise AmbiguousData(
            "it is not clear which sheet holds the rows.",
            [
                Choice(f"{each.name!r} ({each.height:,} lines)", {"sheet": each.name})
                for each in best
            ],
        )
    return best[0]


def _padded_cells(archive: zipfile.ZipFile, sheet: str) -> Formats:
    """Calamine gives no number formats, so those such as 00000 are read from the XML."""

    def elements(member: str, path: str) -> list[ElementTree.Element]:
        is_there = member in archive.namelist()
        return ElementTree.fromstring(archive.read(member)).findall(path) if is_there else []

    codes = {
        each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))
        for each in elements("xl/styles.xml", "{*}numFmts/*")
    }
    padded = {
        str(style): code
        for style, each in enumerate(elements("xl/styles.xml", "{*}cellXfs/*"))
        if ZERO_PADDED.fullmatch(code := codes.get(each.get("numFmtId"), ""))
    }
    if not padded:
        return {}
    entry = next(e for e in elements("xl/workbook.xml", "{*}sheets/*") if e.get("name") == sheet)
    links = elements("xl/_rels/workbook.xml.rels", "*")
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    formats = {}
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith("}c") and (code := padded.get(element.get("s", "0"), "")):
                formats[_place(element.get("r", ""))] = code
            element.clear()
    return formats


def _place(reference: str) -> tuple[int, int]:
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :] or 0), column


def _lines(sheet: Any, formats: Formats) -> Iterator[Line]:
    """A sheet's rows as text. A cell that is merged downwards belongs to each of its rows."""
    merged = {top_left: bottom for top_left, (bottom, _) in sheet.merged_cell_ranges or ()}
    spanning: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = list(map(_cell_text, values))
        for at, cell in enumerate(cells if merged or formats else ()):
            column = sheet.start[1] + at
            if (code := formats.get((number, column + 1))) and isinstance(values[at], float | int):
                cell = cells[at] = _padded(cell, code)
            if bottom := merged.get((number - 1, column)):
                spanning[at] = bottom + 1, cell
            elif at in spanning and number <= spanning[at][0]:
                cells[at] = spanning[at][1]
        if any(map(str.strip, cells)):
            yield number, cells


def _padded(number: str, code: str) -> str:
    if not number.isdigit() or len(number) > code.count("0"):
        return number
    digits = iter(number.zfill(code.count("0")))
    return re.sub("0", lambda _: next(digits), code)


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
