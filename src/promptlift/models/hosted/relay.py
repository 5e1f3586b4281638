"""Calls through LiteLLM, for the hosted models that have no route of their own."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any

from promptlift.models.call import BROKEN_OFF
from promptlift.models.failures import (
    StatusError,
    TimedOutError,
    UnreachableError,
    param_error,
    scrub,
)
from promptlift.models.hosted.route import Route

# Left alone, LiteLLM downloads these tables, and loads any .env file that it finds.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}
CLIENT_SETTINGS = ("base_url", "timeout", "max_retries", "drop_params", "extra_headers")

_loading = Lock()


@dataclass
class Relay(Route):
    model: str
    server: str
    """How messages name it."""
    timeout: float
    key: str | None = field(repr=False)
    address: str | None = field(repr=False)

    def load(self) -> None:
        load_litellm()

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        litellm = load_litellm()
        if own := fields.keys() & {*litellm.types.utils.all_litellm_params, *CLIENT_SETTINGS}:
            raise param_error(self.model, sorted(own), "LiteLLM would keep it from the model.")
        try:
            response = litellm.completion(
                model=self.model,
                api_key=self.key,
                api_base=self.address,
                timeout=self.timeout,
                drop_params=False,
                num_retries=0,
                max_retries=0,
                # LiteLLM edits the messages and tools in place for some providers.
                **deepcopy(fields),
            )
        except Exception as error:
            raise self._translate(error) from None
        completion = response.model_dump(warnings=False)
        # LiteLLM passes some failures off as replies: an error in mid-reply, or an empty body.
        prompt_read = (completion.get("usage") or {}).get("prompt_tokens")
        for choice in completion["choices"]:
            native = choice.get("provider_specific_fields") or {}
            blank = choice["finish_reason"] == "stop" and not choice["message"]["content"]
            if native.get("native_finish_reason") in BROKEN_OFF or (blank and not prompt_read):
                choice["finish_reason"] = "error"
        return completion

    def close(self) -> None:
        """LiteLLM keeps its connections for the whole process."""

    def _translate(self, error: Exception) -> Exception:
        """The failure as the server gave it: LiteLLM's own error leaves out its code."""
        import httpx

        litellm, secrets = load_litellm(), [self.key or ""]
        for cause in _causes(error):
            if isinstance(cause, httpx.HTTPStatusError):
                sent = cause.response
                return StatusError.read(sent.status_code, sent.text, sent.headers, secrets)
            if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                return UnreachableError(
                    f"Cannot reach {self.server} ({scrub(str(cause), secrets)})."
                )
        if isinstance(error, litellm.Timeout):
            return TimedOutError(f"{self.server} gave no reply in {self.timeout:g} seconds.")
        text = scrub(str(error).partition("Traceback")[0], secrets)
        never_sent = isinstance(error, litellm.UnsupportedParamsError)
        return StatusError(getattr(error, "status_code", 500), text, {}, sent=not never_sent)


@cache
def load_litellm() -> Any:
    """LiteLLM, set to contact only the provider and to print nothing, unless the host has it."""
    with _loading:
        if "litellm" in sys.modules:
            return import_module("litellm")
        with _environment(OFFLINE), warnings.catch_warnings(action="ignore"):
            litellm: Any = import_module("litellm")
            import_module("litellm.anthropic_beta_headers_manager").reload_beta_headers_config()
        litellm.suppress_debug_info = True
        return litellm


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    """LiteLLM takes these settings in no other way."""
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


def _causes(error: BaseException | None) -> list[BaseException]:
    causes = []
    while error and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes
