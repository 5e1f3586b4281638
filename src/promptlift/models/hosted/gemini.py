"""Google's Gemini API."""

import re
from typing import Any

from promptlift.models.call import Message
from promptlift.models.endpoint import Endpoint
from promptlift.models.failures import param_error
from promptlift.models.hosted.route import THINKING_BUDGETS, Direct, Json, listed, merged_turns
from promptlift.models.messages import (
    SYSTEM_ROLES,
    called_names,
    calls_of,
    image_url,
    inline_data,
    parts_of,
    require_plain_parts,
    text_of,
)

ADDRESS = "https://generativelanguage.googleapis.com/v1beta"
OUTSIDE_CONFIG = ("safetySettings", "serviceTier", "cachedContent", "store", "toolConfig")
MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY"}
NO_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="
"""Google's stand-in for the signature that a call in a history must otherwise have."""
FINISHES = {
    "STOP": "stop",
    "MAX_TOKENS": "length",
    # The model wrote these wrongly, so they are its reply.
    **dict.fromkeys(("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"), "stop"),
    **dict.fromkeys(("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST"), "content_filter"),
    **dict.fromkeys(("PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY"), "content_filter"),
}


class Gemini(Direct):
    def __init__(self, model: str, key: str | None, address: str | None, timeout: float) -> None:
        endpoint = Endpoint(address or ADDRESS, key, key_header="x-goog-api-key")
        super().__init__(model, endpoint, f"/models/{model}:generateContent", timeout)

    def body(self, fields: Json) -> Json:
        fields = dict(fields)
        body: Json = _conversation(fields.pop("messages")) | {"generationConfig": {}}
        for name, value in fields.items():
            for native, setting in self._setting(name, value).items():
                place = body if native in ("tools", *OUTSIDE_CONFIG) else body["generationConfig"]
                place[native] = setting
        return body

    def completion(self, answer: Json) -> Json:
        if blocked := (answer.get("promptFeedback") or {}).get("blockReason"):
            choice = {"message": {"refusal": f"The prompt was blocked: {blocked}."}}
        else:
            choice = _choice((answer.get("candidates") or [{}])[0])
        usage = _usage(answer.get("usageMetadata") or {})
        return {"model": answer.get("modelVersion"), "choices": [choice], "usage": usage}

    def _setting(self, name: str, value: Any) -> Json:
        """A field in Gemini's words. One that it does not know, it refuses by name."""
        match name, value:
            case "max_tokens" | "max_completion_tokens", _:
                return {"maxOutputTokens": value}
            case "tools", _:
                return {"tools": _tools(value)}
            case "response_format", {"json_schema": {"schema": schema}}:
                return {"responseMimeType": "application/json", "responseJsonSchema": schema}
            case "response_format", {"type": "json_object"}:
                return {"responseMimeType": "application/json"}
            case "reasoning_effort", _:
                return {"thinkingConfig": self._thinking(value)}
            case "stop", _:
                return {"stopSequences": listed(value)}
            case "tool_choice", str() if value in MODES:
                return {"toolConfig": {"functionCallingConfig": {"mode": MODES[value]}}}
            case "tool_choice", {"function": {"name": tool}}:
                only = {"mode": "ANY", "allowedFunctionNames": [tool]}
                return {"toolConfig": {"functionCallingConfig": only}}
        return {re.sub(r"_(\w)", lambda found: found[1].upper(), name): value}

    def _thinking(self, effort: Any) -> Json:
        """Gemini 2 takes a budget of tokens, and later ones a level, with no way to turn it off."""
        if self.model.startswith("gemini-2") and str(effort) in ("none", *THINKING_BUDGETS):
            return {"thinkingBudget": THINKING_BUDGETS.get(effort, 0)}
        if effort not in ("minimal", "low", "medium", "high"):
            raise param_error(self.model, ["reasoning_effort"], f"It knows no effort {effort!r}.")
        return {"thinkingLevel": effort}


def _conversation(messages: list[Message]) -> Json:
    names = called_names(messages)
    system = [part for each in messages if each["role"] in SYSTEM_ROLES for part in _parts(each)]
    turns = [_turn(each, names) for each in messages if each["role"] not in SYSTEM_ROLES]
    contents = [{"role": role, "parts": parts} for role, parts in merged_turns(turns)]
    return {"contents": contents} | ({"systemInstruction": {"parts": system}} if system else {})


def _turn(message: Message, names: dict[str, str]) -> tuple[str, list[Json]]:
    parts = _parts(message)
    if message["role"] == "tool":
        name = names.get(message["tool_call_id"]) or message.get("name")
        result = {"functionResponse": {"name": name, "response": {"result": text_of(message)}}}
        return "user", [result, *(part for part in parts if "text" not in part)]
    for call in calls_of(message):
        function = {"name": call["name"], "args": call["arguments"]}
        parts.append({"functionCall": function, "thoughtSignature": NO_SIGNATURE})
    return "model" if message["role"] == "assistant" else "user", parts


def _parts(message: Message) -> list[Json]:
    require_plain_parts(message, "Gemini")
    return list(map(_part, parts_of(message)))


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"text": part["text"]}
    if inline := inline_data(url := image_url(part)):
        return {"inlineData": {"mimeType": inline[0], "data": inline[1]}}
    from mimetypes import guess_type

    return {"fileData": {"mimeType": guess_type(url)[0] or "image/jpeg", "fileUri": url}}


def _tools(tools: list[Json]) -> list[Json]:
    names = {"name": "name", "description": "description", "parameters": "parametersJsonSchema"}
    declared = [
        {
            native: tool["function"][name]
            for name, native in names.items()
            if name in tool["function"]
        }
        for tool in tools
        if "function" in tool
    ]
    return [{"functionDeclarations": declared}, *(t for t in tools if "function" not in t)]


def _choice(candidate: Json) -> Json:
    parts = (candidate.get("content") or {}).get("parts") or []
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    message = {
        "content": "".join(part.get("text", "") for part in parts if not part.get("thought")),
        "tool_calls": [
            {
                "id": call.get("id"),
                "function": {"name": call["name"], "arguments": call.get("args")},
            }
            for call in calls
        ],
    }
    reason = candidate.get("finishReason")
    return {"message": message, "finish_reason": reason and FINISHES.get(reason, "error")}


def _usage(counts: Json) -> Json:
    thoughts = counts.get("thoughtsTokenCount", 0)
    return {
        "prompt_tokens": counts.get("promptTokenCount"),
        "completion_tokens": counts.get("candidatesTokenCount", 0) + thoughts,
        "prompt_tokens_details": {"cached_tokens": counts.get("cachedContentTokenCount")},
        "completion_tokens_details": {"reasoning_tokens": thoughts},
    }
