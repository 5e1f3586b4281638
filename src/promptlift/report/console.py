"""A terminal on which text from users and models stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from io import TextIOWrapper

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from promptlift.grading.phrasing import clip

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: object, style: str = "") -> Text:
    """Text with no markup, and with control characters spelt out."""
    return Text(UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text)), style)


def excerpt(text: object, length: int = 240) -> str:
    return clip(str(text), length)


class Screen:
    def __init__(self, *, stderr: bool = False) -> None:
        # The stream is fixed now, since DSPy's chatter is silenced by swapping the global ones.
        stream = sys.stderr if stderr else sys.stdout
        if isinstance(stream, TextIOWrapper):
            # Windows redirects to a file in a code page that lacks most scripts.
            stream.reconfigure(errors="backslashreplace")
        self.console = Console(file=stream, width=None if stream.isatty() else 200)

    def line(self, text: object = "", style: str = "") -> None:
        self.console.print(plain(text, style), soft_wrap=True)

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for header in headers:
            table.add_column(plain(header), overflow="fold")
        for row in rows:
            table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
        with self.console.capture() as captured:
            self.console.print(table)
        lines = (line.rstrip() for line in captured.get().splitlines())
        print("", *lines, sep="\n", file=self.console.file)
