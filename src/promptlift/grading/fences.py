"""Finding the fenced blocks of a reply."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from promptlift.text import lazy_pattern

PYTHON_TAGS = ("python", "python3", "py")
_OPENING = lazy_pattern(
    r"""(?P<mark>(?<![^\s:.!])`{3,}+|^~{3,}+)
    (?: [ \t]*+ (?P<tag>[^\W\d][\w+#.-]*+)?
        (?: [: ][\w/-]++\.\w++ | [ ]\w++=["'][^\n`]*+ )?  # a file name or attributes
        [ \t\r]*+ (?P<newline>\n)
      | (?P<inline_tag>json|python3?|py)\b [ \t]*+
      | (?= [^\n`]*+``` | [ ]?[{\[] )  # not a mark that prose only mentions
    )""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_MARK = lazy_pattern(
    r"(?P<line_start>^[ \t]*+)?(?P<mark>`{3,}+|~{3,}+)(?P<line_end>[ \t\r]*+$)?", re.M
)


class Fence(NamedTuple):
    tag: str
    content: str
    start: int
    end: int
    closed: bool


def find_fences(text: str) -> Iterator[Fence]:
    """Each fenced block in order. One that is never closed runs to the end."""
    position = 0
    while opening := _OPENING.search(text, position):
        closing = _closing(text, opening)
        content_end, position = closing.span() if closing else (len(text), len(text))
        content = text[opening.end() : content_end].replace("\r\n", "\n")
        tag = (opening["tag"] or opening["inline_tag"] or "").lower()
        yield Fence(tag, textwrap.dedent(content).strip(), opening.start(), position, bool(closing))


def _closing(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    """The next mark as long as the opening one. Mid-line, it closes only an inline block."""
    for found in _MARK.finditer(text, opening.end()):
        at_edge = found["line_start"] is not None or found["line_end"] is not None
        if found["mark"].startswith(opening["mark"]) and (at_edge or not opening["newline"]):
            return found
    return None
