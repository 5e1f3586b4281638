"""Reads the notes that a flow must act on. A server may ignore their schema, or cut them off."""

import re
from collections.abc import Iterable
from typing import Any

from promptlift.grading import ParsedReply
from promptlift.grading.jsontext import parse_json
from promptlift.grading.values import canonical_text

JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*+"?)(\s*+:)?', re.DOTALL)
BULLET = re.compile(r"^[ \t]*+(?:[-*•]|\d++[.)])[ \t]++(.+)", re.MULTILINE)


def listed(notes: str, most: int) -> list[str]:
    """The first distinct items of a list, in JSON, in bullets or one a line."""
    body = ParsedReply(notes).body
    items = (canonical_text(item).strip() for item in _json_items(body) or _plain_items(body))
    return list(dict.fromkeys(item for item in items if re.search(r"\w", item)))[:most]


def _json_items(body: str) -> list[Any]:
    data = ParsedReply(body).data
    if isinstance(data, dict):
        return next((value for value in data.values() if isinstance(value, list)), [])
    if not body.startswith(("{", "[")):
        return []
    # JSON that was cut off still holds its finished strings.
    strings = (parse_json(text) for text, colon in JSON_STRING.findall(body) if not colon)
    return [text for text in strings if isinstance(text, str)]


def _plain_items(body: str) -> list[str]:
    return [] if body.startswith(("{", "[")) else BULLET.findall(body) or body.splitlines()


def fields(notes: str) -> dict[str, Any]:
    """The JSON object in the notes, or an empty one."""
    data = ParsedReply(notes).data
    return data if isinstance(data, dict) else {}


def affirms(notes: str, key: str) -> bool:
    """Whether the field says true. Without it, the notes' last `true` or `false` decides."""
    said = re.findall(r"\b(?:true|false)\b", canonical_text(fields(notes).get(key, notes)).lower())
    return said[-1:] == ["true"]


def numbered(items: Iterable[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1)) or "(none)"
