"""Answer schemas: which of them a provider can enforce, and whether a reply kept to one."""

import json
import re
from collections.abc import Callable, Iterator
from functools import wraps
from hashlib import sha256
from typing import Any, TypeVar

from promptlift.errors import PromptliftError
from promptlift.grading.compiled import validator
from promptlift.grading.values import in_nfc
from promptlift.models.call import Reply, Request

T = TypeVar("T")
MOST_REMEMBERED = 256
STRICT_KEYWORDS = {
    *("type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "items"),
    *("properties", "required", "additionalProperties", "pattern", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
STRICT_ENUM_VALUES = 1000
NOT_IN_STRICT_LITERALS = re.compile(r'["\n]')


def once_per_schema(function: Callable[[dict[str, Any]], T]) -> Callable[[dict[str, Any]], T]:
    """Remembers a function's results, as most of a run's calls have the same schema."""
    results: dict[str, T] = {}

    @wraps(function)
    def remembering(schema: dict[str, Any]) -> T:
        try:
            return results[key := repr(schema)]
        except KeyError:
            if len(results) > MOST_REMEMBERED:
                results.clear()
            return results.setdefault(key, function(schema))

    return remembering


def response_format(schema: dict[str, Any]) -> dict[str, Any]:
    """The `response_format` that asks for this schema: strict, where OpenAI's rules allow it."""
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": _is_strict(schema)},
    }


@once_per_schema
def digest(schema: dict[str, Any]) -> str:
    return sha256(json.dumps(schema).encode()).hexdigest()[:12]


def breaks_schema(reply: Reply, request: Request) -> bool:
    """Whether no server that enforced the request's schema could have written this reply."""
    if not request.schema or reply.finish != "stop" or reply.unconstrained or reply.tool_calls:
        return False
    compiled = _validator(request.schema)
    try:
        return compiled is not None and not compiled.is_valid(in_nfc(json.loads(reply.text)))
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


@once_per_schema
def _is_strict(schema: dict[str, Any]) -> bool:
    every = list(subschemas(schema))
    if schema.get("type") != "object" or not all(map(_allows_strict, every)):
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


@once_per_schema
def _validator(schema: dict[str, Any]) -> Any:
    try:
        return validator(schema)
    except PromptliftError:
        return None
