"""OpenAI's chat completions format, which compatible servers and LiteLLM both speak."""

import logging
import re
from abc import abstractmethod
from collections.abc import Iterator
from threading import Lock
from typing import Any

from promptlift.models.call import BROKEN_OFF, FINISHES, Reply, Request
from promptlift.models.failures import AdaptedError, AttemptError, StatusError
from promptlift.models.messages import calls_of, estimate_tokens, text_of
from promptlift.models.ollama import CUT_PROMPT, looks_cut
from promptlift.models.provider import Provider

PATH = "/chat/completions"
TIMEOUT_SECONDS = 180
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
# A field that some servers refuse, and how they say so. A refused field is a quirk of the server.
REFUSALS = {
    "max_tokens": re.compile(r"max_completion_tokens"),
    "temperature": re.compile(
        r"^(?=.*temperature).*(unsupported|n[o']t support|only (the default|1)|deprecated)", re.I
    ),
    "response_format": re.compile(r"response[_ ]format|json[_ ]schema|structured output", re.I),
}
STRICT_KEYWORDS = {
    *("type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "items"),
    *("properties", "required", "additionalProperties", "pattern", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}

logger = logging.getLogger(__name__)


class ChatProvider(Provider):
    """Builds the request, reads the reply, and adapts once to each field that a server refuses."""

    server: str
    key_fix: str
    name_fix: str
    _adapting = Lock()

    @property
    def settings(self) -> dict[str, Any]:
        return settings_for(self.quirks)

    def send(self, request: Request) -> Reply:
        quirks = self.quirks
        fields = chat_fields(request, settings_for(quirks))
        try:
            return _read(self.post(fields), request, quirks)
        except StatusError as error:
            error.check_params(self.server, request.params)
            if not self._adapt(error, fields.keys() - (request.params or {}).keys()):
                return error.as_rejection(self.server, key_fix=self.key_fix, name_fix=self.name_fix)
            if error.sent:
                raise AdaptedError(error.text) from None
            return self.send(request)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise AttemptError(f"{self.server} answered with no completion.") from None

    @abstractmethod
    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Send these fields with the model's name, and return the completion."""

    def _adapt(self, error: StatusError, fields: set[str]) -> bool:
        if error.status not in (400, 422) or error.blames_prompt:
            return False
        for field, refusal in REFUSALS.items():
            if field in fields and refusal.search(error.text):
                with self._adapting:
                    if field == "temperature" and field not in self.quirks:
                        logger.warning("%s takes no temperature, so it uses its own.", self.name)
                    self.quirks |= {field}
                return True
        return False


def without_path(url: str) -> str:
    """A base address, where the user gave the whole one."""
    return re.sub(rf"{PATH}/?(?=$|\?)", "", url.strip())


def response_format(schema: dict[str, Any]) -> dict[str, Any]:
    """The `response_format` that asks for this schema: strict, where OpenAI's rules allow it."""
    strict = schema.get("type") == "object" and all(map(_allows_strict, _subschemas(schema)))
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": schema, "strict": strict},
    }


def _subschemas(schema: Any) -> Iterator[Any]:
    yield schema
    if isinstance(schema, dict):
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        items = [schema["items"]] if "items" in schema else []
        for child in (*named, *items, *schema.get("anyOf", ())):
            yield from _subschemas(child)


def _allows_strict(schema: Any) -> bool:
    if not isinstance(schema, dict) or not schema.keys() <= STRICT_KEYWORDS:
        return False
    types = schema.get("type", ())
    if "object" in types:
        all_required = set(schema.get("required", ())) == set(schema.get("properties", ()))
        return all_required and schema.get("additionalProperties") is False
    if "array" in types:
        return "items" in schema
    return bool(types) or "anyOf" in schema or "$ref" in schema


def settings_for(quirks: frozenset[str] = frozenset()) -> dict[str, Any]:
    return {
        "token_limit_field": "max_completion_tokens" if "max_tokens" in quirks else "max_tokens",
        "send_temperature": "temperature" not in quirks,
        "send_schema": "response_format" not in quirks,
    }


def chat_fields(request: Request, settings: dict[str, Any]) -> dict[str, Any]:
    """A request's body but for the model's name, worded for a server with these settings."""
    params = request.params or {}
    fields: dict[str, Any] = {"messages": request.messages}
    if request.temperature is not None and settings["send_temperature"]:
        fields["temperature"] = request.temperature
    if request.max_tokens is not None and params.keys().isdisjoint(LIMIT_FIELDS):
        fields[settings["token_limit_field"]] = request.max_tokens
    if request.schema is not None and settings["send_schema"]:
        fields["response_format"] = response_format(request.schema)
    if request.tools:
        fields["tools"] = request.tools
    return fields | params


def _read(completion: dict[str, Any], request: Request, quirks: frozenset[str]) -> Reply:
    choice = completion["choices"][0]
    message, reason = choice["message"], choice.get("finish_reason")
    text, refusal, calls = text_of(message), message.get("refusal") or "", calls_of(message)
    if reason in BROKEN_OFF or choice.get("error") or not (text or calls or refusal or reason):
        raise ValueError("The server failed while it wrote the reply.")
    usage = completion.get("usage") or {}
    input_tokens = int(
        usage.get("prompt_tokens") or estimate_tokens(request.messages, request.tools)
    )
    output_tokens = int(usage.get("completion_tokens") or (len(text) + 3) // 4)
    # Ollama's compatible endpoint cannot be told to refuse a prompt that overflows its window.
    if completion.get("system_fingerprint") == "fp_ollama" and looks_cut(request, input_tokens):
        return Reply("", "rejected", CUT_PROMPT, input_tokens, output_tokens)
    return Reply(
        text,
        "refused" if refusal else FINISHES.get(reason, "stop"),
        str(refusal),
        input_tokens,
        output_tokens,
        unconstrained=request.schema is not None and "response_format" in quirks,
        quirks=tuple(sorted(quirks)),
        tool_calls=calls,
        model=str(completion.get("model") or ""),
    )
