"""OpenAI's chat completions format, in which a request to any server but Ollama is first worded."""

import logging
import re
from abc import abstractmethod
from threading import Lock
from typing import Any

from promptlift.models.call import SCHEMAS_OFF, Reply, Request
from promptlift.models.completion import bill_of, no_completion, read_completion
from promptlift.models.failures import AdaptedError, AttemptError, StatusError, param_error
from promptlift.models.messages import estimate_tokens, text_of
from promptlift.models.provider import Provider
from promptlift.models.schemas import digest, response_format
from promptlift.text import lazy_pattern

PATH = "/chat/completions"
TIMEOUT_SECONDS = 180
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
JSON_MODE = {"type": "json_object"}
CUT_OFF = lazy_pattern(r"could not finish the message because max_tokens", re.IGNORECASE)
NO_ROUTE = "no endpoints found that can handle the requested parameters"
"""OpenRouter's words, under status 404."""
# A field that some servers refuse, and how they say so. A refused field is a quirk of the server.
REFUSALS = {
    "max_tokens": lazy_pattern(r"max_completion_tokens"),
    "temperature": lazy_pattern(
        r"^(?=.*temperature).*(unsupported|n[o']t support|only (the default|1)|deprecated)", re.I
    ),
    "response_format": lazy_pattern(
        rf"response[_ ]?(format|schema)|json[_ ]?schema|structured output|{NO_ROUTE}"
        r"|output[_ ](config\.)?format|response mime type"
        r"|schema is too complex|grammar is too large",
        re.IGNORECASE,
    ),
}

logger = logging.getLogger(__name__)


class ChatProvider(Provider):
    """Builds the request, reads the reply, and adapts once to each field that a server refuses."""

    server: str
    key_fix: str
    name_fix: str

    def __init__(self) -> None:
        self._schemas_taken: dict[str, bool] = {}
        """The server's first answer to each schema, by its digest."""
        self._adapting = Lock()

    @property
    def settings(self) -> dict[str, Any]:
        refused = sorted(name for name, taken in self._schemas_taken.copy().items() if not taken)
        return self._wording() | ({"refused_schemas": refused} if refused else {})

    def refuses(self, schema: dict[str, Any]) -> bool:
        return self._schemas_taken.get(digest(schema)) is False

    def recall(self, request: Request, reply: Reply) -> None:
        self.quirks |= set(reply.quirks) - {SCHEMAS_OFF}
        if request.schema is not None and reply.finish != "rejected":
            self._schemas_taken.setdefault(digest(request.schema), not reply.unconstrained)

    def send(self, request: Request) -> Reply:
        unconstrained = request.schema is not None and self.refuses(request.schema)
        quirks = tuple(sorted(self.quirks))
        fields = chat_fields(request, self._wording() | {"send_schema": not unconstrained})
        try:
            completion = self.post(fields)
        except StatusError as error:
            reply = self._reply_in(error, request, fields)
        else:
            if not (read := read_completion(completion, request)):
                raise no_completion(self.server, completion, request)
            reply = read
        if reply is None:
            return self.send(request)
        reply = reply._replace(unconstrained=unconstrained, quirks=quirks)
        self.recall(request, reply)
        return reply

    @abstractmethod
    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Send these fields with the model's name, and return the completion."""

    def _wording(self) -> dict[str, Any]:
        settings = settings_for(self.quirks)
        if "deepseek" in self.identity.lower() and "json_mode" not in self.quirks:
            settings["json_mode"] = True
        if "openrouter" in self.identity:
            settings["require_parameters"] = True
        return settings

    def _reply_in(self, error: StatusError, request: Request, sent: dict[str, Any]) -> Reply | None:
        """The reply that an error stands for, or None if the request can go now, reworded."""
        if CUT_OFF.search(error.text):
            read, spent = estimate_tokens(request.messages, request.tools), request.token_limit or 0
            return Reply("", "length", error.text, read, spent, reasoning_tokens=spent)
        error.check_params(self.server, request.params)
        if self._adapt(error, request, sent):
            if error.sent:
                raise AdaptedError(error.said_by(self.server)) from None
            return None
        if request.params and NO_ROUTE in error.text.lower():
            raise param_error(self.name, request.params, "None of its hosts takes them all.")
        error.billed = bill_of({"usage": error.usage}, request)
        return error.as_rejection(self.server, key_fix=self.key_fix, name_fix=self.name_fix)

    def _adapt(self, error: StatusError, request: Request, sent: dict[str, Any]) -> bool:
        if error.blames_prompt or not (
            error.status in (400, 422) or NO_ROUTE in error.text.lower()
        ):
            return False
        ours = sent.keys() - (request.params or {}).keys()
        field = next((f for f in REFUSALS if f in ours and REFUSALS[f].search(error.text)), None)
        if field is None:
            return False
        if field == "response_format" and sent[field] != JSON_MODE:
            if self._schemas_taken.setdefault(digest(request.schema or {}), False):
                # The server has taken this schema before, so no arm may lose it now.
                raise AttemptError(error.said_by(self.server))
            return True
        with self._adapting:
            if field == "temperature" and field not in self.quirks:
                logger.warning("%s takes no temperature, so it uses its own.", self.name)
            self.quirks |= {"json_mode" if field == "response_format" else field}
        return True


def without_path(url: str) -> str:
    """A base address, where the user gave the whole one."""
    return re.sub(rf"{PATH}/?(?=$|\?)", "", url.strip())


def settings_for(quirks: frozenset[str] = frozenset()) -> dict[str, Any]:
    return {
        "token_limit_field": "max_completion_tokens" if "max_tokens" in quirks else "max_tokens",
        "send_temperature": "temperature" not in quirks,
        "send_schema": True,
    }


def chat_fields(request: Request, settings: dict[str, Any]) -> dict[str, Any]:
    """A request's body but for the model's name, worded for a server with these settings."""
    params = request.params or {}
    fields: dict[str, Any] = {"messages": request.messages}
    if request.temperature is not None and settings["send_temperature"]:
        fields["temperature"] = request.temperature
    if request.max_tokens is not None and params.keys().isdisjoint(LIMIT_FIELDS):
        fields[settings["token_limit_field"]] = request.max_tokens
    if form := _answer_form(request, settings):
        fields["response_format"] = form
    if request.tools:
        fields["tools"] = request.tools
    fields |= params
    if settings.get("require_parameters") and (form or params):
        # Else OpenRouter may choose a host that ignores them.
        fields["provider"] = {"require_parameters": True} | params.get("provider", {})
    return fields


def _answer_form(request: Request, settings: dict[str, Any]) -> dict[str, Any] | None:
    if (schema := request.schema) is None:
        return None
    refused = settings.get("refused_schemas")
    if settings["send_schema"] and not (refused and digest(schema) in refused):
        return response_format(schema)
    # JSON mode gives an object, and is refused unless the prompt has the word.
    if settings.get("json_mode") and schema.get("type") == "object":
        has_word = any("json" in text_of(message).lower() for message in request.messages)
        return JSON_MODE if has_word else None
    return None
