"""Reading JSON strictly, and finding it in prose. Nothing is repaired."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from promptlift.grading.values import in_nfc
from promptlift.text import lazy_pattern

MAX_DEPTH = 100
MISSING: Any = object()
"""Stands for "no JSON", since None is the value of `null`."""

# A bracket opens a value only if JSON, or an attempt at it, follows: not "{name}" or "[0, 1)".
_OPENING = lazy_pattern(
    r"""\{(?=\s*+(?:["'“{}]|/[/*]|\.\.\.|\w++\s*+:))
      | \[(?=\s*+(?:["'“{\[\]]|/[/*]|\.\.\.|(?:-?\d[\d.e+-]*+|true|false|null)\s*+[,\]]))
          (?![-\d., ]{1,40}\))""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = lazy_pattern(
    r"""(?P<open>[{\[]) | (?P<close>[}\]]) | "(?:[^"\\]++|\\.)*+"?
      | (?P<prose>\n(?:```|(?!True|False|None|NaN)[A-ZА-Я]))""",
    re.VERBOSE | re.DOTALL,
)
_REST_OF_OBJECT = lazy_pattern(r'\s*+(?:\}|,\s*+"[^"]{0,200}"\s*+:)')


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= 4000 else float(digits)  # int() refuses longer ones.


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


_DECODER = json.JSONDecoder(parse_int=_integer, parse_constant=_refuse)


def load_json(text: str) -> Any:
    """The value of standard JSON. Anything else raises a ValueError that says why."""
    try:
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") > MAX_DEPTH and _depth(value) > MAX_DEPTH:
            raise RecursionError
    except RecursionError:
        raise ValueError(f"nested more than {MAX_DEPTH} deep") from None
    return in_nfc(value) if "\\u" in text else value


def parse_json(text: str) -> Any:
    """The value of standard JSON, or MISSING."""
    try:
        return load_json(text)
    except ValueError:
        return MISSING


def json_in_prose(text: str) -> Any:
    """The last whole object in the text, else the last whole array, else MISSING."""
    candidates = list(_bracketed(text))
    for bracket in "{[":
        for candidate in reversed(candidates):
            if candidate[0] == bracket and (value := parse_json(candidate)) is not MISSING:
                return value
    return MISSING


def _bracketed(text: str) -> Iterator[str]:
    """The outermost attempts at a value, so that a piece of a broken one is never offered."""
    end = 0
    while opening := _OPENING.search(text, end):
        start, end = opening.start(), _end_of_value(text, opening.start())
        follows_key = text[max(start - 8, 0) : start].rstrip().endswith('":')
        if not (follows_key and _REST_OF_OBJECT.match(text, end)):
            yield text[start:end]


def _end_of_value(text: str, start: int) -> int:
    """Where the bracket at `start` closes, or where prose resumes if it never does."""
    closer, depth = "}" if text[start] == "{" else "]", 0
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup == "prose":
            return token.start()
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth <= 0 and token[0] == closer:
            return token.end()
    return len(text)


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [node for node in level if isinstance(node, dict | list)]:
        depth += 1
        level = [x for node in level for x in (node.values() if isinstance(node, dict) else node)]
    return depth
