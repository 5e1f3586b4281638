"""The hosted services that are known by name, and which of their models need no LiteLLM."""

import re
from typing import NamedTuple

from promptlift.models.prices import listing
from promptlift.models.provider import Traits


class Service(NamedTuple):
    stems: tuple[str, ...]
    """What its variables may start with, the usual one first."""
    chat_address: str | None = None
    """Where it takes OpenAI's chat completions."""


SERVICES = {
    "openai": Service(("OPENAI",), "https://api.openai.com/v1"),
    "anthropic": Service(("ANTHROPIC",)),
    "deepseek": Service(("DEEPSEEK",), "https://api.deepseek.com/v1"),
    "together_ai": Service(("TOGETHER", "TOGETHERAI", "TOGETHER_AI"), "https://api.together.ai/v1"),
    "openrouter": Service(("OPENROUTER",), "https://openrouter.ai/api/v1"),
    "groq": Service(("GROQ",), "https://api.groq.com/openai/v1"),
    "fireworks_ai": Service(("FIREWORKS", "FIREWORKS_AI"), "https://api.fireworks.ai/inference/v1"),
}
OPENAI_ADAPTED = re.compile(r"o\d|responses/|gpt-5-(chat|search)")


def direct_address(name: str) -> str | None:
    """A model's chat address, if LiteLLM would pass its requests on as they are."""
    provider, _, model = name.partition("/")
    if provider not in SERVICES or listing(name).get("mode", "chat") != "chat":
        return None
    match provider:
        case "openai":
            is_other_reasoner = may_reason(name) and not model.startswith("gpt-")
            is_adapted = is_other_reasoner or bool(OPENAI_ADAPTED.match(model))
        case "groq":
            is_adapted = not listing(name).get("supports_response_schema")
        case "fireworks_ai":
            is_adapted = not model.startswith("accounts/")
        case _:
            is_adapted = False
    return None if is_adapted else SERVICES[provider].chat_address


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
    return name.startswith("openai/") and bool(listing(name).get("supports_reasoning"))
