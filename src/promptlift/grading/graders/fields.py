"""Graders of extracted fields."""

from typing import Any

from promptlift.grading.base import Score, built_in
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import Item, as_json, is_structured, items, shaped_like
from promptlift.phrasing import clip, listings, quote

NO_JSON = Score(0.0, "The reply holds no complete JSON value.")


def _read_items(reply: ParsedReply) -> str | None:
    return as_json(sorted(items(reply.data))) if reply.has_data else None


@built_in(reads=_read_items, expects="data", surely_takes=is_structured)
def field_f1(reply: ParsedReply, expected: Any) -> Score | None:
    """F1 of the reply's (key, value) items against the gold's."""
    if not isinstance(expected, dict | list):
        return None
    if not reply.has_data:
        return NO_JSON
    gold, given = _both_items(expected, reply.data)
    if gold == given:
        return Score(1.0, "Every item is right." if gold else "Rightly lists nothing.")
    return Score(2 * len(gold & given) / (len(gold) + len(given)), differences(gold, given))


@built_in(reads=_read_items, expects="data")
def coverage(reply: ParsedReply, expected: Any) -> Score | None:
    """Share of the gold's items that the reply has. Extras cost nothing."""
    if not isinstance(expected, dict | list):
        return None
    gold, given = _both_items(expected, reply.data)
    if not gold:
        return None
    if not reply.has_data:
        return NO_JSON
    found = gold & given
    return Score(len(found) / len(gold), differences(gold, found) or "No item is missing.")


def _both_items(expected: Any, data: Any) -> tuple[set[Item], set[Item]]:
    gold, given = items(expected), items(data)
    return gold, given if given == gold else items(shaped_like(expected, data))


def differences(gold: set[Item], given: set[Item]) -> str:
    """What is missing and what is extra, each with its key."""
    missing, extra = (list(map(_shown, sorted(side))) for side in (gold - given, given - gold))
    return listings({"Missing": missing, "Extra": extra})


def _shown(item: Item) -> str:
    path, value = item
    return f"{quote(value)} under {clip(path)}" if path else quote(value)
