"""How a reply carries reasoning ahead of its answer, with a schema and without."""

import json
import re
from typing import Any

from promptlift.grading import Reading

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
    return {
        "type": "object",
        "properties": {"reasoning": {"type": "string"}, "answer": answer},
        "required": ["reasoning", "answer"],
        "additionalProperties": False,
        **definitions,
    }


def without_reasoning(reply: str) -> str:
    """The answer alone, as a stage without reasoning would have written it."""
    reading = Reading(reply)
    data = reading.data if reading.has_data else None
    if isinstance(data, dict) and data.keys() >= {"reasoning", "answer"}:
        answer = data["answer"]
        return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    return ANSWER_MARKER.split(reading.text)[-1].strip()
