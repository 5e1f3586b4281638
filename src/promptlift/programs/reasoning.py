"""How a reply carries reasoning ahead of its answer, with a schema and without."""

import json
import re
from typing import Any, Literal

from promptlift.data.example import as_text
from promptlift.data.schemas import closed_object
from promptlift.grading import ParsedReply
from promptlift.grading.jsontext import MISSING, parse_json
from promptlift.grading.values import canonical_text

ANSWER_MARKER = re.compile(r"^[\W_]*(?:final )?answer[*_]*:[*_]*", re.IGNORECASE | re.MULTILINE)
ReasoningKey = Literal["reasoning", "explanation"]
ASKED_FOR = {"reasoning": "your reasoning", "explanation": "a short explanation"}


def format_request(has_schema: bool, key: ReasoningKey = "reasoning") -> str:
    if has_schema:
        return f'Reply as JSON: {ASKED_FOR[key]} under "{key}", then the answer under "answer".'
    return 'End with a line that starts with "Answer:" and gives only the answer.'


def with_reasoning_field(schema: dict[str, Any], key: ReasoningKey) -> dict[str, Any]:
    # References count from the root, so definitions move up to the new one.
    definitions: dict[str, Any] = {
        name: schema[name] for name in ("$defs", "definitions") if name in schema
    }
    answer = {name: part for name, part in schema.items() if name not in {*definitions, "$schema"}}
    return closed_object({key: {"type": "string"}, "answer": answer}) | definitions


def with_reasoning(reasoning: str, answer: str, key: ReasoningKey | None) -> str:
    """A reply in the form that `format_request` asks for: JSON, if there is a key."""
    if not key:
        return f"{reasoning}\nAnswer: {answer}"
    data = parse_json(answer)
    reply = {key: reasoning, "answer": answer if data is MISSING else data}
    return json.dumps(reply, ensure_ascii=False)


def reasoning_of(reply: str) -> str:
    """The reasoning alone. A bare answer has none."""
    reading = ParsedReply(reply)
    if key := _reasoning_key(reading.data):
        return canonical_text(reading.data[key]).strip()
    markers = list(ANSWER_MARKER.finditer(reading.text))
    if markers:
        return reading.text[: markers[-1].start()].strip()
    return reading.body[: reading.marked[0]].rpartition("\n")[0].strip() if reading.marked else ""


def without_reasoning(reply: str) -> str:
    """The answer alone, as a stage without reasoning would have written it."""
    reading = ParsedReply(reply)
    if _reasoning_key(reading.data):
        return as_text(reading.data["answer"])
    return ANSWER_MARKER.split(reading.text)[-1].strip()


def _reasoning_key(data: Any) -> str | None:
    has_answer = isinstance(data, dict) and "answer" in data
    return next((key for key in ASKED_FOR if key in data), None) if has_answer else None
