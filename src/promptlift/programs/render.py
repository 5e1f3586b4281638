"""Builds a stage's messages. Standard library only: exports carry this source.

A value is text, a list of content parts, or a conversation: a list of chat messages.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from promptlift.programs.retrieval import index_of

PLACEHOLDER = re.compile(r'\{\{\s*(\w[^{}":\n]*?)\s*\}\}|\{(\w[^{}":\n]*)\}')


def placeholders_in(template: str) -> list[str]:
    return list(dict.fromkeys(found[1] or found[2] for found in PLACEHOLDER.finditer(template)))


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill `{name}` and `{{name}}` in one pass, so that braces inside a value stay text."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1] or found[2], found[0]), template)


def plain_text(value: Any) -> str:
    """A value's words alone."""
    if isinstance(value, str):
        return value
    return "\n".join(plain_text(each.get("content") or each.get("text") or "") for each in value)


def fill_turn(turn: Mapping[str, str], values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A turn, filled. A conversation's earlier turns go ahead of it, and its last into it."""
    role, template = turn["role"], turn["content"]
    named = {name: values[name] for name in placeholders_in(template) if name in values}
    earlier: list[dict[str, Any]] = []
    for name, value in named.items():
        if isinstance(value, list) and value and "role" in value[0]:
            asks = value[-1]["role"] == "user"
            earlier += value[: len(value) - asks]
            named[name] = value[-1]["content"] if asks else ""
    if all(isinstance(value, str) for value in named.values()):
        content: Any = fill(template, named)
    else:
        content = content_parts(template, named)
    return [*earlier, {"role": role, "content": content}] if content or not earlier else earlier


def content_parts(template: str, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    texts = {name: value for name, value in values.items() if isinstance(value, str)}
    parts, start = [], 0
    for found in PLACEHOLDER.finditer(template):
        if isinstance(value := values.get(found[1] or found[2]), list):
            parts += [
                {"type": "text", "text": fill(template[start : found.start()], texts)},
                *value,
            ]
            start = found.end()
    parts.append({"type": "text", "text": fill(template[start:], texts)})
    return [part for part in parts if part.get("text", "other").strip()]


def reply_turns(reply: str, calls_tools: bool, number: int) -> list[dict[str, Any]]:
    """A demo's reply. Servers want a result after each tool call, so it gets a short one."""
    calls = json.loads(reply) if calls_tools and reply.startswith('[{"name"') else []
    if not calls:
        return [{"role": "assistant", "content": reply}]
    written = [
        {
            "id": f"demo{number:03}{at:02}",
            "type": "function",
            "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])},
        }
        for at, call in enumerate(calls)
    ]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": "Done."} for call in written]
    return [{"role": "assistant", "content": None, "tool_calls": written}, *results]


def nearest_demos(
    pool: Sequence[Any], value: Any, count: int, group: str | None, indexer: Any = None
) -> list[Any]:
    """The demos most like the input, one a group, the nearest last. None is of the row's group."""
    texts = (plain_text(demo["values"]["input"]) for demo in pool)
    index = indexer(pool, texts) if indexer else index_of(tuple(texts))
    nearest: dict[object, Any] = {}
    for at in index.nearest(plain_text(value)):
        if len(nearest) == count:
            break
        if group is None or pool[at].get("group") != group:
            nearest.setdefault(pool[at].get("group", at), pool[at])
    return list(reversed(nearest.values()))


def build_messages(
    stage: Mapping[str, Any], values: Mapping[str, Any], group: str | None = None
) -> list[dict[str, Any]]:
    """The stage's turns, filled. Each demo repeats the last user turn and answers it."""
    turns = [{"role": stage["role"], "content": stage["instruction"]}, *stage["turns"]]
    question = max(at for at, turn in enumerate(turns) if turn["role"] == "user")
    demos = stage["demos"]
    if stage["retrieve"]:
        demos = nearest_demos(demos, values["input"], stage["retrieve"], group)
    messages = [message for turn in turns[:question] for message in fill_turn(turn, values)]
    asked = [message for turn in turns[question:] for message in fill_turn(turn, values)]
    # A conversation's own system message joins ours, ahead of the demos.
    while len(asked) > 1 and asked[0]["role"] in ("system", "developer"):
        own = asked.pop(0)
        if messages and messages[-1]["role"] == "system" and (ours := messages.pop()["content"]):
            own = {**own, "content": f"{plain_text(ours)}\n\n{plain_text(own['content'])}"}
        messages.append(own)
    for number, demo in enumerate(demos):
        shown = fill_turn(turns[question], demo["values"])
        messages += [each for each in shown if each["role"] not in ("system", "developer")]
        messages += reply_turns(demo["reply"], stage["calls_tools"], number)
    return [each for each in messages if each["role"] != "system" or each["content"]] + asked
