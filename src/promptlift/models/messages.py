"""What a message in OpenAI's form holds: text, images and tool calls."""

import json
from collections.abc import Iterable
from typing import Any

from promptlift.models.call import Message, ModelError, ToolCall
from promptlift.models.failures import parse_json

SYSTEM_ROLES = ("system", "developer")
IMAGE_TOKENS = 1000
"""About what providers bill for a photo. It goes by the pixels, not by the file's size."""


def parts_of(message: Message) -> list[dict[str, Any]]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def images_of(message: Message) -> list[str]:
    """The address of each image, which may be a data URL."""
    if isinstance(message.get("content"), str):
        return []
    return [image_url(part) for part in parts_of(message) if part.get("type") == "image_url"]


def image_url(part: dict[str, Any]) -> str:
    image = part["image_url"]
    return image if isinstance(image, str) else image["url"]


def inline_data(url: str) -> tuple[str, str] | None:
    """The media type and the base64 of a data URL, or None for an address."""
    head, _, data = url.partition(",")
    return (head.removeprefix("data:").partition(";")[0], data) if url[:5] == "data:" else None


def require_plain_parts(message: Message, server: str) -> None:
    for part in parts_of(message):
        if part.get("type") not in ("text", "image_url"):
            raise ModelError(f"{server} takes text and images here, not {part.get('type')!r}.")


def calls_of(message: Message) -> tuple[ToolCall, ...]:
    return tuple(
        {
            "id": call.get("id") or f"call_{index}",
            "name": call["function"]["name"],
            "arguments": _arguments(call["function"].get("arguments")),
        }
        for index, call in enumerate(message.get("tool_calls") or ())
    )


def assistant_turn(text: str, calls: Iterable[ToolCall] = ()) -> Message:
    """A reply as a turn of the conversation that goes on."""
    written = [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": _written(call["arguments"])},
        }
        for call in calls
    ]
    if not written:
        return {"role": "assistant", "content": text}
    return {"role": "assistant", "content": text or None, "tool_calls": written}


def called_names(messages: list[Message]) -> dict[str, str]:
    """Each call's tool, by the id with which a `tool` turn answers it."""
    return {call["id"]: call["name"] for message in messages for call in calls_of(message)}


def tokens_in(text: str) -> int:
    return (len(text.encode(errors="replace")) + 3) // 4


def estimate_tokens(messages: list[Message], tools: list[dict[str, Any]] | None = None) -> int:
    """About how many tokens a prompt has, with no tokenizer: four bytes each, and the framing."""
    tokens = len(json.dumps(tools)) // 4 if tools else 0
    for message in messages:
        tokens += len(text_of(message).encode(errors="replace")) // 4 + 4
        tokens += IMAGE_TOKENS * len(images_of(message))
        if calls := message.get("tool_calls"):
            tokens += len(json.dumps(calls)) // 4
    return tokens


def without_images(messages: list[Message]) -> list[Message]:
    """The messages with a short mark for each image, to be measured or shown."""
    mark = {"type": "text", "text": "[image]"}
    return [
        message | {"content": [mark if "image_url" in part else part for part in parts_of(message)]}
        if images_of(message)
        else message
        for message in messages
    ]


def _arguments(written: Any) -> Any:
    if not isinstance(written, str):
        return written or {}
    arguments = parse_json(written or "{}")
    return arguments if isinstance(arguments, dict) else written


def _written(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
