"""A caller's inputs as the values of a row. Standard library only: exports carry this source."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

TURN_KEYS = {"content", "tool_calls"}
IMAGE_STARTS = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"RIFF"}


def row_values(
    given: Mapping[str, Any], inputs: Mapping[str, str], needed: Sequence[str]
) -> dict[str, Any]:
    """What the placeholders are filled with. `inputs` has the kind of each, by its name."""
    given = {name: value for name, value in given.items() if value is not ...}
    named = given.keys() & inputs.keys()
    if len(inputs) == 1 and not named and "input" in given:
        given[next(iter(inputs))] = given.pop("input")
    # `input` may stand for all of several inputs, as one text.
    is_whole = len(inputs) > 1 and "input" in given
    is_whole = is_whole and (named == {"input"} if "input" in inputs else named != inputs.keys())
    required = needed if is_whole else [*inputs, *needed]
    if missing := [name for name in dict.fromkeys(required) if name not in given]:
        raise TypeError(f"The prompt needs the input {', '.join(map(repr, missing))}.")
    values = {name: as_value(value, inputs.get(name, "text")) for name, value in given.items()}
    return values if is_whole else values | {"input": whole({n: values[n] for n in inputs})}


def as_value(value: Any, kind: str) -> Any:
    """Text, a list of content parts, or a list of chat messages."""
    if is_conversation(value) or are_parts(value):
        return value
    members = value if isinstance(value, list) else [value]
    if kind == "image":
        return [image_part(each) for each in members if each] or ""
    if kind == "options" and isinstance(value, list):
        return "".join(f"\n{chr(65 + at)}. {as_text(each)}" for at, each in enumerate(value))
    if kind == "conversation" and value and not isinstance(value, str):
        raise TypeError('Give a conversation as a list of {"role": ..., "content": ...}.')
    return as_text(value)


def is_conversation(value: Any) -> bool:
    return are_objects(value) and all("role" in turn and turn.keys() & TURN_KEYS for turn in value)


def are_parts(value: Any) -> bool:
    return are_objects(value) and all(
        part.get("type") in ("text", "image_url") and part["type"] in part for part in value
    )


def are_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def image_part(image: str | Path | bytes) -> dict[str, Any]:
    """From a URL, a path or a file's bytes."""
    if not (isinstance(image, str) and image.startswith(("http://", "https://", "data:"))):
        data = image if isinstance(image, bytes) else Path(image).read_bytes()
        kind = next((name for name, start in IMAGE_STARTS.items() if re.match(start, data)), None)
        if kind is None:
            raise ValueError("An image must be a PNG, JPEG, GIF or WebP.")
        image = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": image}}


def whole(values: Mapping[str, Any]) -> Any:
    """The conversations, and then one user turn of the other inputs."""
    chats = {name: value for name, value in values.items() if is_conversation(value)}
    turns = [turn for chat in chats.values() for turn in chat]
    content = joined({name: value for name, value in values.items() if name not in chats})
    if not turns:
        return content
    if content:
        return [*turns, {"role": "user", "content": content}]
    if turns[-1]["role"] == "assistant":
        raise ValueError("The conversation ends in a reply. End it with the turn to be answered.")
    return turns if turns[-1]["role"] == "tool" else [*turns[:-1], turns[-1] | {"role": "user"}]


def joined(values: Mapping[str, Any]) -> Any:
    """One input as it is, and several with their names."""
    if len(values) == 1:
        return next(iter(values.values()))
    parts = []
    for name, value in values.items():
        if isinstance(value, list):
            parts += [{"type": "text", "text": f"{name}:"}, *value]
        elif value.strip():
            parts.append({"type": "text", "text": f"{name}: {value}"})
    if all(isinstance(value, str) for value in values.values()):
        return "\n".join(part["text"] for part in parts)
    return parts
