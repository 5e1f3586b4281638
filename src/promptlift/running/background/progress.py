"""A job in the queue, and how far it has got."""

import time
from collections import deque
from concurrent.futures import Future
from threading import Timer
from typing import NamedTuple

from promptlift.data import Example
from promptlift.measure.outcome import Outcome
from promptlift.optimizers import SearchLog
from promptlift.running.background.in_flight import InFlight
from promptlift.running.background.ledger import RecordedLedger
from promptlift.running.experiment import Experiment
from promptlift.running.watcher import Pace

LATEST_REPLIES = 8


class ScoredReply(NamedTuple):
    arm: str
    row: Example
    quality: float
    error: str | None
    reply: str


class Progress(Pace):
    future: Future[None]

    def __init__(self, experiment: Experiment, ledger: RecordedLedger, in_flight: InFlight) -> None:
        self.experiment, self.ledger, self.in_flight = experiment, ledger, in_flight
        self.notes: list[str] = []
        self._latest: deque[ScoredReply] = deque(maxlen=LATEST_REPLIES)
        self._gives_up_at: float | None = None
        super().__init__("Waiting for its turn")

    def note(self, line: str) -> None:
        self.notes.append(line)

    def scored(self, arm: str, row: Example, outcome: Outcome) -> None:
        if not self.experiment.dataset.private:
            reply = outcome.output or "".join(call.reply.text for call in outcome.calls[-1:])
            self._latest.appendleft(ScoredReply(arm, row, outcome.quality, outcome.error, reply))

    def stop(self, patience: float) -> None:
        """Send no more calls, and wait so many seconds for the replies that are on their way."""
        self._gives_up_at = min(self._gives_up_at or float("inf"), time.monotonic() + patience)
        self.experiment.cancel()
        self.future.cancel()
        timer = Timer(patience, self.in_flight.give_up)
        timer.daemon = True
        timer.start()
        self.future.add_done_callback(lambda _: timer.cancel())

    @property
    def is_stopping(self) -> bool:
        return self._gives_up_at is not None

    @property
    def patience_left(self) -> float:
        return max(0.0, (self._gives_up_at or 0) - time.monotonic())

    @property
    def state(self) -> str:
        return "stopping" if self.is_stopping else "running" if self.future.running() else "queued"

    @property
    def latest(self) -> list[ScoredReply]:
        """The newest first. A private dataset has none."""
        return list(self._latest.copy())

    @property
    def searches(self) -> dict[str, SearchLog]:
        """Those that have begun, by their arm's name."""
        return {arm.name: arm.log for arm in self.experiment.arms if arm.optimizer and arm.log}
