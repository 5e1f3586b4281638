"""The gateway as a real DSPy LM, so that a module's calls are cached, capped and counted."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Self
from zlib import crc32

import dspy
from dspy import lm15
from dspy.clients.requests import build_request, generation_options

from promptlift.models.call import Reply, Request
from promptlift.models.dspy_formats import (
    bundled_model_table,
    reply_from_dspy,
    reply_to_dspy,
    request_from_dspy,
    request_to_dspy,
)
from promptlift.models.dspy_provider import (
    DSPyProvider,
    is_client_setting,
    settings_of,
    without_settings,
)
from promptlift.models.gateway import Model
from promptlift.models.pool import send_directly

CAPABILITIES = (
    "supports_function_calling",
    "supports_reasoning",
    "supports_response_schema",
    "supported_params",
    "supported_tool_result_media",
)
SEND = "promptlift_send"
"""The DSPy setting that holds a run's or a search's accounting. DSPy's threads inherit it."""
_sample: ContextVar[int | None] = ContextVar("sample", default=None)
"""Set while a GatewayLM is being called."""


class GatewayLM(dspy.BaseLM):
    """It builds each request as `original` would: by default, DSPy's own LM for that model."""

    own_adapter: Any = None
    """Takes the place of the configured adapter, as a proposer's does."""

    def __init__(self, gateway: Model, original: Any = None, **settings: Any) -> None:
        original = original or usual_lm(gateway)
        engine = Engine(gateway, original)
        super().__init__(
            original.model,
            original.model_type,
            cache=False,
            num_retries=0,
            engine=engine,
            async_engine=AsyncEngine(engine),
        )
        self.gateway, self.original = gateway, original
        given = {name: value for name, value in settings.items() if value is not None}
        self.kwargs = {"temperature": None} | settings_of(original)
        if given.keys() & {"max_tokens", "max_completion_tokens"}:
            self.kwargs.pop("max_completion_tokens", None)
        self.kwargs |= given

    def __call__(self, prompt: Any = None, **options: Any) -> Any:
        with self._rolling_out(options):
            return super().__call__(prompt, **options)

    async def acall(self, prompt: Any = None, **options: Any) -> Any:
        with self._rolling_out(options):
            return await super().acall(prompt, **options)

    def complete(self, request: Request) -> Reply:
        """Send a request that is already in the gateway's form."""
        return self.engine.send(request)

    @staticmethod
    def is_calling() -> bool:
        return _sample.get() is not None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()  # DSPy copies a module for each candidate, and all share the gateway.

    def dump_state(self) -> dict[str, Any]:
        return self.original.dump_state()

    def _build_adapter_request(self, prompt: Any, options: dict[str, Any] | None) -> lm15.Request:
        return build_request(self.engine.builder, prompt, generation_options(self, options))

    @contextmanager
    def _rolling_out(self, options: dict[str, Any]) -> Iterator[None]:
        """A rollout's id never reaches an engine, and without it all samples would be one."""
        options.pop("cache", None)
        token = _sample.set(sample_of(options.pop("rollout_id", self.kwargs.get("rollout_id"))))
        try:
            yield
        finally:
            _sample.reset(token)


class Engine:
    def __init__(self, gateway: Model, original: Any) -> None:
        self.gateway, self.original = gateway, original

    def complete(self, native: lm15.Request) -> lm15.Response:
        is_local = self.gateway.kind in ("embedded", "ollama")
        request = request_from_dspy(native, lift_schema=is_local)
        if request.params:  # Some providers take their keys among the settings.
            params = {k: v for k, v in request.params.items() if not is_client_setting(k)}
            request = request._replace(params=params or None)
        reply = self.send(request._replace(sample=_sample.get() or 0))
        if reply.finish == "rejected":
            raise lm15.ContextLengthError(reply.detail)
        return reply_to_dspy(reply, native.model)

    def send(self, request: Request) -> Reply:
        return (dspy.settings.get(SEND) or send_directly)(request, self.gateway)

    @cached_property
    def builder(self) -> Any:
        return without_settings(self.original)

    def __getattr__(self, name: str) -> Any:
        """DSPy reads an LM's capabilities off its engine."""
        if name not in CAPABILITIES:
            raise AttributeError(name)
        with bundled_model_table():
            return vars(self).setdefault(name, getattr(self.original, name))


class AsyncEngine:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    async def complete(self, native: lm15.Request) -> lm15.Response:
        return await asyncio.to_thread(self.engine.complete, native)


class EmbeddedLM(dspy.BaseLM):
    """What DSPy's adapters need to know of the embedded model."""

    supports_response_schema = True
    supported_params = frozenset({"temperature", "max_tokens", "response_format"})


def usual_lm(model: Model) -> dspy.BaseLM:
    """The LM that a user of plain DSPy would write for this model."""
    match model.kind:
        case "dspy":
            assert isinstance(model.provider, DSPyProvider)
            return model.provider.original
        case "embedded":
            return EmbeddedLM(model.name)
        case "ollama":
            return dspy.LM(model.name.replace("ollama/", "ollama_chat/", 1))
        case "compatible":
            return dspy.LM(f"openai/{model.name}", model_type="chat")
    return dspy.LM(model.name)


def sample_of(rollout: Any) -> int:
    """Far from the numbers of repeats, which are added to it."""
    return 0 if rollout is None else (1 + crc32(repr(rollout).encode()) % 20_000) * 100_000


def complete_with(lm: Any, request: Request) -> Reply:
    """Send a request, as it is, to any DSPy LM."""
    if (rollout := lm.kwargs.get("rollout_id")) is not None:
        # DSPy asks for another sample by copying the LM with a new id and temperature.
        temperature = lm.kwargs.get("temperature") or request.temperature
        sample = request.sample + sample_of(rollout)
        request = request._replace(temperature=temperature, sample=sample)
    if isinstance(lm, GatewayLM):
        return lm.complete(request)
    response = lm(request_to_dspy(request, lm), rollout_id=request.sample or None)
    return reply_from_dspy(response, request)
