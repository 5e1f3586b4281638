"""Hosted providers, with their keys from the environment."""

import os
from typing import Any

from promptlift.models.call import ModelError
from promptlift.models.chat import TIMEOUT_SECONDS, ChatProvider
from promptlift.models.direct import Direct
from promptlift.models.endpoint import read_key, without_credentials
from promptlift.models.prices import listed_price, listed_providers, listing
from promptlift.models.relay import Relay
from promptlift.models.services import SERVICES, Service, direct_address, listed_traits, may_reason
from promptlift.models.spec import ModelSpec

BILLING_VARIABLES = ("OPENAI_ORGANIZATION", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
"""They say who pays for a call to OpenAI, and LiteLLM knows how to pass them on."""


class Hosted(ChatProvider):
    """A request that LiteLLM would not change goes direct: it takes seconds to load."""

    kind = "hosted"
    concurrency = 8
    name_fix = "Check --model against the provider's list of models."

    def __init__(self, name: str, spec: ModelSpec) -> None:
        super().__init__()
        self.name = _with_provider(name)
        self._provider = self.name.partition("/")[0]
        stems = SERVICES.get(self._provider, Service((self._provider.upper(),))).stems
        self._key_variable = _first_set([f"{stem}_API_KEY" for stem in stems])
        self._key = read_key(self._key_variable)
        address_variables = [f"{stem}_{end}" for stem in stems for end in ("BASE_URL", "API_BASE")]
        address = os.environ.get(_first_set(address_variables)) or None
        self.base_url = address and without_credentials(address)
        self.server = self.base_url or self._provider
        self.identity = f"{self.name} at {self.server}"
        self.description = self.identity if self.base_url else f"{self.name}, hosted"
        self.key_fix = f"Check {self._key_variable}."
        self.price = listed_price(self.name)
        self.traits = listed_traits(self.name)
        self.quirks = frozenset({"max_tokens"} if may_reason(self.name) else ())
        self._route: Direct | Relay
        timeout = spec.timeout or TIMEOUT_SECONDS
        names_a_payer = self._provider == "openai" and any(map(os.environ.get, BILLING_VARIABLES))
        if (usual := direct_address(self.name)) and not names_a_payer:
            self._route = Direct(self.name, timeout, self._key, address or usual)
        else:
            self._route = Relay(self.name, self.server, timeout, self._key, address)

    def check(self) -> None:
        if self._provider in SERVICES and not self._key:
            raise ModelError(f"{self.name} needs a key. Set {self._key_variable}.")

    def load(self) -> None:
        self._route.load()

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        return self._route.post(fields)

    def close(self) -> None:
        self._route.close()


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
