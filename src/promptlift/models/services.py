"""The hosted services that are known by name, and what their models take."""

import re
from typing import Any, NamedTuple

from promptlift.models.prices import listing
from promptlift.models.provider import Traits


class Service(NamedTuple):
    stems: tuple[str, ...]
    """What its variables may start with, the usual one first."""
    chat_address: str | None = None
    """Where it takes OpenAI's chat completions."""
    other_keys: tuple[str, ...] = ()
    other_addresses: tuple[str, ...] = ()
    needs_key: bool = True
    """False where LiteLLM knows other ways to sign in."""

    @property
    def key_variables(self) -> list[str]:
        return [*(f"{stem}_API_KEY" for stem in self.stems), *self.other_keys]

    @property
    def address_variables(self) -> list[str]:
        usual = (f"{stem}_{end}" for stem in self.stems for end in ("BASE_URL", "API_BASE"))
        return [*usual, *self.other_addresses]


SERVICES = {
    "openai": Service(("OPENAI",), "https://api.openai.com/v1"),
    "anthropic": Service(("ANTHROPIC",), other_keys=("ANTHROPIC_AUTH_TOKEN",)),
    "gemini": Service(("GEMINI",), other_keys=("GOOGLE_API_KEY",)),
    "azure": Service(
        ("AZURE", "AZURE_OPENAI"), other_addresses=("AZURE_OPENAI_ENDPOINT",), needs_key=False
    ),
    "deepseek": Service(("DEEPSEEK",), "https://api.deepseek.com/v1"),
    "together_ai": Service(("TOGETHER", "TOGETHERAI", "TOGETHER_AI"), "https://api.together.ai/v1"),
    "openrouter": Service(("OPENROUTER",), "https://openrouter.ai/api/v1"),
    "groq": Service(("GROQ",), "https://api.groq.com/openai/v1"),
    "fireworks_ai": Service(("FIREWORKS", "FIREWORKS_AI"), "https://api.fireworks.ai/inference/v1"),
}
OPENAI_ADAPTED = re.compile(r"(openai|azure)/(responses/|gpt-5-(chat|search))")


def direct_address(name: str) -> str | None:
    """Where a model takes a chat completion as it is, if its service has one address for that."""
    provider, _, model = name.partition("/")
    match provider:
        case "groq":
            is_adapted = not listing(name).get("supports_response_schema")
        case "fireworks_ai":
            is_adapted = not model.startswith("accounts/")
        case _:
            is_adapted = provider not in SERVICES
    return SERVICES[provider].chat_address if is_plain_chat(name) and not is_adapted else None


def is_plain_chat(name: str) -> bool:
    return listing(name).get("mode", "chat") == "chat" and not OPENAI_ADAPTED.match(name)


def takes_temperature(name: str, fields: dict[str, Any]) -> bool:
    """Most models of OpenAI and Anthropic take none while they reason, and some never do."""
    name = name.removeprefix("openrouter/")
    effort = fields.get("reasoning_effort")
    if may_reason(name) and is_plain_chat(name):
        return effort == "none" if effort else not always_reasons(name)
    thinks = effort not in (None, "none") or fields.get("thinking") not in (
        None,
        {"type": "disabled"},
    )
    if "claude" in name and thinks:
        return False
    return listing(name).get("supports_sampling_params") is not False


def listed_traits(name: str) -> Traits:
    entry = listing(name)
    return Traits(
        takes_tools=entry.get("supports_function_calling") is not False,
        takes_images=entry.get("supports_vision") is not False,
        thinks=bool(entry.get("supports_reasoning")) and _reasons_unasked(name),
        # This one bills an image as 33 times the tokens, to cost what it does on gpt-4o.
        most_image_tokens=50_000 if "gpt-4o-mini" in name else Traits().most_image_tokens,
    )


def _reasons_unasked(name: str) -> bool:
    entry = listing(name)
    if "claude" in name:
        return bool(entry.get("thinking_on_by_default") or entry.get("thinking_always_on"))
    return entry.get("default_reasoning_effort") != "none"


def always_reasons(name: str) -> bool:
    """Whether this is one of OpenAI's models that reason by default, and so take no temperature."""
    return may_reason(name) and listing(name).get("default_reasoning_effort") != "none"


def may_reason(name: str) -> bool:
    return name.startswith(("openai/", "azure/")) and bool(listing(name).get("supports_reasoning"))
