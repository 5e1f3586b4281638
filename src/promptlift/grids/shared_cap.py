"""One cap, shared out among the cells of a grid."""

import math

from promptlift.options import ModelOptions
from promptlift.running.forecast import Usage, together

Caps = tuple[int | None, float | None]


class SharedCap:
    """Each cell holds what it was planned to need, so that no other cell can spend it."""

    def __init__(self, caps: ModelOptions, needs: list[Usage]) -> None:
        self.caps = caps
        self.held = [Usage(round(need.calls), 0, need.cost) for need in needs]
        self.spent = [Usage()] * len(needs)

    def allow(self, cell: int, share: float = 1) -> Caps:
        """Add a share of what no cell holds to this one's, and say what it may still spend."""
        max_calls, max_cost, held = self.caps.max_calls, self.caps.max_cost, together(self.held)
        calls = math.ceil(((max_calls or 0) - held.calls) * share)
        self.held[cell] += Usage(calls, 0, ((max_cost or 0) - held.cost) * share)
        left = self.held[cell] + self.spent[cell] * -1
        return (
            None if max_calls is None else max(0, int(left.calls)),
            None if max_cost is None else max(0.0, left.cost),
        )

    def spend(self, cell: int, spent: Usage) -> None:
        self.spent[cell] += spent

    def close(self, cell: int) -> Usage:
        """Free what a finished cell did not use, and say what it did."""
        self.held[cell] = self.spent[cell]
        return self.spent[cell]
