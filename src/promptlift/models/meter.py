"""One attempt at a call: its cost is reserved, and then it is counted and traced."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

from promptlift.models.bounds import Bounds
from promptlift.models.call import ModelError, Reply, Request
from promptlift.models.failures import AdaptedError, AttemptError, TimedOutError, UnreachableError
from promptlift.models.ledger import Ledger
from promptlift.models.prices import Price
from promptlift.models.private import withhold_words
from promptlift.models.provider import Provider
from promptlift.models.spec import ModelSpec
from promptlift.models.thoughts import without_thoughts

if TYPE_CHECKING:
    from promptlift.models.tracing import Tracer


class Meter:
    def __init__(self, provider: Provider, spec: ModelSpec, ledger: Ledger) -> None:
        self.price = provider.price if spec.price is None else Price.parse(spec.price)
        self.bounds = Bounds(provider)
        self.last_error: str | None = None
        self._provider, self._ledger, self._is_private = provider, ledger, spec.private
        if provider.remote or self.price:
            ledger.enrol(provider.name, priced=self.price is not None)
        self._tracer = _tracer(spec, provider.name, self.price)

    def worst_cost(self, request: Request) -> float:
        if self.price is None:
            return 0.0
        bounds = self.bounds
        return self.price.at_most(bounds.input_tokens(request), bounds.output_tokens(request))

    def attempt(self, request: Request, check_stopped: Callable[[], None]) -> Reply:
        bound = self._reserve(request, check_stopped)
        started = perf_counter()
        try:
            reply = self._provider.send(request)
        except BaseException as error:
            if self._is_private:
                withhold_words(error)
            self._count_failure(request, bound, error)
            if self._tracer and not isinstance(error, UnreachableError):
                self._tracer.record(request, error, perf_counter() - started)
            raise
        storable = reply.text.encode(errors="replace").decode()
        reply = reply._replace(text=storable, seconds=reply.seconds or perf_counter() - started)
        reply = without_thoughts(reply, request)
        self._count(request, bound, reply)
        if self._tracer:
            self._tracer.record(request, reply, reply.seconds)
        return reply

    def close(self) -> None:
        if self._tracer:
            self._tracer.close()

    def _reserve(self, request: Request, check_stopped: Callable[[], None]) -> float:
        is_capped = self._ledger.max_cost is not None
        while True:
            bound = self.worst_cost(request) if is_capped else 0.0
            self._ledger.reserve(bound, check_stopped)
            if not is_capped or self.worst_cost(request) <= bound:
                return bound
            self._ledger.release(bound, sent=False)  # While it waited, a reply raised the bound.

    def _count(self, request: Request, bound: float, reply: Reply) -> None:
        self.bounds.note(request, reply)
        if self.price and (reply.cache_read_tokens or reply.cache_write_tokens):
            self._ledger.count_saving(self.price.saving(reply))
        self._ledger.settle(bound, reply, self.price.of(reply) if self.price else 0.0)

    def _count_failure(self, request: Request, bound: float, error: BaseException) -> None:
        sent = not isinstance(error, UnreachableError)
        if isinstance(error, AttemptError) and error.billed:
            self._count(request, bound, error.billed)
        else:
            self._ledger.release(bound, sent=sent, maybe_billed=isinstance(error, TimedOutError))
        if isinstance(error, AdaptedError):
            return
        if sent:
            self._ledger.count_failed()
        if isinstance(error, AttemptError | ModelError):
            self.last_error = str(error)


def _tracer(spec: ModelSpec, name: str, price: Price | None) -> "Tracer | None":
    if spec.trace is None:
        return None
    from promptlift.models.tracing import Tracer

    return Tracer(spec.trace, name, price)
