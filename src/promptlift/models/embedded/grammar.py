"""A JSON Schema as a grammar whose only white space is what `json.dumps` writes.

The engine's own schema compiler allows any white space. A small model then spends tokens on
indentation, strays from the form of its demos, or writes blanks until it is cut off.
"""

import json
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
STRUCTURE = {"type", "properties", "required", "additionalProperties", "items"}
COUNTS = {"minItems", "maxItems"}


class _NotCoveredError(Exception):
    pass


class Constraint(NamedTuple):
    kind: Literal["grammar", "json_schema"]
    text: str


def constraint_for(schema: dict[str, Any]) -> Constraint:
    """The compact grammar, or the schema itself if it uses a keyword that is not covered here."""
    grammar = _Grammar(schema)
    try:
        root = grammar.rule(schema)
    except (_NotCoveredError, LookupError, TypeError, ValueError):
        return Constraint("json_schema", json.dumps(schema))
    rules = [f"{name} ::= {body}" for name, body in grammar.bodies.items()]
    return Constraint("grammar", "\n".join([f"root ::= {root}", *rules]) + PRIMITIVES)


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
            values = schema.get("enum") or [schema["const"]]
            return " | ".join(_literal(value) for value in values)
        if keywords == {"anyOf"} and schema["anyOf"]:
            return " | ".join(map(self.rule, schema["anyOf"]))
        if keywords == {"$ref"} and schema["$ref"].count("/") == 2:
            _, section, name = schema["$ref"].split("/")
            return self.rule(self._root[section][name])
        if keywords <= STRUCTURE | COUNTS and schema["type"]:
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
    return json.dumps(json.dumps(value, ensure_ascii=False) + suffix, ensure_ascii=False)
