"""A user's `dspy.LM` behind the gateway. DSPy builds and sends each request as it always does."""

import json
import os
import re
from hashlib import blake2b
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import dspy
from dspy import lm15
from dspy.clients import model_metadata
from dspy.clients.errors import error_boundary
from dspy.clients.execution import PreparedCall, _engine
from dspy.clients.requests import CLIENT_KEYS

from promptlift.models.call import ModelError, Reply, Request
from promptlift.models.dspy_formats import bundled_model_table, reply_from_dspy, request_to_dspy
from promptlift.models.endpoint import without_credentials
from promptlift.models.failures import (
    AttemptError,
    StatusError,
    TimedOutError,
    UnreachableError,
    scrub,
)
from promptlift.models.prices import listed_price, listing
from promptlift.models.provider import Provider, Traits
from promptlift.models.services import always_reasons
from promptlift.usercode import failure, source_of

ROUTING_KEYS = ("api_base", "base_url", "api_version", "extra_query", "custom_llm_provider")
SECRET_NAME = re.compile(
    r"(api|access)_?key|secret|credential|password|headers|extra_query|model_list|(^|_)token(_|$)"
)
STATUSES = {
    dspy.LMAuthError: 401,
    dspy.LMBillingError: 402,
    dspy.LMRateLimitError: 429,
    dspy.LMInvalidRequestError: 400,
    dspy.LMProviderError: 500,
}
"""For an engine whose errors name no status."""
_engine_tokens: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


class DSPyProvider(Provider):
    kind = "dspy"
    concurrency = 16

    def __init__(self, lm: dspy.BaseLM) -> None:
        self.original = lm
        # The gateway caches and retries, and each request brings all of its settings.
        self._lm = without_settings(lm)
        self._lm.cache, self._lm.num_retries = False, 0
        self.name, self.identity = lm.model, identity_of(lm)
        self.base_url = without_credentials(address_of(lm)) or None
        self.description = f"{lm.model}, a DSPy LM" + f" at {self.base_url}" * bool(self.base_url)
        if isinstance(lm.engine, str):
            self.price, known = listed_price(lm.model), listing(lm.model)
            self.traits = Traits(
                takes_tools=bool(known.get("supports_function_calling", not known)),
                takes_images=bool(known.get("supports_vision", not known)),
                thinks=always_reasons(lm.model),
            )

    @property
    def settings(self) -> dict[str, Any]:
        return {} if self._lm.model_type == "auto" else {"model_type": self._lm.model_type}

    def load(self) -> None:
        if isinstance(self._lm.engine, str):
            with bundled_model_table():
                model_metadata.source_info()
                _ = self._lm.supported_params  # It loads LiteLLM, if this model needs that.

    def send(self, request: Request) -> Reply:
        if always_reasons(self.name):
            request = request._replace(temperature=None)
        try:
            response = self._complete(request.native or request_to_dspy(request, self._lm))
        except dspy.LMError as error:
            return self._failed(error)
        if response.finish_reason == "error":
            raise AttemptError(f"{self.name} failed while it wrote the reply.")
        return reply_from_dspy(response, request)

    def close(self) -> None:
        """The LM's connections are its owner's."""

    def _complete(self, native: lm15.Request) -> lm15.Response:
        lm = self._lm
        if type(lm).__call__ is not dspy.BaseLM.__call__:
            with dspy.context(disable_history=True, usage_tracker=None, callbacks=[]):
                return lm(native)
        # Straight to its engine: DSPy's own pricing of a reply takes a quarter of a call's time.
        engine, provider = _engine(lm, PreparedCall(native, None, {}, False, None, 1, False), False)
        with error_boundary(lm.model, provider=provider, unexpected=True):
            return engine.complete(native)

    def _failed(self, error: dspy.LMError) -> Reply:
        words = scrub(error.message, [str(self._lm.kwargs.get("api_key") or "")])
        if isinstance(error, dspy.ContextWindowExceededError):
            return Reply("", "rejected", words)
        if isinstance(error, dspy.LMTimeoutError):
            raise TimedOutError(f"{self.name} gave no reply in time.") from None
        if isinstance(error, dspy.LMTransportError):
            kind = UnreachableError if "refused" in words.lower() else AttemptError
            raise kind(f"The connection to {self.base_url or self.name} failed.") from None
        if isinstance(error, dspy.LMUnexpectedError):
            raise ModelError(
                f"{self.name} raised “{failure(error.__cause__ or error)}”."
            ) from error
        status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), None)
        if status is None:
            raise ModelError(f"DSPy cannot call {self.name}: “{words}”") from None
        code = f" ({error.provider_code})" if error.provider_code else ""
        wait = {"retry-after": str(error.retry_after)} if error.retry_after else {}
        return StatusError(error.status or status, words + code, wait).as_rejection(
            self.name, key_fix="Check the LM's key.", name_fix="Check the LM's model and address."
        )


def is_client_setting(name: str) -> bool:
    """Whether it says how to reach the server, and not what to ask of the model."""
    return name in CLIENT_KEYS or bool(SECRET_NAME.search(name))


def without_settings(lm: dspy.BaseLM) -> dspy.BaseLM:
    """A copy that reaches the same server, and has no request settings of its own."""
    bare = lm.copy()
    bare.kwargs = {key: value for key, value in lm.kwargs.items() if is_client_setting(key)}
    return bare


def settings_of(lm: dspy.BaseLM) -> dict[str, Any]:
    """What an LM puts in each request."""
    return {
        k: value for k, value in lm.kwargs.items() if not is_client_setting(k) and value is not None
    }


def address_of(lm: dspy.BaseLM) -> str:
    prefix = lm.model.replace(":", "/").partition("/")[0].removesuffix("-chat").upper()
    given = lm.kwargs.get("api_base") or lm.kwargs.get("base_url")
    return given or os.getenv(f"{prefix}_API_BASE") or os.getenv(f"{prefix}_BASE_URL") or ""


def identity_of(lm: dspy.BaseLM) -> str:
    """Equal for LMs that reach the same model. DSPy's own cache key leaves the server out."""
    if isinstance(lm.engine, str):
        route = [address_of(lm), lm.model_type, *map(lm.kwargs.get, ROUTING_KEYS)]
    elif hasattr(lm.engine, "dump_state"):
        route = [source_of(lm.engine), lm.engine.dump_state()]
    else:
        # Nothing says what such an engine does, so only that very object shares its replies.
        route = [_engine_tokens.setdefault(lm.engine, uuid4().hex)]
    text = json.dumps([type(lm).__qualname__, route], default=str)
    return f"{lm.model} through DSPy, {blake2b(text.encode(), digest_size=8).hexdigest()}"
