"""Comparing JSON values."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from promptlift.text import fold, nfc

Item = tuple[str, str]
"""A folded key path, such as `address.city`, and a folded value."""
Ordered = bool | Collection[str]
"""Whether the order of lists counts, or the keys under which it does."""

_CONTAINERS = dict | list
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?", re.ASCII)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_structured(value: Any) -> bool:
    return isinstance(value, _CONTAINERS)


def in_nfc(value: Any) -> Any:
    """The value with each string in it, keys included, in NFC."""
    if isinstance(value, str):
        return nfc(value)
    if isinstance(value, list | tuple):
        return [in_nfc(element) for element in value]
    if isinstance(value, dict):
        return {in_nfc(key): in_nfc(element) for key, element in value.items()}
    return value


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def canonical_text(value: Any) -> str:
    """A string as it is, and any other value as canonical JSON."""
    return value if isinstance(value, str) else canonical(value, ordered=True)


def canonical(value: Any, *, ordered: Ordered) -> str:
    """JSON text that is equal for equal values, whatever the key order or number form."""
    if isinstance(value, dict):
        keys = () if isinstance(ordered, bool) else ordered
        pairs = (
            f"{as_json(str(key))}: {canonical(element, ordered=key in keys or ordered)}"
            for key, element in value.items()
        )
        return "{" + ", ".join(sorted(pairs)) + "}"
    if isinstance(value, list):
        elements = [canonical(element, ordered=ordered) for element in value]
        return "[" + ", ".join(elements if ordered is True else sorted(elements)) + "]"
    return as_json(int(value) if isinstance(value, float) and value.is_integer() else value)


as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def folded(value: Any) -> Any:
    """The value with each string in it, keys included, folded."""
    if isinstance(value, list):
        return [folded(element) for element in value]
    if isinstance(value, dict):
        return {fold(str(key)): folded(element) for key, element in value.items()}
    return fold(value) if isinstance(value, str) else value


def items(value: Any) -> set[Item]:
    """The facts that a JSON value states, as (folded key path, folded value) pairs."""
    return set(_items(value, ""))


def _items(value: Any, path: str) -> Iterator[Item]:
    if isinstance(value, dict):
        for key, element in value.items():
            yield from _items(element, f"{path}.{fold(str(key))}" if path else fold(str(key)))
    else:
        yield from ((path, text) for element in as_list(value) if (text := _one_item(element)))


def _one_item(value: Any) -> str:
    if not isinstance(value, dict | list):
        return "" if value is None else fold(canonical_text(value))
    parts = [f"{path}: {text}" if path else text for path, text in sorted(items(value))]
    return "{" + "; ".join(parts) + "}" if parts else ""


def shaped_like(gold: Any, value: Any) -> Any:
    """The value, respelt as the gold where only form differs: "4.50" for 4.5, {} for [{}]."""
    if isinstance(gold, list):
        return [shaped_like(gold[0], element) for element in as_list(value)] if gold else value
    if isinstance(value, list):
        return shaped_like(gold, value[0]) if len(value) == 1 else value
    if isinstance(gold, dict) and isinstance(value, dict):
        shapes = {fold(str(key)): element for key, element in gold.items()}
        return {key: shaped_like(shapes.get(fold(key)), element) for key, element in value.items()}
    if is_number(gold) and _spells_number(value):
        return json.loads(value)
    return (
        gold if is_number(value) and _spells_number(gold) and json.loads(gold) == value else value
    )


def _spells_number(value: Any) -> bool:
    return isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value) is not None
