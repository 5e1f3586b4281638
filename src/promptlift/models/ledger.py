"""What a run has spent, and the caps that it may not pass."""

import math
from collections.abc import Callable
from threading import Condition

from promptlift.errors import PromptliftError
from promptlift.models.call import CapReachedError, Reply


class Ledger:
    """Counts the calls, tokens, time and cost of all the models of one run.

    A call reserves the most that it can cost before it is sent, so caps hold under concurrency.
    """

    def __init__(self, max_calls: int | None = None, max_cost: float | None = None) -> None:
        for option, cap in (("--max-calls", max_calls), ("--max-cost", max_cost)):
            if cap is not None and not cap >= 0:
                raise PromptliftError(f"{option} must be 0 or more, not {cap}.")
        self.max_calls = max_calls
        self.max_cost = max_cost
        self.calls = 0
        """Every attempt sent, the failed ones too."""
        self.failed = 0
        self.cached = 0
        self.input_tokens = 0
        self.output_tokens = 0
        self.reasoning_tokens = 0
        """Those of the output that went on reasoning."""
        self.cache_read_tokens = 0
        """Those of the input that a provider read from its own cache."""
        self.saved = 0.0
        """Dollars that providers' caches saved, less the extra cost of writing to them."""
        self.seconds = 0.0
        """The sum of the calls' own durations."""
        self._spent = 0.0
        self._prices_known: set[bool] = set()
        self._reserved: list[float] = []
        self._maybe_billed = 0.0
        self._bills = 0
        self._overrun = 0.0
        """The most that a bill has passed its bound, as when a server adds a prompt of its own."""
        self._changed = Condition()

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> float | None:
        """Dollars spent, or None if a price is unknown."""
        return self._spent if self._prices_known == {True} else None

    @property
    def cost_at_most(self) -> float | None:
        """The cost, with what is reserved for calls whose bill has not been seen."""
        return None if self.cost is None else self.most_billed

    def carry_over(self, calls: int, tokens: int, cost: float | None) -> None:
        """Start from what the run had spent when it stopped."""
        self.calls, self.input_tokens, self._spent = calls, tokens, cost or 0.0

    @property
    def most_billed(self) -> float:
        """Dollars that count against the cap: those spent, and calls that may yet be billed."""
        return self._spent + self._maybe_billed + math.fsum(self._reserved)

    def enrol(self, name: str, *, priced: bool) -> None:
        """Add a model that may charge for its calls. A cap on cost needs its price."""
        if self.max_cost is not None and not priced:
            raise PromptliftError(
                f"--max-cost needs the price of {name}, which is not known. Give it in dollars per "
                "million input and output tokens, as in --price 0.15,0.60, or use --max-calls."
            )
        self._prices_known.add(priced)

    def count_cached(self) -> None:
        with self._changed:
            self.cached += 1

    def count_failed(self) -> None:
        with self._changed:
            self.failed += 1

    def count_saving(self, dollars: float) -> None:
        with self._changed:
            self.saved += dollars

    def reserve(self, bound: float, check_stopped: Callable[[], None]) -> None:
        """Count a call that may cost up to `bound`. Follow it with `settle` or `release`."""
        with self._changed:
            while bound and not self._affords(bound):
                if not self._reserved:
                    raise CapReachedError(
                        f"One more call could pass --max-cost {self.max_cost:g} "
                        f"(${self._spent:.4f} is spent). Raise it and run again to resume."
                    )
                self._changed.wait(0.05)
                check_stopped()
            if self.max_calls is not None and self.calls >= self.max_calls:
                raise CapReachedError(
                    f"--max-calls {self.max_calls} is reached. Raise it and run again to resume."
                )
            self.calls += 1
            self._reserved.append(bound)

    def settle(self, bound: float, reply: Reply, cost: float) -> None:
        """Replace a reservation with what its call really used."""
        with self._changed:
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens
            self.reasoning_tokens += reply.reasoning_tokens
            self.cache_read_tokens += reply.cache_read_tokens
            self.seconds += reply.seconds
            self._spent += cost
            if cost:
                self._bills += 1
                self._overrun = max(self._overrun, cost - bound)
            self.release(bound)

    def release(self, bound: float, *, sent: bool = True, maybe_billed: bool = False) -> None:
        """End a reservation. A call that may have been billed unseen keeps its share of the cap."""
        with self._changed:
            self._reserved.remove(bound)
            self.calls -= not sent
            self._maybe_billed += bound * maybe_billed
            self._changed.notify_all()

    def _affords(self, bound: float) -> bool:
        if self.max_cost is None:
            return True
        if sum(map(bool, self._reserved)) > self._bills:
            return False  # A bound may be wrong, so each bill seen allows one more call in flight.
        bounds = [each + self._overrun for each in (*self._reserved, bound) if each]
        return self._spent + self._maybe_billed + math.fsum(bounds) <= self.max_cost
