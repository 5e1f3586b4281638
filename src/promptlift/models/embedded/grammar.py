"""A JSON Schema as a grammar whose only white space is what `json.dumps` writes.

The engine's own schema compiler allows any white space. A small model then spends tokens on
indentation, strays from the form of its demos, or writes blanks until it is cut off.
"""

import json
import re
import sys
from typing import Any, Literal, NamedTuple

PRIMITIVES = r"""
string ::= "\"" rest
rest ::= ("\"" | [^"\\\x00-\x1f] rest | "\\" escape rest) (= [,}\]:])
escape ::= ["\\/bfnrt] | "u" [0-9a-fA-F] [0-9a-fA-F] [0-9a-fA-F] [0-9a-fA-F]
integer ::= "-"? ("0" | [1-9] [0-9]*)
number ::= integer ("." [0-9]+)? ([eE] [+-]? [0-9]+)?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | null | array | object
"""
TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
ANNOTATIONS = {"title", "description", "default", "examples", "$schema", "$defs", "definitions"}
STRUCTURE = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "minItems",
    "maxItems",
}
LONGEST_SCALE = 101
MISREAD = re.compile(r"[\x7f-\xff](?=[0-9a-fA-F])")
"""The engine writes "éc" as \\xe9c and reads that back as one character, but not so "[é]c"."""


class _NotCoveredError(Exception):
    pass


class Constraint(NamedTuple):
    kind: Literal["grammar", "json_schema"]
    text: str


def constraint_for(schema: dict[str, Any]) -> Constraint | None:
    """The compact grammar, or the schema itself if it uses a keyword that is not covered here."""
    grammar = _Grammar(schema)
    try:
        root = grammar.rule(schema)
    except (_NotCoveredError, AttributeError, LookupError, TypeError, ValueError):
        return _as_given(schema)
    rules = [f"{name} ::= {body}" for name, body in grammar.bodies.items()]
    return Constraint("grammar", "\n".join([f"root ::= {root}", *rules]) + PRIMITIVES)


def _as_given(schema: dict[str, Any]) -> Constraint | None:
    """None where the engine would enforce a misspelt key or value."""
    text = json.dumps(schema)
    enforced = json.dumps(json.loads(text, object_hook=_without_prose), ensure_ascii=False)
    return None if MISREAD.search(enforced) else Constraint("json_schema", text)


def _without_prose(part: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in part.items() if not (k in ANNOTATIONS and isinstance(v, str))}


class _Grammar:
    def __init__(self, root: dict[str, Any]) -> None:
        self.bodies: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._root = root

    def rule(self, schema: Any) -> str:
        """The name of a schema's rule. It is known before the body, so schemas may recurse."""
        key = json.dumps(schema)
        if key not in self._names:
            name = self._names[key] = f"rule{len(self._names)}"
            self.bodies[name] = self._body({} if schema is True else schema)
        return self._names[key]

    def _body(self, schema: dict[str, Any]) -> str:
        keywords = set(schema) - ANNOTATIONS
        if not keywords:
            return "value"
        if keywords - {"type"} in ({"enum"}, {"const"}):
            return " | ".join(map(_literal, schema.get("enum") or [schema["const"]]))
        if keywords == {"anyOf"} and schema["anyOf"]:
            return " | ".join(map(self.rule, schema["anyOf"]))
        if keywords == {"$ref"} and schema["$ref"].count("/") == 2:
            _, section, name = schema["$ref"].split("/")
            return self.rule(self._root[section][name])
        if keywords == {"type", "minimum", "maximum"} and schema["type"] == "integer":
            scale = range(schema["minimum"], schema["maximum"] + 1)
            if scale and not scale[LONGEST_SCALE:]:
                return self.rule({"enum": list(scale)})
        if keywords <= STRUCTURE and schema["type"]:
            kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
            return " | ".join(self._typed(kind, schema) for kind in kinds)
        raise _NotCoveredError

    def _typed(self, kind: str, schema: dict[str, Any]) -> str:
        if kind == "array":
            return self._array(schema)
        if kind == "object" and set(schema) & {"properties", "required", "additionalProperties"}:
            return self._object(schema)
        if kind not in TYPES:
            raise _NotCoveredError
        return kind

    def _array(self, schema: dict[str, Any]) -> str:
        item = self.rule(schema.get("items", {}))
        fewest, most = int(schema.get("minItems", 0)), int(schema.get("maxItems", sys.maxsize))
        if not 0 <= fewest <= most or most == 0:
            raise _NotCoveredError
        more = f"{{{max(fewest - 1, 0)},{'' if most == sys.maxsize else most - 1}}}"
        return f'"[" ({item} (", " {item}){more}){"" if fewest else "?"} "]"'

    def _object(self, schema: dict[str, Any]) -> str:
        """The properties in the schema's order, the optional ones free to be left out."""
        properties, required = schema["properties"], schema.get("required", [])
        if not properties and schema.get("additionalProperties") is False:
            return '"{}"'
        if not properties or not set(required) <= set(properties):
            raise _NotCoveredError
        pairs = {
            name: f"{_literal(name, ': ')} {self.rule(value)}" for name, value in properties.items()
        }
        later = [f'(", " {pair}){"" if name in required else "?"}' for name, pair in pairs.items()]
        openings = []
        for position, (name, pair) in enumerate(pairs.items()):
            openings.append(" ".join([pair, *later[position + 1 :]]))
            if name in required:
                break
        return f'"{{" ({" | ".join(openings)}){"" if required else "?"} "}}"'


def _literal(value: Any, suffix: str = "") -> str:
    """Dumped twice: once as JSON, and once as the grammar's quoted text."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return MISREAD.sub(r'" [\g<0>] "', json.dumps(text + suffix, ensure_ascii=False))
