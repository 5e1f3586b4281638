"""What a run tells while it is under way."""

import time
from threading import Lock

from promptlift.data import Example
from promptlift.measure.outcome import Outcome

REPLAY_SECONDS = 2
"""What a phase does in its first seconds comes from the cache, or says little about the rest."""


class Watcher:
    """Hears how a run is going. All but `begin` are called from many threads."""

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...

    def scored(self, arm: str, row: Example, outcome: Outcome) -> None: ...

    def note(self, line: str) -> None: ...


class Pace(Watcher):
    """Counts the steps of the present phase, and estimates the time that it has left."""

    def __init__(self, phase: str = "") -> None:
        self._lock = Lock()
        self.begin(phase, 0)

    def begin(self, phase: str, total: int) -> None:
        self.phase, self.total, self.done, self._replayed = phase, total, 0, 0
        self._began = self._timed_from = time.monotonic()

    def advance(self) -> None:
        with self._lock:
            self.done += 1
            if (now := time.monotonic()) - self._began < REPLAY_SECONDS:
                self._replayed, self._timed_from = self.done, now

    @property
    def seconds_left(self) -> float | None:
        if not (timed := self.done - self._replayed):
            return None
        return (time.monotonic() - self._timed_from) / timed * (self.total - self.done)
