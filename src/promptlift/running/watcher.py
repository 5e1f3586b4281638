"""What a run tells while it is under way."""

from promptlift.data import Example
from promptlift.measure.outcome import Outcome


class Watcher:
    """Hears how a run is going. All but `begin` are called from many threads."""

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...

    def scored(self, arm: str, row: Example, outcome: Outcome) -> None: ...

    def note(self, line: str) -> None: ...
