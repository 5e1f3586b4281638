"""How a reply carries reasoning ahead of its answer, with a schema and without."""

import json
import re
from typing import Any

from promptlift.data.example import as_text
from promptlift.data.schemas import closed_object
from promptlift.grading import ParsedReply
from promptlift.grading.jsontext import MISSING, parse_json
from promptlift.grading.values import canonical_text

ANSWER_MARKER = re.compile(r"^[\W_]*(?:final )?answer[*_]*:[*_]*", re.IGNORECASE | re.MULTILINE)


def format_request(has_schema: bool) -> str:
    if has_schema:
        return 'Reply as JSON: your reasoning under "reasoning", then the answer under "answer".'
    return 'End with a line that starts with "Answer:" and gives only the answer.'


def with_reasoning_field(schema: dict[str, Any]) -> dict[str, Any]:
    # References count from the root, so definitions move up to the new one.
    definitions: dict[str, Any] = {
        key: schema[key] for key in ("$defs", "definitions") if key in schema
    }
    answer = {key: value for key, value in schema.items() if key not in {*definitions, "$schema"}}
    return closed_object({"reasoning": {"type": "string"}, "answer": answer}) | definitions


def with_reasoning(reasoning: str, answer: str, as_json: bool) -> str:
    """A reply in the form that `format_request` asks for."""
    if not as_json:
        return f"{reasoning}\nAnswer: {answer}"
    data = parse_json(answer)
    reply = {"reasoning": reasoning, "answer": answer if data is MISSING else data}
    return json.dumps(reply, ensure_ascii=False)


def reasoning_of(reply: str) -> str:
    """The reasoning alone. A bare answer has none."""
    reading = ParsedReply(reply)
    if isinstance(reading.data, dict) and reading.data.keys() >= {"reasoning", "answer"}:
        return canonical_text(reading.data["reasoning"]).strip()
    markers = list(ANSWER_MARKER.finditer(reading.text))
    if markers:
        return reading.text[: markers[-1].start()].strip()
    return reading.body[: reading.marked[0]].rpartition("\n")[0].strip() if reading.marked else ""


def without_reasoning(reply: str) -> str:
    """The answer alone, as a stage without reasoning would have written it."""
    reading = ParsedReply(reply)
    data = reading.data
    if isinstance(data, dict) and data.keys() >= {"reasoning", "answer"}:
        answer = data["answer"]
        return as_text(answer)
    return ANSWER_MARKER.split(reading.text)[-1].strip()
