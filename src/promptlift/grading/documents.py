"""Reading JSON, YAML, CSV and XML as plain data. Nothing is repaired, expanded or fetched."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any
from xml.etree import ElementTree

from promptlift.grading.jsontext import MAX_DEPTH, load_json
from promptlift.grouping import grouped
from promptlift.phrasing import quote

MAX_CHARS = 1_000_000
TOO_DEEP = f"nested more than {MAX_DEPTH} deep"


def load_document(text: str, format: str) -> Any:
    """The document's data. Anything that is not such a document raises a ValueError."""
    if len(text) > MAX_CHARS:
        raise ValueError(f"longer than {MAX_CHARS:,} characters")
    try:
        return FORMATS[format](text)
    except (csv.Error, ElementTree.ParseError) as error:
        raise ValueError(str(error)) from None


def mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """With a repeated key, a reply could give both a right value and a wrong one."""
    pairs = list(pairs)
    if repeated := [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]:
        raise ValueError(f"the key {quote(repeated[0])} is repeated")
    return dict(pairs)


def _json(text: str) -> Any:
    data = load_json(text)
    json.loads(text, object_pairs_hook=mapping, parse_int=str)
    return data


def _yaml(text: str) -> Any:
    from promptlift.grading.yaml_documents import load_yaml

    return load_yaml(text)


def _csv(text: str) -> list[dict[str, str]]:
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True)
    header, *rows = [[cell.strip() for cell in row] for row in reader if row] or [[]]
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise ValueError(f"row {number} has {len(row)} cells, and the header {len(header)}")
    return [mapping(zip(header, row, strict=True)) for row in rows]


def _xml(text: str) -> dict[str, Any]:
    if "<!DOCTYPE" in text:
        raise ValueError("a DOCTYPE, which could declare entities, is not allowed")
    root = ElementTree.fromstring(text)
    return {root.tag: _element(root, 1)}


def _element(element: ElementTree.Element, depth: int) -> Any:
    """Its text if it has no more; else `@attributes`, `#text`, and its children by tag."""
    if depth > MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    text = "".join(part or "" for part in (element.text, *(c.tail for c in element))).strip()
    children = grouped((child.tag, _element(child, depth + 1)) for child in element)
    data: dict[str, Any] = {f"@{name}": value for name, value in element.attrib.items()}
    data |= {tag: each if len(each) > 1 else each[0] for tag, each in children.items()}
    return data | ({"#text": text} if text else {}) if data else text


FORMATS: dict[str, Callable[[str], Any]] = {"json": _json, "yaml": _yaml, "csv": _csv, "xml": _xml}
