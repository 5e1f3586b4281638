"""Writes data as JSON, YAML, CSV or XML, describes those layouts, and breaks their syntax."""

import csv
import io
import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

import yaml

from promptlift.grading.documents import load_document
from promptlift.grading.values import canonical_text

NAMES = {"json": "JSON", "yaml": "block-style YAML", "csv": "CSV", "xml": "XML"}
DAMAGE: dict[str, list[tuple[str, Any]]] = {
    "json": [
        (r",\n", "\n"),
        (r"(?<=[^,{\[])\n(?= *[}\]])", ",\n"),
        (r'"(\w+)":', r"\1:"),
        (r': "([\w ]+)"', r": '\1'"),
        (r"true|false", lambda word: word[0].title()),
        (r"\n[}\]]$", ""),
    ],
    "yaml": [(r"(?m)^  (?=\w)", "\t"), (r"(?m)^(  \w+): ", r"\1 "), (r"(?m)'$", "")],
    "csv": [(r'"([^"\n]*,[^"\n]*)"', r"\1"), (r",(?=\d+,(true|false))", ";"), (r'",', ",")],
    "xml": [(r"&amp;", "&"), (r"</\w+>", ""), (r'id="(\w+)"', r"id=\1"), (r"</(\w+)>", r"<\1>")],
}


def write(data: Any, format: str, name: str) -> str:
    """`name` is what one record is called. CSV and XML take only a list of flat records."""
    if format == "json":
        return json.dumps(data, indent=2, ensure_ascii=False)
    if format == "yaml":
        return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=1000).strip()
    if format == "csv":
        text = io.StringIO()
        cells = ([canonical_text(value) for value in record.values()] for record in data)
        csv.writer(text, lineterminator="\n").writerows([data[0], *cells])
        return text.getvalue().strip()
    return "\n".join([f"<{name}s>", *(_element(record, name) for record in data), f"</{name}s>"])


def _element(record: dict[str, Any], name: str) -> str:
    fields = (
        (key, escape(canonical_text(v), quote=False)) for key, v in record.items() if key != "id"
    )
    children = "".join(f"    <{key}>{text}</{key}>\n" for key, text in fields)
    return f'  <{name} id="{record["id"]}">\n{children}  </{name}>'


def fenced(text: str, format: str) -> str:
    return f"```{format}\n{text}\n```"


def table_layout(record: dict[str, Any], format: str, name: str) -> str:
    """Enough about a table's layout that only one document is right."""
    if format == "csv":
        return f"CSV, with the header {','.join(record)}"
    if format == "xml":
        return (
            f"XML: a <{name}s> root with one <{name}> for each record, id as its attribute, "
            "and each other field as a child element"
        )
    kinds = {bool: "a boolean", int: "a number", str: "a string"}
    typed = ", ".join(f"{key} ({kinds[type(value)]})" for key, value in record.items())
    return f"{NAMES[format]}: a top-level list with one object for each record, holding {typed}"


def damaged(text: str, format: str) -> Iterator[str]:
    """Copies with one slip each, which no longer parse and have lost no data."""
    for pattern, slip in DAMAGE[format]:
        if places := list(re.finditer(pattern, text)):
            place = places[len(places) // 2]
            put = slip(place) if callable(slip) else place.expand(slip)
            broken = text[: place.start()] + put + text[place.end() :]
            try:
                load_document(broken, format)
            except ValueError:
                yield broken
