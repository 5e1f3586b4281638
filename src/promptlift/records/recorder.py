"""Writes a run's rows into the store while it is measured."""

import json
import threading
from dataclasses import fields
from typing import Any

from promptlift.data import Example
from promptlift.measure.outcome import Outcome
from promptlift.models.call import Message
from promptlift.records.store import ROW_TABLES, Store

BATCH = 1000
EXAMPLE_FIELDS = [field.name for field in fields(Example) if field.init]


class Recorder:
    """Writes a run's outcomes as they come, in batches. Each distinct message is stored once."""

    def __init__(self, store: Store, run_id: str, examples: list[Example]) -> None:
        self.store, self.run_id = store, run_id
        self.numbers: dict[tuple[str, str], int] = {}
        self.messages: list[tuple[Any, ...]] = []
        self.outcomes: list[tuple[Any, ...]] = []
        self.lock = threading.Lock()
        records = ({name: getattr(row, name) for name in EXAMPLE_FIELDS} for row in examples)
        rows = [(run_id, position, json.dumps(record)) for position, record in enumerate(records)]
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
                "trace": outcome.trace,
                "calls": [
                    (
                        c.stage,
                        list(map(self._number, c.request.messages)),
                        c.reply.text,
                        c.reply.finish,
                    )
                    for c in outcome.calls
                ],
            }
            key = (self.run_id, arm, position, repeat)
            answer = json.dumps(outcome.answer)
            self.outcomes.append((*key, outcome.quality, answer, outcome.error, json.dumps(record)))
            if len(self.outcomes) >= BATCH:
                self._write()

    def flush(self) -> None:
        with self.lock:
            self._write()

    def _number(self, message: Message) -> int:
        key = (message["role"], message["content"])
        if key not in self.numbers:
            self.numbers[key] = len(self.numbers)
            self.messages.append((self.run_id, self.numbers[key], json.dumps(key)))
        return self.numbers[key]

    def _write(self) -> None:
        self.store.write(
            ("INSERT INTO messages VALUES (?, ?, ?)", self.messages),
            ("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self.outcomes),
        )
        self.messages, self.outcomes = [], []
