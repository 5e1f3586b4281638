"""The gateway: every call to a model goes through `Model.complete`."""

from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from threading import Lock
from typing import Any, Self

from promptlift.errors import PromptliftError
from promptlift.models.cache import Cache
from promptlift.models.call import SCHEMAS_OFF, ModelError, NoReplyError, Reply, Request
from promptlift.models.choice import choose_provider
from promptlift.models.endpoint import most_connections
from promptlift.models.failures import (
    AdaptedError,
    param_error,
)
from promptlift.models.ledger import Ledger
from promptlift.models.messages import images_of
from promptlift.models.meter import Meter
from promptlift.models.private import without_words
from promptlift.models.provider import Provider
from promptlift.models.retries import with_retries
from promptlift.models.schemas import breaks_schema
from promptlift.models.spec import ModelSpec
from promptlift.models.swaps import SwapGuard
from promptlift.models.thoughts import without_thoughts
from promptlift.models.throttle import Throttle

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
        self._meter = Meter(provider, spec, ledger)
        self.price = self._meter.price
        self.ignores_schemas = False
        """Whether a finished reply has broken a schema that the server had taken."""
        self._cache = cache(self.identity, on_disk=spec.cache)
        self._swaps = SwapGuard(self.name, self._cache)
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
        return self._meter.bounds.seen_reasoning or self.provider.traits.thinks

    @property
    def last_error(self) -> str | None:
        """The server's latest error."""
        return self._meter.last_error

    def complete(self, request: Request) -> Reply:
        """The model's reply, from the cache if it is there. Safe to call from many threads.

        Raises NoReplyError, CapReachedError or ModelError.
        """
        key = self._cache.key(request)
        with self._lock:
            self._throttle.check_stopped()
            same_call = self._pending.get(key)
            reply = None if same_call else self._stored(key, request)
            if not same_call and not reply:
                self._pending[key] = Future()
        if same_call:
            reply = self._wait_for(same_call)
        reply = self._reuse(request, reply) if reply else self._fetch(key, request)
        return without_words(reply) if self.spec.private else reply

    def cached(self, request: Request) -> bool:
        return self.peek(request) is not None

    def peek(self, request: Request) -> Reply | None:
        """The reply that the cache holds, without counting it as used."""
        return self._stored(self._cache.key(request), request, using=False)

    def cost(self, reply: Reply) -> float | None:
        """What a reply cost in dollars when it was sent, or None if the price is unknown."""
        return self.price.of(reply) if self.price else None

    def worst_cost(self, request: Request) -> float:
        """The most that a call can cost, which it reserves. Replies that reason may raise it."""
        return self._meter.worst_cost(request)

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
            may_release = not self._closed and not self._pending
            self._closed = True
        if may_release:
            self._release()

    def _wait_for(self, same_call: Future[Reply]) -> Reply:
        while True:
            try:
                error = same_call.exception(timeout=0.05)
            except TimeoutError:
                self._throttle.check_stopped()
                continue
            if error:
                raise copy(error)
            return same_call.result()

    def _stored(self, key: bytes, request: Request, *, using: bool = True) -> Reply | None:
        if (reply := self._cache.get(key)) is None:
            return None
        may_lack_schema_wrongly = request.schema is not None and SCHEMAS_OFF in reply.quirks
        if may_lack_schema_wrongly and not self.provider.refuses(request.schema or {}):
            return None
        if not self._swaps.admits(reply, using=using):
            return None
        reply = without_thoughts(reply, request)
        self._meter.bounds.note(request, reply)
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
                may_release = self._closed and not self._pending
            if may_release:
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
            reply = self._meter.attempt(request, self._throttle.check_stopped)
        except AdaptedError:
            if stored := self._stored(key, request):  # It was held back for lacking its schema.
                return self._reuse(request, stored)
            raise
        if self.kind != "embedded" and breaks_schema(reply, request):
            reply, self.ignores_schemas = reply._replace(broke_schema=True), True
        # A user's own server may be restarted with a larger window, and a rejection is free.
        lasting = reply.finish != "rejected" or self.kind not in ("compatible", "dspy")
        kept = self._cache.put(key, self._swaps.named(reply), lasting=lasting)
        try:
            self._swaps.check(reply)
        except NoReplyError as error:
            self._throttle.stop(error)
            raise
        return kept

    def _release(self) -> None:
        self._cache.close()
        if self._owns_provider:
            self.provider.close()
        self._meter.close()
