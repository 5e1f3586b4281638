"""The gateway: every call to a model goes through `Model.complete`."""

import json
import re
from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self

from promptlift.errors import PromptliftError
from promptlift.models.cache import Cache
from promptlift.models.call import ModelError, NoReplyError, Reply, Request
from promptlift.models.choice import choose_provider
from promptlift.models.failures import AdaptedError, TimedOutError, UnreachableError, param_error
from promptlift.models.ledger import Ledger
from promptlift.models.messages import images_of, without_images
from promptlift.models.prices import Price
from promptlift.models.provider import Provider
from promptlift.models.retries import with_retries
from promptlift.models.spec import ModelSpec
from promptlift.models.throttle import Throttle

if TYPE_CHECKING:
    from promptlift.models.tracing import Tracer

OWN_FIELDS = ("model", "messages", "tools", "stream", "n")
UNLIMITED_TOKENS = 1024
THINKING = re.compile(r"\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)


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
        provider = self._provider = provider or choose_provider(spec)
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
        self._tracer = _tracer(spec, self.name, self.price)
        self._cache = cache(self.identity, on_disk=spec.cache)
        self._throttle = Throttle(self.concurrency)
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
        return self._provider.settings

    @property
    def thinks(self) -> bool:
        """Whether the model is known to reason before it answers."""
        return self._provider.traits.thinks

    def complete(self, request: Request) -> Reply:
        """The model's reply, from the cache if it is there. Safe to call from many threads.

        Raises NoReplyError, CapReachedError or ModelError.
        """
        key = self._cache.key(request)
        with self._lock:
            self._throttle.check_stopped()
            twin = self._pending.get(key)
            reply = None if twin else self._cache.get(key)
            if not twin and not reply:
                self._pending[key] = Future()
        if twin:
            reply = self._wait_for(twin)
        return self._reuse(reply) if reply else self._fetch(key, request)

    def cached(self, request: Request) -> bool:
        return self._cache.get(self._cache.key(request)) is not None

    def cost(self, reply: Reply) -> float | None:
        """What a reply cost in dollars when it was sent, or None if the price is unknown."""
        return self.price and self.price.of(reply)

    def worst_cost(self, request: Request) -> float:
        """The most that a call can cost, which it reserves: a token is at least one byte."""
        if self.price is None:
            return 0.0
        sent = [without_images(request.messages), request.schema, *(request.tools or ())]
        size = len(json.dumps(sent, ensure_ascii=False).encode(errors="replace"))
        if images := sum(len(images_of(message)) for message in request.messages):
            size += images * self._provider.traits.most_image_tokens
        return self.price.at_most(size, request.token_limit or UNLIMITED_TOKENS)

    def require(self, tools: bool = False, images: bool = False) -> None:
        """Raise a ModelError if the model is known not to take what the requests will hold."""
        if tools and not self._provider.traits.takes_tools:
            raise ModelError(f"{self.name} takes no tool definitions. Choose a model that does.")
        if images and not self._provider.traits.takes_images:
            raise ModelError(f"{self.name} takes no images. Choose a model that does.")

    def check(self) -> None:
        """Raise a ModelError for a missing key, before another model's calls are paid for."""
        self._provider.check()

    def cancel(self) -> None:
        """Fail waiting and later calls with NoReplyError. A server's replies are still cached."""
        self._throttle.stop(NoReplyError("The run was stopped. Run it again to resume."))
        if self._owns_provider:
            self._provider.abandon()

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

    def _reuse(self, reply: Reply) -> Reply:
        self.ledger.count_cached()
        self._throttle.answered = True
        if reply.quirks:
            self._provider.quirks |= set(reply.quirks)
        return reply

    def _fetch(self, key: bytes, request: Request) -> Reply:
        future = self._pending[key]
        try:
            self._check(request)
            self._load()
            reply = with_retries(lambda: self._attempt(request), self._throttle)
            # A user's own server may be restarted with a larger window, and a rejection is free.
            lasting = reply.finish != "rejected" or self.kind != "compatible"
            reply = self._cache.put(key, reply, lasting=lasting)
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
                self._provider.check()
                self._provider.load()
                self._loaded = True

    def _attempt(self, request: Request) -> Reply:
        bound = 0.0 if self.ledger.max_cost is None else self.worst_cost(request)
        self.ledger.reserve(bound, self._throttle.check_stopped)
        started = perf_counter()
        try:
            reply = self._provider.send(request)
        except BaseException as error:
            sent = not isinstance(error, UnreachableError)
            self.ledger.release(bound, sent=sent, maybe_billed=isinstance(error, TimedOutError))
            if sent and not isinstance(error, AdaptedError):
                self.ledger.count_failed()
            if self._tracer and sent:
                self._tracer.record(request, error, perf_counter() - started)
            raise
        seconds = reply.seconds or perf_counter() - started
        reply = reply._replace(text=_answer(reply.text), seconds=seconds)
        self.ledger.settle(bound, reply, self.cost(reply) or 0.0)
        if self._tracer:
            self._tracer.record(request, reply, seconds)
        return reply

    def _release(self) -> None:
        self._cache.close()
        if self._owns_provider:
            self._provider.close()
        if self._tracer:
            self._tracer.close()


def _answer(text: str) -> str:
    """The reply without a reasoning model's leading thoughts, as text that can be stored."""
    if thinking := THINKING.match(text):
        text = text[thinking.end() :]
    return text.encode(errors="replace").decode()


def _tracer(spec: ModelSpec, name: str, price: Price | None) -> "Tracer | None":
    if spec.trace is None:
        return None
    from promptlift.models.tracing import Tracer

    return Tracer(spec.trace, name, price)
