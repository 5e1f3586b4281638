"""Anthropic's Messages API."""

import re
from typing import Any

from promptlift.models.call import Message, Request
from promptlift.models.endpoint import Endpoint
from promptlift.models.failures import param_error
from promptlift.models.hosted.claude_schemas import for_claude
from promptlift.models.hosted.prompt_cache import PromptCache
from promptlift.models.hosted.route import THINKING_BUDGETS, Direct, Json, listed, merged_turns
from promptlift.models.messages import (
    SYSTEM_ROLES,
    calls_of,
    image_url,
    inline_data,
    parts_of,
    require_plain_parts,
)
from promptlift.models.prices import listing

ADDRESS = "https://api.anthropic.com"
VERSION = "2023-06-01"
"""The one that DSPy and LiteLLM use. The next takes no temperature."""
UNLISTED_MAX_TOKENS = 16384
CHOICES = {"auto": "auto", "none": "none", "required": "any"}


class Anthropic(Direct):
    def __init__(
        self, model: str, key: str | None, address: str | None, timeout: float, *, is_token: bool
    ) -> None:
        base = re.sub(r"/v1(/messages)?/?(?=$|\?)", "", address or ADDRESS)
        key_header = None if is_token else "x-api-key"
        endpoint = Endpoint(
            base, key, key_header=key_header, headers={"anthropic-version": VERSION}
        )
        super().__init__(model, endpoint, "/v1/messages", timeout)
        self._listed = listing(f"anthropic/{model}")
        self._cache = PromptCache(self._listed.get("prompt_cache_min_tokens", 1024))

    def token_limit(self, request: Request) -> int | None:
        effort = (request.params or {}).get("reasoning_effort")
        return request.token_limit and request.token_limit + self._budget(effort)

    def body(self, fields: Json) -> Json:
        fields = dict(fields)
        body = {"model": self.model, **_conversation(fields.pop("messages"))}
        limit = fields.pop("max_completion_tokens", None) or fields.pop("max_tokens", None)
        # The limit covers the thinking, so a budget comes on top of the room for the answer.
        limit = limit and limit + self._budget(fields.get("reasoning_effort"))
        body["max_tokens"] = limit or self._listed.get("max_output_tokens", UNLISTED_MAX_TOKENS)
        for name, value in fields.items():
            for native, setting in self._setting(name, value).items():
                body[native] = body[native] | setting if native in body else setting
        if "tool_choice" in body:
            body["tool_choice"] = {"type": "auto"} | body["tool_choice"]
        self._cache.mark(body)
        return body

    def completion(self, answer: Json) -> Json:
        blocks, usage = answer["content"], answer.get("usage") or {}
        message = {
            "content": blocks,
            "refusal": (answer.get("stop_details") or {}).get("explanation"),
            "tool_calls": [
                {
                    "id": block["id"],
                    "function": {"name": block["name"], "arguments": block["input"]},
                }
                for block in blocks
                if block["type"] == "tool_use"
            ],
        }
        return {
            "model": answer.get("model"),
            "choices": [{"message": message, "finish_reason": answer.get("stop_reason")}],
            "usage": _usage(usage),
        }

    def _setting(self, name: str, value: Any) -> Json:
        """A field in Anthropic's words. One that it does not know, it refuses by name."""
        match name, value:
            case "tools", _:
                return {"tools": list(map(_tool, value))}
            case "response_format", {"json_schema": {"schema": schema}}:
                form = {"type": "json_schema", "schema": for_claude(schema)}
                return {"output_config": {"format": form}}
            case "reasoning_effort", _:
                return self._thinking(value)
            case "stop", _:
                return {"stop_sequences": listed(value)}
            case "tool_choice", str() if value in CHOICES:
                return {"tool_choice": {"type": CHOICES[value]}}
            case "tool_choice", {"function": {"name": tool}}:
                return {"tool_choice": {"type": "tool", "name": tool}}
            case "parallel_tool_calls", _:
                return {"tool_choice": {"disable_parallel_tool_use": not value}}
            case "user", _:
                return {"metadata": {"user_id": value}}
        return {name: value}

    def _thinking(self, effort: Any) -> Json:
        if effort == "none":
            return {"thinking": {"type": "disabled"}}
        if budget := self._budget(effort):
            return {"thinking": {"type": "enabled", "budget_tokens": budget}}
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}

    def _budget(self, effort: Any) -> int:
        """Older models take a budget of tokens. The others, and any too new to list, an effort."""
        is_adaptive = self._listed.get("supports_adaptive_thinking") or not self._listed
        if is_adaptive or effort in (None, "none"):
            return 0
        if str(effort) not in THINKING_BUDGETS:
            raise param_error(self.model, ["reasoning_effort"], f"It knows no effort {effort!r}.")
        return THINKING_BUDGETS[effort]


def _conversation(messages: list[Message]) -> Json:
    system = [b for each in messages if each["role"] in SYSTEM_ROLES for b in _content(each)]
    turns = merged_turns([_turn(each) for each in messages if each["role"] not in SYSTEM_ROLES])
    conversation = {"messages": [{"role": role, "content": blocks} for role, blocks in turns]}
    return conversation | ({"system": system} if system else {})


def _turn(message: Message) -> tuple[str, list[Json]]:
    blocks = _content(message)
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}
        return "user", [result]
    for call in calls_of(message):
        use = {"id": call["id"], "name": call["name"], "input": call["arguments"]}
        blocks.append({"type": "tool_use", **use})
    return message["role"], blocks


def _content(message: Message) -> list[Json]:
    require_plain_parts(message, "Anthropic")
    return [_block(part) for part in parts_of(message) if part.get("text") != ""]


def _block(part: Json) -> Json:
    if part["type"] == "text":
        return dict(part)
    if inline := inline_data(url := image_url(part)):
        source = {"type": "base64", "media_type": inline[0], "data": inline[1]}
        return {"type": "image", "source": source}
    return {"type": "image", "source": {"type": "url", "url": url}}


def _tool(tool: Json) -> Json:
    if (function := tool.get("function")) is None:
        return dict(tool)
    kept = {
        name: function[name] for name in ("name", "description", "strict") if function.get(name)
    }
    return kept | {"input_schema": function.get("parameters") or {"type": "object"}}


def _usage(usage: Json) -> Json:
    """Anthropic counts the input that its cache gave or took apart from the rest."""
    read, written = (usage.get(f"cache_{use}_input_tokens") or 0 for use in ("read", "creation"))
    thinking = (usage.get("output_tokens_details") or {}).get("thinking_tokens")
    return {
        "prompt_tokens": (usage.get("input_tokens") or 0) + read + written,
        "completion_tokens": usage.get("output_tokens"),
        "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        "completion_tokens_details": {"reasoning_tokens": thinking},
    }
