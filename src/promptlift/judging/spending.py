"""What a judge spends, counted apart within a run's ledger."""

from collections.abc import Callable
from typing import Any

from promptlift.models import Ledger, Reply


class SubLedger:
    """Stands in for a run's ledger, which still counts and caps all, and keeps its `own` too."""

    def __init__(self, whole: Ledger) -> None:
        self.whole, self.own = whole, Ledger()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole, name)

    def enrol(self, name: str, *, priced: bool) -> None:
        self.whole.enrol(name, priced=priced)
        self.own.enrol(name, priced=priced)

    def count_cached(self) -> None:
        self.whole.count_cached()
        self.own.count_cached()

    def reserve(self, bound: float, check_stopped: Callable[[], None]) -> None:
        self.whole.reserve(bound, check_stopped)
        self.own.reserve(bound, check_stopped)

    def settle(self, bound: float, reply: Reply, cost: float) -> None:
        self.whole.settle(bound, reply, cost)
        self.own.settle(bound, reply, cost)

    def release(self, bound: float, **how: bool) -> None:
        self.whole.release(bound, **how)
        self.own.release(bound, **how)
