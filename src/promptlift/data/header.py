"""Finding the header in a grid of text, which may start with titles or have none."""

import re
from collections.abc import Sequence
from itertools import takewhile
from statistics import median, multimode
from typing import Literal

from promptlift.data import names
from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.read_options import ReadOptions
from promptlift.errors import PromptliftError

Line = tuple[int, list[str]]
"""The number of the line on which a record starts, and its cells."""

TOP = 15
"""How many lines may be the header."""
LONG_TEXT = 25
FIGURE = re.compile(r"[-+]?\d[\d.,]*")
NO_HEADER = Choice("no header", {"header_row": 0})


def find_header(head: list[Line], options: ReadOptions) -> tuple[int, bool]:
    """The place in `head` at which the table starts, and whether that line is a header."""
    if options.header_row is not None:
        return _given(head, options.header_row)
    known = [known_names(head, at, options) for at in range(min(TOP, len(head)))]
    wide = _wide_lines(head)
    best = known.index(max(known))
    may_start = best <= wide[0] or _follows_gap(head, best)
    doubtful = ("row", "either") if options.private else ("row",)
    if known[best] > 1 or (known[best] and may_start and _looks(head, best) not in doubtful):
        return best, True
    looks = {at: _looks(head, at) for at in wide if at < TOP}
    above = list(takewhile(lambda at: looks[at] != "row", looks))
    likely = [at for at in above if looks[at] != "unknown"]
    is_numbered = any(map(_is_made_up, options.input + options.expected))
    if not above or (is_numbered and "names" not in map(looks.get, above)):
        return wide[0], False
    if likely and _follows_gap(head, likely[-1]):
        likely = likely[-1:]
    elif not likely and not any(_follows_gap(head, at) for at in above[1:]):
        likely = above[:1]
    elif likely and looks[likely[0]] == "names":
        likely = [at for at in likely if looks[at] == "names"]  # The rest have rare classes.
    # A line of unknown names may be a private row, and column names go into notes and prompts.
    if len(likely) == 1 and looks[likely[0]] != "either" and not options.private:
        return likely[0], True
    lines = [head[at][0] for at in likely or above][:3]
    raise AmbiguousData(
        "it is not clear which line is the header.",
        [*(Choice(f"line {line}", {"header_row": line}) for line in lines), NO_HEADER],
    )


def _given(head: list[Line], number: int) -> tuple[int, bool]:
    lines = [line for line, _ in head]
    if number and number not in lines:
        raise PromptliftError(
            f"no row starts on line {number}. Give --header-row the header's line, or 0 for none."
        )
    return (lines.index(number), True) if number else (0, False)


def _is_made_up(name: str) -> bool:
    return re.fullmatch(r"column_\d+", names.column_key(name)) is not None


def known_names(head: list[Line], at: int, options: ReadOptions) -> int:
    """How many cells of a line are usual names of columns, counting twice those the user gave."""
    cells, below = head[at][1], head[at + 1 :]
    given = [*options.input, *options.expected, *(options.parameters or ())]
    wanted = set(map(names.column_key, given))
    count = 0
    for place, cell in enumerate(cells):
        key = "expected" if names.is_assertion(cell) else names.column_key(cell)
        if key in wanted or key in names.USUAL:
            # A class may be called "question" too, but then it comes again further down.
            is_class = any(row[place : place + 1] == [cell] and row != cells for _, row in below)
            count += 2 if key in wanted else not is_class
    return count if width(cells) > 1 or all(width(row) == 1 for _, row in below) else 0


def width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _wide_lines(head: list[Line]) -> list[int]:
    """The lines that are about as full as the table's rows. Titles and notes are not."""
    ends = [max(at for at, cell in enumerate(cells) if cell.strip()) for _, cells in head]
    usual_end = max(multimode(ends))
    usual_width = median(width(cells) for _, cells in head)
    wide = [
        at
        for at, (_, cells) in enumerate(head)
        if ends[at] >= usual_end
        and width(cells) > usual_width / 2
        and not (cells[0].rstrip().endswith(":") and not cells[ends[at]].rstrip().endswith(":"))
    ]
    return wide or [0]


def _follows_gap(head: list[Line], at: int) -> bool:
    if not at:
        return False
    line, cells = head[at - 1]
    return head[at][0] > line + 1 + sum(cell.count("\n") for cell in cells)


def _looks(head: list[Line], at: int) -> Literal["names", "row", "either", "unknown"]:
    """What a line seems to be, from how its cells compare with those below them."""
    cells, below = head[at][1], [row for _, row in head[at + 1 :]]
    if cells == list(map(str, range(len(cells)))):
        return "names"  # As pandas writes for columns that have none.
    signs = set()
    for place, cell in enumerate(map(str.strip, cells)):
        texts = (row[place].strip() for row in below if len(row) > place and row != cells)
        if cell and (column := list(filter(None, texts))):
            signs.add(_compare(cell, column))
    if "alike" in signs:
        return "row"
    if "as long" in signs:
        return "either" if "unlike" in signs else "row"
    return "names" if "unlike" in signs else "unknown"


def _compare(cell: str, column: list[str]) -> Literal["alike", "as long", "unlike"] | None:
    if cell in column:
        return "alike"
    if sum(bool(FIGURE.fullmatch(text)) for text in column) > 0.8 * len(column):
        return "alike" if FIGURE.fullmatch(cell) else "unlike"
    if len(set(column)) <= len(column) / 2:
        return "unlike"
    if median(map(len, column)) >= LONG_TEXT:
        return "as long" if len(cell) >= max(LONG_TEXT, 0.8 * min(map(len, column))) else "unlike"
    return None
