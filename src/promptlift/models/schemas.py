"""Answer schemas: which of them a provider can enforce, and whether a reply kept to one."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from typing import Any, NoReturn

STRICT_KEYWORDS = {
    *("type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "items"),
    *("properties", "required", "additionalProperties", "pattern", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
STRICT_ENUM_VALUES = 1000
NOT_IN_STRICT_LITERALS = re.compile(r'["\n]')


def response_format(schema: dict[str, Any]) -> dict[str, Any]:
    """The `response_format` that asks for this schema: strict, where OpenAI's rules allow it."""
    strict = _is_strict(json.dumps(schema))
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": strict},
    }


def digest(schema: dict[str, Any]) -> str:
    return sha256(json.dumps(schema).encode()).hexdigest()[:12]


def breaks(text: str, schema: dict[str, Any]) -> bool:
    """Whether no server that enforced this schema could have written this finished reply."""
    validator = _validator(json.dumps(schema))
    try:
        return validator is not None and not validator.is_valid(json.loads(text))
    except (ValueError, RecursionError):
        return True


def subschemas(schema: Any) -> Iterator[Any]:
    yield schema
    if isinstance(schema, dict):
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        items = [schema["items"]] if "items" in schema else []
        chosen = [child for name in ("anyOf", "oneOf", "allOf") for child in schema.get(name, ())]
        for child in (*named, *items, *chosen):
            yield from subschemas(child)


@lru_cache(maxsize=256)
def _is_strict(written: str) -> bool:
    root, *_ = every = list(subschemas(json.loads(written)))
    if root.get("type") != "object" or not all(map(_allows_strict, every)):
        return False
    return sum(len(each.get("enum", ())) for each in every) <= STRICT_ENUM_VALUES


def _allows_strict(schema: Any) -> bool:
    if not isinstance(schema, dict) or not schema.keys() <= STRICT_KEYWORDS:
        return False
    literals = [*schema.get("enum", ()), schema.get("const"), *schema.get("properties", ())]
    if any(isinstance(each, str) and NOT_IN_STRICT_LITERALS.search(each) for each in literals):
        return False
    types = schema.get("type", ())
    if "object" in types:
        all_required = set(schema.get("required", ())) == set(schema.get("properties", ()))
        return all_required and schema.get("additionalProperties") is False
    if "array" in types:
        return "items" in schema
    return bool(types) or "anyOf" in schema or "$ref" in schema


@lru_cache(maxsize=256)
def _validator(written: str) -> Any:
    import jsonschema_rs

    try:
        schema = json.loads(written)
        return jsonschema_rs.validator_for(schema, retriever=_no_fetch, validate_formats=False)
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def _no_fetch(uri: str) -> NoReturn:
    raise ValueError(uri)
