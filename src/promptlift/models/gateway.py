"""The gateway: every call to a model goes through `Model.complete`."""

from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self

from promptlift.errors import PromptliftError
from promptlift.models.bounds import Bounds
from promptlift.models.cache import Cache
from promptlift.models.call import SCHEMAS_OFF, ModelError, NoReplyError, Reply, Request
from promptlift.models.choice import choose_provider
from promptlift.models.endpoint import most_connections
from promptlift.models.failures import (
    AdaptedError,
    AttemptError,
    TimedOutError,
    UnreachableError,
    param_error,
)
from promptlift.models.ledger import Ledger
from promptlift.models.messages import images_of
from promptlift.models.prices import Price
from promptlift.models.private import withhold_words, without_words
from promptlift.models.provider import Provider
from promptlift.models.retries import with_retries
from promptlift.models.schemas import breaks_schema
from promptlift.models.spec import ModelSpec
from promptlift.models.swaps import SwapGuard
from promptlift.models.thoughts import without_thoughts
from promptlift.models.throttle import Throttle

if TYPE_CHECKING:
    from promptlift.models.tracing import Tracer

OWN_FIELDS = ("model", "messages", "tools", "stream", "n")


class Model:
    """A model behind the cache, the caps, retries and the ledger. Making one sends no call."""

    def __init__(
        self,
        spec: ModelSpec,
        ledger: Ledger,
        provider: Provider | None = None,
        cache: Callable[..., Cache] = Cache,
    ) -> None:
        """A `provider` is only borrowed: it stays open for the next run."""
        self._owns_provider = provider is None
        provider = self.provider = provider or choose_provider(spec)
        self.spec = spec
        self.ledger = ledger
        self.name = provider.name
        self.description = provider.description
        self.kind = provider.kind
        self.remote = provider.remote
        self.base_url = provider.base_url
        self.identity = provider.identity
        self.concurrency = spec.concurrency or provider.concurrency
        self.price = provider.price if spec.price is None else Price.parse(spec.price)
        if self.remote or self.price:
            ledger.enrol(self.name, priced=self.price is not None)
        self.last_error: str | None = None
        """The server's latest complaint."""
        self.ignores_schemas = False
        """Whether a finished reply has broken a schema that the server had taken."""
        self._tracer = _tracer(spec, self.name, self.price)
        self._cache = cache(self.identity, on_disk=spec.cache)
        self._swaps = SwapGuard(self.name, self._cache)
        self._bounds = Bounds(provider)
        slots = self.concurrency if self.kind == "embedded" else most_connections()
        self._throttle = Throttle(min(self.concurrency, slots))
        self._pending: dict[bytes, Future[Reply]] = {}
        self._loaded = self._closed = False
        self._lock, self._loading = Lock(), Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> dict[str, Any]:
        """What an export needs to send the same request. Read it after the calls."""
        return self.provider.settings

    @property
    def thinks(self) -> bool:
        """Whether the model is known to reason before it answers, from its listing or a reply."""
        return self._bounds.seen_reasoning or self.provider.traits.thinks

    def complete(self, request: Request) -> Reply:
        """The model's reply, from the cache if it is there. Safe to call from many threads.

        Raises NoReplyError, CapReachedError or ModelError.
        """
        key = self._cache.key(request)
        with self._lock:
            self._throttle.check_stopped()
            twin = self._pending.get(key)
            reply = None if twin else self._stored(key, request)
            if not twin and not reply:
                self._pending[key] = Future()
        if twin:
            reply = self._wait_for(twin)
        reply = self._reuse(request, reply) if reply else self._fetch(key, request)
        return without_words(reply) if self.spec.private else reply

    def cached(self, request: Request) -> bool:
        return self._stored(self._cache.key(request), request, using=False) is not None

    def cost(self, reply: Reply) -> float | None:
        """What a reply cost in dollars when it was sent, or None if the price is unknown."""
        return self.price.of(reply) if self.price else None

    def worst_cost(self, request: Request) -> float:
        """The most that a call can cost, which it reserves. Replies that reason may raise it."""
        if self.price is None:
            return 0.0
        bounds = self._bounds
        return self.price.at_most(bounds.input_tokens(request), bounds.output_tokens(request))

    def require(self, tools: bool = False, images: bool = False) -> None:
        """Raise a ModelError if the model is known not to take what the requests will hold."""
        if tools and not self.provider.traits.takes_tools:
            raise ModelError(f"{self.name} takes no tool definitions. Choose a model that does.")
        if images and not self.provider.traits.takes_images:
            raise ModelError(f"{self.name} takes no images. Choose a model that does.")

    def check(self) -> None:
        """Raise a ModelError for a missing key, before another model's calls are paid for."""
        self.provider.check()

    def cancel(self) -> None:
        """Fail waiting and later calls with NoReplyError. A server's replies are still cached."""
        self._throttle.stop(NoReplyError("The run was stopped. Run it again to resume."))
        if self._owns_provider:
            self.provider.abandon()

    def close(self) -> None:
        self.cancel()
        with self._lock:
            last_out = not self._closed and not self._pending
            self._closed = True
        if last_out:
            self._release()

    def _wait_for(self, twin: Future[Reply]) -> Reply:
        while True:
            try:
                error = twin.exception(timeout=0.05)
            except TimeoutError:
                self._throttle.check_stopped()
                continue
            if error:
                raise copy(error)
            return twin.result()

    def _stored(self, key: bytes, request: Request, *, using: bool = True) -> Reply | None:
        if (reply := self._cache.get(key)) is None:
            return None
        may_lack_schema_wrongly = request.schema is not None and SCHEMAS_OFF in reply.quirks
        if may_lack_schema_wrongly and not self.provider.refuses(request.schema or {}):
            return None
        if not self._swaps.admits(reply, using=using):
            return None
        reply = without_thoughts(reply, request)
        self._bounds.note(request, reply)
        return reply

    def _reuse(self, request: Request, reply: Reply) -> Reply:
        self.ledger.count_cached()
        self._throttle.answered = True
        self.provider.recall(request, reply)
        if reply.broke_schema:
            self.ignores_schemas = True
        return reply

    def _fetch(self, key: bytes, request: Request) -> Reply:
        future = self._pending[key]
        try:
            self._check(request)
            self._load()
            reply = with_retries(lambda: self._answer(key, request), self._throttle)
            future.set_result(reply)
            return reply
        except BaseException as error:
            if isinstance(error, PromptliftError):
                self._throttle.stop(error)
            future.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._pending[key]
                last_out = self._closed and not self._pending
            if last_out:
                self._release()

    def _check(self, request: Request) -> None:
        self.require(bool(request.tools), any(map(images_of, request.messages)))
        if own := [name for name in request.params or () if name in OWN_FIELDS]:
            raise param_error("promptlift", own, "It sets that itself.")

    def _load(self) -> None:
        with self._loading:
            if not self._loaded:
                self.provider.check()
                self.provider.load()
                self._loaded = True

    def _answer(self, key: bytes, request: Request) -> Reply:
        try:
            reply = self._swaps.named(self._attempt(request))
        except AdaptedError:
            if stored := self._stored(key, request):  # It was held back for lacking its schema.
                return self._reuse(request, stored)
            raise
        # A user's own server may be restarted with a larger window, and a rejection is free.
        lasting = reply.finish != "rejected" or self.kind not in ("compatible", "dspy")
        kept = self._cache.put(key, reply, lasting=lasting)
        try:
            self._swaps.check(reply)
        except NoReplyError as error:
            self._throttle.stop(error)
            raise
        if kept.broke_schema:
            self.ignores_schemas = True
        return kept

    def _attempt(self, request: Request) -> Reply:
        bound = self._reserve(request)
        started = perf_counter()
        try:
            reply = self.provider.send(request)
        except BaseException as error:
            if self.spec.private:
                withhold_words(error)
            self._book_failure(request, bound, error)
            if self._tracer and not isinstance(error, UnreachableError):
                self._tracer.record(request, error, perf_counter() - started)
            raise
        storable = reply.text.encode(errors="replace").decode()
        reply = reply._replace(text=storable, seconds=reply.seconds or perf_counter() - started)
        reply = without_thoughts(reply, request)
        if self.kind != "embedded" and breaks_schema(reply, request):
            reply = reply._replace(broke_schema=True)
        self._book(request, bound, reply)
        if self._tracer:
            self._tracer.record(request, reply, reply.seconds)
        return reply

    def _reserve(self, request: Request) -> float:
        if self.ledger.max_cost is None:
            self.ledger.reserve(0.0, self._throttle.check_stopped)
            return 0.0
        while True:
            bound = self.worst_cost(request)
            self.ledger.reserve(bound, self._throttle.check_stopped)
            if self.worst_cost(request) <= bound:
                return bound
            self.ledger.release(bound, sent=False)  # While it waited, a reply raised the bound.

    def _book(self, request: Request, bound: float, reply: Reply) -> None:
        self._bounds.note(request, reply)
        if self.price and (reply.cache_read_tokens or reply.cache_write_tokens):
            self.ledger.count_saving(self.price.saving(reply))
        self.ledger.settle(bound, reply, self.cost(reply) or 0.0)

    def _book_failure(self, request: Request, bound: float, error: BaseException) -> None:
        sent = not isinstance(error, UnreachableError)
        if isinstance(error, AttemptError) and error.billed:
            self._book(request, bound, error.billed)
        else:
            self.ledger.release(bound, sent=sent, maybe_billed=isinstance(error, TimedOutError))
        if isinstance(error, AdaptedError):
            return
        if sent:
            self.ledger.count_failed()
        if isinstance(error, AttemptError | ModelError):
            self.last_error = str(error)

    def _release(self) -> None:
        self._cache.close()
        if self._owns_provider:
            self.provider.close()
        if self._tracer:
            self._tracer.close()


def _tracer(spec: ModelSpec, name: str, price: Price | None) -> "Tracer | None":
    if spec.trace is None:
        return None
    from promptlift.models.tracing import Tracer

    return Tracer(spec.trace, name, price)
