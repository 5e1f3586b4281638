"""A ledger that outlives its process."""

import time
from typing import Any

from promptlift.models import Ledger
from promptlift.records.store import Store


class RecordedLedger(Ledger):
    """Notes each call in the run's record before it is sent, so a killed process forgets none."""

    store: Store | None = None
    run_id = ""
    earlier_seconds = 0.0

    def open(self, store: Store, run_id: str) -> None:
        self.store, self.run_id, self.opened = store, run_id, time.monotonic()

    def reserve(self, *arguments: Any, **options: Any) -> None:
        super().reserve(*arguments, **options)
        self.record()

    def record(self) -> None:
        with self._changed:
            if self.store:
                seconds = self.earlier_seconds + time.monotonic() - self.opened
                spent = {"calls": self.calls, "tokens": self.tokens, "cost": self.cost_at_most}
                self.store.amend(self.run_id, seconds=seconds, **spent)

    def close(self) -> None:
        with self._changed:
            self.record()
            self.store = None
