"""Answer schemas: inferring one from the gold, and writing the gold to fit one."""

from collections import Counter
from typing import Any

from promptlift.grading.reading import ANSWER_FIELDS

Schema = dict[str, Any]

MAX_FIELDS = 200
JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}


def closed_object(properties: dict[str, Schema]) -> Schema:
    """An object with all of these properties, in this order, and no other."""
    return {"type": "object", **_fields(properties)}


def infer_schema(values: list[Any]) -> Schema:
    """The narrowest types that all the values meet. It names their keys, never their content."""
    present = set(map(type, values))
    if float in present:
        present.discard(int)
    if present <= {type(None)}:
        present.add(str)
    types = [name for kind, name in JSON_TYPES.items() if kind in present]
    schema: Schema = {"type": types[0] if len(types) == 1 else types}
    if list in present:
        members = [member for value in values if isinstance(value, list) for member in value]
        schema["items"] = infer_schema(members)
    if dict in present:
        objects = [value for value in values if isinstance(value, dict)]
        if keys := _shared_keys(objects):
            fields = {key: infer_schema([each.get(key) for each in objects]) for key in keys}
            schema |= _fields(fields)
    return schema


def _fields(properties: dict[str, Schema]) -> Schema:
    return {"properties": properties, "required": list(properties), "additionalProperties": False}


def _shared_keys(objects: list[dict[str, Any]]) -> list[str]:
    """The keys in the gold's order; none where they are themselves answers, as in a word count."""
    layouts = Counter(map(tuple, objects))
    uses: Counter[str] = Counter()
    for layout in sorted(layouts, key=lambda keys: (-len(keys), -layouts[keys], keys)):
        uses.update(dict.fromkeys(layout, layouts[layout]))
    varied = len(uses) > max(2 * max(map(len, layouts)), 5)
    used_once = sum(count == 1 for count in uses.values())
    if varied and (len(uses) > MAX_FIELDS or used_once > len(uses) / 2):
        return []
    return list(uses)


def answer_property(schema: Schema | None) -> str | None:
    """The field of an object schema that holds a plain answer."""
    fields = schema.get("properties", {}) if schema else {}
    if len(fields) == 1:
        return next(iter(fields))
    return next((name for name in ANSWER_FIELDS if name in fields), None)


def schema_labels(schema: Schema | None) -> list[Any] | None:
    if not schema:
        return None
    name = answer_property(schema)
    answer = schema["properties"][name] if name else schema
    return answer.get("enum") if isinstance(answer, dict) else None


def conform(gold: Any, schema: Schema | None) -> Any:
    """The gold as the schema wants it: in the answer field, or with null for each missing key."""
    if not isinstance(gold, dict) and (name := answer_property(schema)):
        return {name: gold}
    return _padded(gold, schema)


def _padded(value: Any, schema: Any) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_padded(member, schema.get("items")) for member in value]
    if not isinstance(value, dict):
        return value
    fields, required = schema.get("properties", {}), schema.get("required", ())
    keys = [key for key in fields if key in value or key in required]
    return {
        **{key: _padded(value.get(key), fields[key]) for key in keys},
        **{key: member for key, member in value.items() if key not in fields},
    }
