"""Hosted providers, with their keys from the environment."""

import os
from typing import Any

from promptlift.models.call import ModelError, Request
from promptlift.models.chat import TIMEOUT_SECONDS, ChatProvider
from promptlift.models.endpoint import read_key, without_credentials
from promptlift.models.failures import StatusError
from promptlift.models.hosted.anthropic import Anthropic
from promptlift.models.hosted.claude_schemas import has_open_part
from promptlift.models.hosted.gemini import Gemini
from promptlift.models.hosted.openai import azure_route, chat_route
from promptlift.models.hosted.relay import Relay
from promptlift.models.hosted.route import Route
from promptlift.models.prices import listed_price, listed_providers, listing
from promptlift.models.services import (
    SERVICES,
    Service,
    direct_address,
    is_plain_chat,
    listed_traits,
    may_reason,
    takes_temperature,
)
from promptlift.models.spec import ModelSpec

KEEP_TO_LIMITS = ("openai", "anthropic")


class Hosted(ChatProvider):
    """The main services are called directly. LiteLLM, which takes seconds to load, has the rest."""

    kind = "hosted"
    concurrency = 8
    name_fix = "Check --model against the provider's list of models."

    def __init__(self, name: str, spec: ModelSpec) -> None:
        super().__init__()
        self.name = _with_provider(name)
        provider = self.name.partition("/")[0]
        self._service = SERVICES.get(provider) or Service((provider.upper(),), needs_key=False)
        self._key_variable = _first_set(self._service.key_variables)
        self._key = read_key(self._key_variable)
        address = os.environ.get(_first_set(self._service.address_variables)) or None
        self.base_url = address and without_credentials(address)
        self.server = self.base_url or provider
        self.identity = f"{self.name} at {self.server}"
        self.description = self.identity if self.base_url else f"{self.name}, hosted"
        self.key_fix = f"Check {self._key_variable}."
        self.price = listed_price(self.name)
        self.traits = listed_traits(self.name)
        self.limit_covers_reasoning = self.server in KEEP_TO_LIMITS
        self.quirks = frozenset({"max_tokens"} if may_reason(self.name) else ())
        self._route = self._choose_route(address, spec.timeout or TIMEOUT_SECONDS)

    def check(self) -> None:
        if self._service.needs_key and not self._key:
            raise ModelError(f"{self.name} needs a key. Set {self._key_variable}.")
        if self.server == "azure":
            raise ModelError(f"{self.name} needs its resource's address. Set AZURE_API_BASE.")

    def load(self) -> None:
        self._route.load()

    def token_limit(self, request: Request) -> int | None:
        return self._route.token_limit(request)

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        # What the model is known to refuse is refused on its behalf, which saves a call.
        if fields.get("temperature", 1) != 1 and not takes_temperature(self.name, fields):
            raise StatusError(400, "A temperature is unsupported.", {}, sent=False)
        schema = fields.get("response_format", {}).get("json_schema", {}).get("schema")
        if schema is not None and "claude" in self.name and has_open_part(schema):
            raise StatusError(
                400, "This response_format leaves keys or types open.", {}, sent=False
            )
        return self._route.post(fields)

    def close(self) -> None:
        self._route.close()

    def _choose_route(self, address: str | None, timeout: float) -> Route:
        name, key = self.name, self._key
        if usual := direct_address(name):
            return chat_route(name, key, address or usual, timeout)
        match name.split("/"):
            case "anthropic", *path:
                is_token = self._key_variable.endswith("TOKEN")
                return Anthropic("/".join(path), key, address, timeout, is_token=is_token)
            case "gemini", model if model.startswith("gemini-") and is_plain_chat(name):
                return Gemini(model, key, address, timeout)
            case "azure", deployment if key and address and is_plain_chat(name):
                return azure_route(deployment, key, address, timeout)
        return Relay(name, self.server, timeout, key, address)


def _with_provider(name: str) -> str:
    prefix, slash, _ = name.partition("/")
    if slash and (prefix in SERVICES or prefix in listed_providers()):
        return name
    if (provider := listing(name).get("litellm_provider")) in SERVICES:
        return f"{provider}/{name}"
    raise ModelError(
        f"No provider is known for the model {name!r}. Put one in front, as in ollama/{name}, "
        f"local/{name} or openai/{name}, or give its server with --base-url."
    )


def _first_set(variables: list[str]) -> str:
    return next((name for name in variables if os.environ.get(name)), variables[0])
