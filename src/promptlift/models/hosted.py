"""Hosted providers, through LiteLLM, with their keys from the environment."""

import os
import warnings
from functools import cache
from typing import Any

from promptlift.models.call import ModelError
from promptlift.models.chat import TIMEOUT_SECONDS, ChatProvider
from promptlift.models.endpoint import read_key, without_credentials
from promptlift.models.failures import StatusError, TimedOutError, UnreachableError, scrub
from promptlift.models.prices import listed_price, listed_providers, listing
from promptlift.models.spec import ModelSpec

# What a provider's variables may start with, where that is not just its name.
VARIABLE_STEMS = {
    "together_ai": ("TOGETHER", "TOGETHERAI", "TOGETHER_AI"),
    "fireworks_ai": ("FIREWORKS", "FIREWORKS_AI"),
}
SERVICES = ("openai", "anthropic", "deepseek", "together_ai", "openrouter", "groq", "fireworks_ai")
# Left alone, LiteLLM downloads these tables, and loads any .env file that it finds.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}


class Hosted(ChatProvider):
    kind = "hosted"
    concurrency = 8
    name_fix = "Check --model against the provider's list of models."

    def __init__(self, name: str, spec: ModelSpec) -> None:
        self.name = _with_provider(name)
        self._provider = self.name.partition("/")[0]
        self._timeout = spec.timeout or TIMEOUT_SECONDS
        stems = VARIABLE_STEMS.get(self._provider, (self._provider.upper(),))
        self._key_variable = _first_set([f"{stem}_API_KEY" for stem in stems])
        self._key = read_key(self._key_variable)
        address_variables = [f"{stem}_{end}" for stem in stems for end in ("BASE_URL", "API_BASE")]
        self._address = os.environ.get(_first_set(address_variables)) or None
        self.base_url = self._address and without_credentials(self._address)
        self.server = self.base_url or self._provider
        self.identity = f"{self.name} at {self.server}"
        self.description = self.identity if self.base_url else f"{self.name}, hosted"
        self.key_fix = f"Check {self._key_variable}."
        self.price = listed_price(self.name)
        if self._provider == "openai" and listing(self.name).get("supports_reasoning"):
            self.quirks = frozenset({"max_tokens"})

    def check(self) -> None:
        if self._provider in SERVICES and not self._key:
            raise ModelError(f"{self.name} needs a key. Set {self._key_variable}.")

    def load(self) -> None:
        load_litellm()

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            response = load_litellm().completion(
                model=self.name,
                api_key=self._key,
                api_base=self._address,
                timeout=self._timeout,
                num_retries=0,
                max_retries=0,
                # LiteLLM edits the messages in place for some providers.
                **fields | {"messages": [dict(message) for message in fields["messages"]]},
            )
        except Exception as error:
            raise self._translate(error) from None
        completion = response.model_dump(warnings=False)
        # LiteLLM passes some failures off as replies: an error in mid-reply, or an empty body.
        prompt_read = (completion.get("usage") or {}).get("prompt_tokens")
        for choice in completion["choices"]:
            native = choice.get("provider_specific_fields") or {}
            blank = choice["finish_reason"] == "stop" and not choice["message"]["content"]
            if native.get("native_finish_reason") == "error" or (blank and not prompt_read):
                choice["finish_reason"] = "error"
        return completion

    def close(self) -> None:
        """LiteLLM keeps its connections for the whole process."""

    def _translate(self, error: Exception) -> Exception:
        """The failure as the server gave it: LiteLLM's own error leaves out its code."""
        import httpx

        litellm, secrets = load_litellm(), [self._key or ""]
        for cause in _causes(error):
            if isinstance(cause, httpx.HTTPStatusError):
                sent = cause.response
                return StatusError.read(sent.status_code, sent.text, sent.headers, secrets)
            if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                return UnreachableError(
                    f"Cannot reach {self.server} ({scrub(str(cause), secrets)})."
                )
        if isinstance(error, litellm.Timeout):
            return TimedOutError(f"{self.server} gave no reply in {self._timeout:g} seconds.")
        text = scrub(str(error).partition("Traceback")[0], secrets)
        never_sent = isinstance(error, litellm.UnsupportedParamsError)
        return StatusError(getattr(error, "status_code", 500), text, {}, sent=not never_sent)


@cache
def load_litellm() -> Any:
    """LiteLLM, set to contact only the provider and to print nothing."""
    os.environ.update(OFFLINE)
    warnings.filterwarnings("ignore", ".* using the `ReadOnly` qualifier")
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def _with_provider(name: str) -> str:
    if "/" in name and name.partition("/")[0] in listed_providers():
        return name
    if (provider := listing(name).get("litellm_provider")) in SERVICES:
        return f"{provider}/{name}"
    raise ModelError(
        f"No provider is known for the model {name!r}. Put one in front, as in ollama/{name}, "
        f"local/{name} or openai/{name}, or give its server with --base-url."
    )


def _first_set(variables: list[str]) -> str:
    return next((name for name in variables if os.environ.get(name)), variables[0])


def _causes(error: BaseException | None) -> list[BaseException]:
    causes = []
    while error and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes
