"""Requests and replies, between the gateway's form and DSPy's."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from dspy import lm15
from dspy._vendor.lm15.serde import response_from_dict, response_to_dict
from dspy.adapters.base import Prompt
from dspy.clients.call_result import response_text
from dspy.clients.lm15_boundary import request_kwargs
from dspy.clients.requests import build_request

from promptlift.models.call import FINISHES, Message, Reply, Request
from promptlift.models.chat import chat_fields, settings_for
from promptlift.models.messages import estimate_tokens

NO_DOWNLOADS = "LITELLM_LOCAL_MODEL_COST_MAP"
_environment = RLock()


@contextmanager
def bundled_model_table() -> Iterator[None]:
    """DSPy downloads its table of models on first use, unless a variable says not to."""
    with _environment:
        is_unset = NO_DOWNLOADS not in os.environ
        os.environ.setdefault(NO_DOWNLOADS, "True")
        try:
            yield
        finally:
            if is_unset:
                del os.environ[NO_DOWNLOADS]


def request_from_dspy(native: lm15.Request, *, lift_schema: bool) -> Request:
    """With `lift_schema`, for a model that takes a schema but no `response_format`."""
    if (messages := _plain_messages(native)) is not None:
        config = native.config
        return Request(messages, None, config.temperature, config.max_tokens, native=native)
    params = request_kwargs(native, "chat")
    form = params.get("response_format") or {}
    lifted = lift_schema and form.get("type") == "json_schema" and params.pop("response_format")
    return Request(
        params.pop("messages"),
        schema=lifted["json_schema"]["schema"] if lifted else None,
        temperature=params.pop("temperature", None),
        max_tokens=params.pop("max_completion_tokens", None),
        tools=params.pop("tools", None),
        params=params or None,
        native=native,
    )


def _plain_messages(native: lm15.Request) -> list[Message] | None:
    """Those of a request that is only text and a temperature and limit, which most are."""
    config, system = native.config, native.system
    usual = lm15.Config(temperature=config.temperature, max_tokens=config.max_tokens)
    if native.tools or config != usual or not isinstance(system, str | None):
        return None
    messages = [{"role": "system", "content": system}] if system else []
    for turn in native.messages:
        if turn.role not in ("user", "assistant") or [p.type for p in turn.parts] != ["text"]:
            return None
        messages.append({"role": turn.role, "content": turn.parts[0].text})
    return messages


def request_to_dspy(request: Request, lm: Any) -> lm15.Request:
    """The request as this LM would build it. The LM's own settings fill those that it leaves."""
    options = chat_fields(request, settings_for())
    read = lm15.request_from_openai_chat({"model": lm.model, "messages": options.pop("messages")})
    return build_request(lm, Prompt(read.messages, read.system), options)


def reply_from_dspy(response: lm15.Response, request: Request) -> Reply:
    text, usage = response_text(response) or "", response.usage
    read = usage.input_tokens or estimate_tokens(request.messages, request.tools)
    written = usage.output_tokens or (len(text) + 3) // 4
    is_plain = response.logprobs is None and all(p.type == "text" for p in response.message.parts)
    return Reply(
        text,
        FINISHES.get(response.finish_reason, "stop"),
        input_tokens=read,
        # Some servers count thinking in the total alone.
        output_tokens=max(written, (usage.total_tokens or 0) - read),
        tool_calls=tuple(
            {"id": call.id, "name": call.name, "arguments": call.input}
            for call in response.tool_calls
        ),
        model=response.model or "",
        reasoning_tokens=usage.reasoning_tokens or 0,
        cache_read_tokens=usage.cache_read_tokens or 0,
        cache_write_tokens=usage.cache_write_tokens or 0,
        native=None if is_plain else response_to_dict(response),
    )


def reply_to_dspy(reply: Reply, model: str) -> lm15.Response:
    if reply.native:
        return response_from_dict(reply.native)
    calls = [
        lm15.ToolCallPart(call["id"] or f"call_{at}", call["name"], _as_object(call["arguments"]))
        for at, call in enumerate(reply.tool_calls)
    ]
    texts = [lm15.TextPart(reply.text)] if reply.text or not calls else []
    finish = {"length": "length", "refused": "content_filter"}.get(reply.finish)
    return lm15.Response(
        id=None,
        model=reply.model or model,
        message=lm15.Message.assistant([*texts, *calls]),
        finish_reason=finish or ("tool_call" if calls else "stop"),
        usage=lm15.Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens),
    )


def _as_object(arguments: Any) -> dict[str, Any]:
    """Arguments that are no JSON object take the form that DSPy gives them."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return arguments if isinstance(arguments, dict) else {"partial_json": text}
