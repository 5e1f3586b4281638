"""The baseline's instruction. It tells the model all that the grader expects of a reply."""

import re
from collections.abc import Iterator
from typing import Any

from promptlift.data.example import as_label, as_text, to_json
from promptlift.data.schemas import Schema, answer_property
from promptlift.text import spans

RANGE = re.compile(
    r"(?<![\w.])(-?\d{1,2}|[A-Z])\)?(?: ?[-–] ?| to | through | and )\(?(\d{1,2}|[A-Z])\b"
)
ADDITION = r"Reply with only JSON: |Choose (exactly one of|among) these labels: "
LABEL_WORDING = {
    "label": (
        "Classify the input as exactly one of these labels",
        "gives the label",
        "the label alone",
    ),
    "labels": (
        "Give each of these labels that applies to the input",
        "lists them",
        "those labels alone",
    ),
}


def written(expects: str, labels: list[Any] | None, schema: Schema | None) -> str:
    """An instruction for a task that has none, by the sort of answer that its grader expects."""
    field = answer_property(schema)
    if labels and expects in ("label", "labels"):
        ask, verb, alone = LABEL_WORDING[expects]
        form = f'a JSON object that {verb} under "{field}"' if field else alone
        return f"{ask}: {_listed(labels)}. Reply with {form}."
    if schema and expects == "sequence":
        return f"Respond to the input. Reply with only JSON: {in_words(schema)}."
    if schema:
        choice = f" Choose among these labels: {_listed(labels)}." if labels else ""
        return (
            f"Extract the information from the input.{choice} Reply with only JSON: "
            f"{in_words(schema)}. Leave a value empty when the input does not give it."
        )
    return {
        "code": "Write Python code that solves the task. Reply with one fenced code block.",
        "number": "Solve the problem. End your reply with the final number.",
    }.get(expects, "Respond to the input. Reply with the answer alone.")


def completed(
    instruction: str, expects: str, labels: list[Any] | None, schema: Schema | None
) -> str:
    """The instruction, with the keys or the labels added if it does not state them all.

    A schema that is only enforced shapes the reply, but the model never reads it.
    """
    additions = []
    if schema and not all(_states(instruction, names) for names in _names_in(schema)):
        additions.append(f"Reply with only JSON: {in_words(schema)}.")
    if labels and not _states(" ".join([instruction, *additions]), labels):
        how = "exactly one of" if expects == "label" else "among"
        additions.append(f"Choose {how} these labels: {_listed(labels)}.")
    return f"{instruction.rstrip()}\n{' '.join(additions)}" if additions else instruction


def as_given(instruction: str) -> str:
    """The instruction without the line that `completed` added."""
    given, _, last = instruction.rpartition("\n")
    return given if given and re.match(ADDITION, last) else instruction


def in_words(schema: Any, definitions: Schema | None = None, depth: int = 0) -> str:
    """A schema in words. Shown a sketch such as {"people": [...]}, small models copy it empty."""
    schema, definitions = _resolved(schema, definitions, depth)

    def inner(part: Any) -> str:
        return in_words(part, definitions, depth + 1)

    if "enum" in schema:
        return " or ".join(map(to_json, schema["enum"]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(map(inner, choices))
    if "properties" in schema:
        keys = (f"{to_json(key)} ({inner(each)})" for key, each in schema["properties"].items())
        return f"an object with the keys {', '.join(keys)}"
    if "items" in schema:
        item = inner(schema["items"])
        return f"a list of {item}s" if item.isalpha() else f"a list whose items are each {item}"
    types = schema.get("type", "any")
    return types if isinstance(types, str) else " or ".join(types)


def _resolved(schema: Any, definitions: Schema | None, depth: int) -> tuple[Schema, Schema]:
    """The schema that a `$ref` names, as in those of pydantic. Each is followed only once."""
    if not isinstance(schema, dict):
        return {}, {}
    if depth == 0:
        definitions = schema.get("$defs") or schema.get("definitions")
    definitions = dict(definitions or {})
    if isinstance(reference := schema.get("$ref"), str):
        schema = definitions.pop(reference.rpartition("/")[2], {})
    return schema if isinstance(schema, dict) else {}, definitions


def _names_in(
    schema: Any, definitions: Schema | None = None, depth: int = 0
) -> Iterator[list[Any]]:
    """Each object's keys, and each enum's values."""
    schema, definitions = _resolved(schema, definitions, depth)
    fields = schema.get("properties", {})
    yield [*fields, *(value for value in schema.get("enum", ()) if value is not None)]
    choices = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    for part in filter(None, (*fields.values(), *choices, schema.get("items"))):
        yield from _names_in(part, definitions, depth + 1)


def _states(instruction: str, names: list[Any]) -> bool:
    """Whether each name is in the instruction, itself or within a range such as 1 to 5."""
    text, ranged = as_label(instruction), set(_ranges(instruction))

    def is_stated(name: str) -> bool:
        key = as_label(name)
        if len(key) == 1 and key.isalpha() and key.isascii():  # The article is not the option A.
            return key in ranged or bool(re.search(rf"\b{name.strip('()')}\b", instruction))
        return key in ranged or any(spans(key, text))

    return all(is_stated(as_text(name)) for name in names)


def _ranges(text: str) -> Iterator[str]:
    for found in RANGE.finditer(text):
        first, last = found.groups()
        if first.isalpha() and last.isalpha():
            yield from (chr(code).lower() for code in range(ord(first), ord(last) + 1))
        elif not (first.isalpha() or last.isalpha()):
            yield from map(str, range(int(first), int(last) + 1))


def _listed(labels: list[Any]) -> str:
    return ", ".join(map(as_text, labels))
