"""The part of JSON Schema that Claude can be held to."""

import json
from typing import Any

from promptlift.models.schemas import once_per_schema, subschemas

KEPT = ("type", "title", "description", "enum", "const", "$ref", "required")
FORMATS = (
    *("date-time", "time", "date", "duration", "email"),
    *("hostname", "uri", "ipv4", "ipv6", "uuid"),
)
DEFINING = {"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"}


@once_per_schema
def has_open_part(schema: dict[str, Any]) -> bool:
    """Whether the model is to choose some keys or types, which Claude's form would forbid."""
    return any(map(_is_open, subschemas(schema)))


@once_per_schema
def for_claude(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema with each object closed, and any rule that Claude lacks in the description."""
    taken: dict[str, Any] = {}
    described = {}
    for name, value in schema.items():
        match name, value:
            case "properties" | "$defs", _:
                taken[name] = {key: for_claude(child) for key, child in value.items()}
            case "anyOf" | "oneOf" | "allOf", _:
                taken[name.replace("one", "any")] = list(map(for_claude, value))
            case "items", dict():
                taken[name] = for_claude(value)
            case ("additionalProperties" | "$schema", _):
                pass
            case ("minItems", 0 | 1):
                taken[name] = value
            case _ if name in KEPT or (name == "format" and value in FORMATS):
                taken[name] = value
            case _:
                described[name] = value
    if "object" in schema.get("type", ()):
        taken["additionalProperties"] = False
    if described:
        taken["description"] = f"{schema.get('description', '')} {json.dumps(described)}".strip()
    return taken


def _is_open(schema: Any) -> bool:
    if not isinstance(schema, dict) or not schema.keys() & DEFINING:
        return True
    if "object" in schema.get("type", ()):
        return schema.get("additionalProperties", not schema.get("properties")) is not False
    return "array" in schema.get("type", ()) and "items" not in schema
