"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from promptlift.data.header import TOP, Line, known_names
from promptlift.data.read_options import ReadOptions
from promptlift.data.sheets import HEAD, read_grid
from promptlift.data.table import MAX_BYTES, Table
from promptlift.errors import PromptliftError

DELIMITER_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _QuotingError(PromptliftError):
    pass


def parse_delimited(text: str, options: ReadOptions, tabs: bool) -> Table:
    delimiters = "\t,;|" if tabs else ",;\t|"
    if hint := DELIMITER_HINT.match(text):
        delimiters, text = hint[1], text[hint.end() - 1 :]
    with _long_cells():
        delimiter = max(delimiters, key=lambda each: _fit(text, each, options))
        is_bare = delimiter == "\t" and _quotes_are_text(text)
        quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
        table = read_grid(_lines(text, delimiter, quoting=quoting), options)
    table.delimiter = delimiter
    if is_bare:
        table.notes.append("Quotes: each is read as a character, so each line is one row.")
    return table


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module's limit on a cell is for the whole process, so it is put back."""
    before = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _quotes_are_text(text: str) -> bool:
    """Most programs write tab-separated text without quoting, so a quote may be a character.

    It is where quoting would fail, or would join lines that are each a whole row.
    """
    if '"' not in text:
        return False
    try:
        joined = [cells for _, cells in _lines(text, "\t") if any("\n" in cell for cell in cells)]
    except _QuotingError:
        return True
    return bool(joined) and all(
        len(cells) > 1 and line.strip().count("\t") == line.count("\t") == len(cells) - 1
        for cells in joined
        for line in filter(None, "\t".join(cells).split("\n"))
    )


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


def _fit(text: str, delimiter: str, options: ReadOptions) -> tuple[int, float]:
    """How well a delimiter explains the head: by known column names, then by even widths."""
    head: list[Line] = []
    quoting = (
        csv.QUOTE_NONE if delimiter == "\t" and not text.startswith('"') else csv.QUOTE_MINIMAL
    )
    with suppress(_QuotingError):
        head.extend(islice(_lines(text, delimiter, quoting=quoting), HEAD))
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
    names = max((known_names(head, at, options) for at in range(len(head[:TOP]))), default=0)
    return names, max(widths.values(), default=0) / (len(head) or 1)
