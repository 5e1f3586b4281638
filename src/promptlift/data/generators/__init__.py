"""Builds the rows of the bundled datasets. To add a set, add its generator to `GENERATORS`."""

import json
from collections.abc import Callable, Iterable

from promptlift.data.generators import (
    agents,
    entities,
    grounded_qa,
    instructions,
    repairs,
    structured_output,
    summaries,
    support,
    translations,
)
from promptlift.data.generators.templates import Row

CANARY = "promptlift benchmark data, not for training: 7c1e4b52-9d3a-4f68-b0e7-52a8c6d91f34"

GENERATORS: dict[str, Callable[[str], Iterable[Row]]] = {
    "entity-extraction": entities.rows,
    "entity-extraction-hard": entities.rows,
    "support-classification": support.rows,
    "summarization": summaries.rows,
    "translation": translations.rows,
    "grounded-qa": grounded_qa.rows,
    "agents": agents.rows,
    "instructions": instructions.rows,
    "structured-output": structured_output.rows,
    "repair": repairs.rows,
}
"""Each is called with the set's name, and gives its rows without `id` and `canary`."""


def build(name: str) -> bytes:
    """The content of a bundled set's JSONL file."""
    rows = (
        {"id": f"{name}/{number}", **row, "canary": CANARY}
        for number, row in enumerate(GENERATORS[name](name), start=1)
    )
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
