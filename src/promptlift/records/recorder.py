"""Writes a run's rows into the store while it is measured."""

import json
import threading
from dataclasses import fields
from hashlib import blake2b
from typing import Any

from pydantic_core import to_jsonable_python

from promptlift.data import Example
from promptlift.measure.outcome import Outcome
from promptlift.models.call import Message
from promptlift.programs.attempt import written
from promptlift.records.store import ROW_TABLES, Store

BATCH, BATCH_CHARACTERS = 1000, 2**22
LONG = 1000
"""A longer message is remembered by its digest."""
EXAMPLE_FIELDS = [field.name for field in fields(Example) if field.init]
to_json = json.JSONEncoder(
    default=lambda value: to_jsonable_python(value, fallback=str, bytes_mode="base64")
).encode


def stored(row: Example) -> str:
    """A row in memory may hold any object, which is kept as JSON or else as its text."""
    record = {name: value for name in EXAMPLE_FIELDS if (value := getattr(row, name))}
    return to_json(record | {"id": row.id, "input": row.input, "expected": row.expected})


class Recorder:
    """Writes a run's outcomes as they come, in batches. Each distinct message is stored once."""

    def __init__(self, store: Store, run_id: str, examples: list[Example]) -> None:
        self.store, self.run_id = store, run_id
        self.numbers: dict[object, int] = {}
        self.characters = 0
        self.messages: list[tuple[Any, ...]] = []
        self.outcomes: list[tuple[Any, ...]] = []
        self.lock = threading.Lock()
        rows = ((run_id, position, stored(row)) for position, row in enumerate(examples))
        store.write(
            *((f"DELETE FROM {table} WHERE run = ?", [(run_id,)]) for table in ROW_TABLES),
            ("INSERT INTO examples VALUES (?, ?, ?)", rows),
        )

    def add(self, arm: int, position: int, repeat: int, outcome: Outcome) -> None:
        with self.lock:
            record = {
                "output": outcome.output,
                "reason": outcome.reason,
                "scores": outcome.scores,
                "tokens": outcome.tokens,
                "cost": outcome.cost,
                "seconds": outcome.seconds,
                "trace": outcome.trace,
                "calls": [
                    (
                        c.stage,
                        list(map(self._number, c.request.messages)),
                        written(c.reply),
                        c.reply.finish,
                    )
                    for c in outcome.calls
                ],
            }
            key = (self.run_id, arm, position, repeat)
            answer = json.dumps(outcome.answer)
            self.outcomes.append((*key, outcome.quality, answer, outcome.error, json.dumps(record)))
            if len(self.outcomes) >= BATCH or self.characters >= BATCH_CHARACTERS:
                self._write()

    def flush(self) -> None:
        with self.lock:
            self._write()

    def _number(self, message: Message) -> int:
        is_plain = len(message) == 2 and isinstance(message["content"], str)
        role, text = (
            (message["role"], message["content"]) if is_plain else ("", json.dumps(message))
        )
        key = (
            role,
            blake2b(text.encode(errors="surrogatepass")).digest() if len(text) > LONG else text,
        )
        if key not in self.numbers:
            self.numbers[key] = len(self.numbers)
            record = json.dumps([role, text]) if is_plain else text
            self.messages.append((self.run_id, self.numbers[key], record))
            self.characters += len(record)
        return self.numbers[key]

    def _write(self) -> None:
        self.store.write(
            ("INSERT INTO messages VALUES (?, ?, ?)", self.messages),
            ("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self.outcomes),
        )
        self.messages, self.outcomes, self.characters = [], [], 0
