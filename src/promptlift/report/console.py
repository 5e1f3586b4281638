"""A terminal on which text from users and models stays text."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from functools import cached_property
from io import TextIOWrapper
from typing import TYPE_CHECKING, NamedTuple

from promptlift.phrasing import clip

if TYPE_CHECKING:
    from rich.console import Console

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Styled(NamedTuple):
    """A table's cell that stands out."""

    text: object
    style: str = ""


def plain(text: object) -> str:
    """Text with its control characters spelt out."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def excerpt(text: object, length: int = 240) -> str:
    return clip(str(text), length)


class Screen:
    """Rich is loaded only for a table or a colour."""

    def __init__(self, *, stderr: bool = False) -> None:
        # The stream is fixed now, since DSPy's chatter is silenced by swapping the global ones.
        self._stream = sys.stderr if stderr else sys.stdout
        self.is_terminal = self._stream.isatty()
        has_width = self.is_terminal or "COLUMNS" in os.environ
        self.width = shutil.get_terminal_size().columns if has_width else None
        if isinstance(self._stream, TextIOWrapper):
            # Windows redirects to a file in a code page that lacks most scripts.
            self._stream.reconfigure(errors="backslashreplace")

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(file=self._stream, width=self.width or 200)

    def line(self, text: object = "", style: str = "") -> None:
        if style and self.is_terminal:
            self.console.out(plain(text), style=style, highlight=False)
        else:
            print(plain(text), file=self._stream, flush=True)

    def prose(self, text: str, style: str = "") -> None:
        """A line, broken between words to fit the screen."""
        if not self.width:
            return self.line(text, style)
        indent = " " * (len(text) - len(text.lstrip(" ")) + 2)
        whole_words = textwrap.TextWrapper(
            self.width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        return self.line(whole_words.fill(plain(text)), style)

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        from rich import box
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for header in headers:
            # A run's id is there to be copied, and an interval reads badly on two lines.
            is_whole = header == "Run" or header.endswith("[95%]")
            table.add_column(Text(plain(header)), overflow="fold", no_wrap=is_whole)
        for row in rows:
            cells = (cell if isinstance(cell, Styled) else Styled(cell) for cell in row)
            table.add_row(*(Text(plain(cell.text), cell.style) for cell in cells))
        with self.console.capture() as captured:
            self.console.print(table)
        lines = (line.rstrip() for line in captured.get().splitlines())
        print("", *lines, sep="\n", file=self._stream)
