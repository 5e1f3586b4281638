"""A run's replies as the lines of one table."""

from collections.abc import Iterator
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.records.run import Run
from promptlift.records.store import Store


def reply_lines(store: Store, run: Run) -> Iterator[dict[str, Any]]:
    """One for each arm, row and repeat. Of a private dataset, only the figures are real."""
    if run.status != "complete":
        raise PromptliftError(f"Run {run.run_id} is incomplete. Its rows come when it has ended.")
    rows = store.examples(run.run_id)
    for number, arm in enumerate(run.results):
        for position, row in enumerate(rows):
            for repeat, seen in enumerate(store.outcomes(run.run_id, number, position), 1):
                yield {
                    "id": row.id,
                    "group": row.group,
                    "input": row.input,
                    "expected": row.expected,
                    "tags": row.tags,
                    "arm": arm.name,
                    "repeat": repeat,
                    "quality": seen.quality,
                    "error": seen.error,
                    "reply": seen.calls[-1].reply if seen.calls else seen.output,
                    "answer": seen.output,
                    "reason": seen.reason,
                    "tokens": seen.tokens,
                    "cost": seen.cost,
                    "seconds": seen.seconds,
                }
