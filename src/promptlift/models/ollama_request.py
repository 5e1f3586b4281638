"""A request in the form of Ollama's native API."""

from typing import Any

from promptlift.models.call import Message, ModelError, Request
from promptlift.models.failures import param_error
from promptlift.models.messages import (
    SYSTEM_ROLES,
    called_names,
    calls_of,
    images_of,
    inline_data,
    require_plain_parts,
    text_of,
)

FIELDS = ("think", "format", "keep_alive", "logprobs", "top_logprobs")
OPTIONS = (
    *("temperature", "seed", "stop", "top_k", "top_p", "min_p", "typical_p", "num_keep"),
    *("repeat_last_n", "repeat_penalty", "presence_penalty", "frequency_penalty"),
    *("num_batch", "num_gpu", "main_gpu", "use_mmap", "num_thread"),
)


def ollama_fields(request: Request, settings: dict[str, Any]) -> dict[str, Any]:
    """A request's body but for the model's name."""
    names = called_names(request.messages)
    messages = [_message(message, names) for message in request.messages]
    fields = {"messages": messages, "stream": False, **settings}
    options = {
        "temperature": request.temperature,
        "seed": request.sample,
        "num_predict": request.token_limit,
        "num_ctx": fields.pop("num_ctx"),
    }
    fields["options"] = {name: value for name, value in options.items() if value is not None}
    if request.schema is not None:
        fields["format"] = request.schema
    if request.tools:
        fields["tools"] = request.tools
    for name, value in (request.params or {}).items():
        _set(fields, name, value)
    return fields


def _set(fields: dict[str, Any], name: str, value: Any) -> None:
    match name, value:
        case ("max_tokens" | "max_completion_tokens", _) | ("tool_choice", "auto"):
            pass  # The limit is set, and the choice is Ollama's only one.
        case "reasoning_effort", _:
            fields["think"] = value != "none" and value
        case "response_format", {"type": "json_object"}:
            fields["format"] = "json"
        case "response_format", {"json_schema": {"schema": schema}}:
            fields["format"] = schema
        case "stop", str():
            fields["options"]["stop"] = [value]
        case "options", dict():
            for option in value.items():
                _set(fields, *option)
        case _ if name in OPTIONS:
            fields["options"][name] = value
        case _ if name in FIELDS:
            fields[name] = value
        case "num_ctx" | "num_predict", _:
            raise param_error("Ollama", [name], "--context and --max-tokens set those.")
        case _:
            raise param_error("Ollama", [name], "It would ignore it.")


def _message(message: Message, names: dict[str, str]) -> Message:
    require_plain_parts(message, "Ollama")
    role = "system" if message["role"] in SYSTEM_ROLES else message["role"]
    native: Message = {"role": role, "content": text_of(message)}
    if images := images_of(message):
        native["images"] = list(map(_base64, images))
    if calls := calls_of(message):
        native["tool_calls"] = [
            {"id": call["id"], "function": {"name": call["name"], "arguments": call["arguments"]}}
            for call in calls
        ]
    if (answered := message.get("tool_call_id")) in names:
        native |= {"tool_call_id": answered, "tool_name": names[answered]}
    return native


def _base64(url: str) -> str:
    if inline := inline_data(url):
        return inline[1]
    raise ModelError("Ollama does not fetch an image from an address. Give the image as a file.")
