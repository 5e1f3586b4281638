"""Conversations and tools, as people store them, into OpenAI's form."""

from collections.abc import Collection
from typing import Any

from promptlift.data.cells import parse, unpacked
from promptlift.data.example import as_text
from promptlift.data.objects import is_a, plain
from promptlift.errors import PromptliftError
from promptlift.grading.values import as_list

Message = dict[str, Any]

ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool")},
    **dict.fromkeys(
        ("gpt", "chatgpt", "ai", "model", "bing", "bard", "function_call"), "assistant"
    ),
    **dict.fromkeys(("function", "observation"), "tool"),
    "human": "user",
}


def is_conversation(value: Any) -> bool:
    """Whether this is a list of turns, in OpenAI's form or ShareGPT's."""
    return isinstance(value, list) and bool(value) and all(_speaker(t) in ROLES for t in value)


def is_history(value: Any) -> bool:
    return is_a(value, "dspy", "History")


def ends_in_reply(value: Any) -> bool:
    return is_conversation(value) and ROLES[_speaker(value[-1])] == "assistant"


def _speaker(turn: Any) -> str:
    if not isinstance(turn, dict) or turn.keys().isdisjoint(
        ("content", "value", "tool_calls", "function_call")
    ):
        return ""
    return str(turn.get("role") or turn.get("from")).casefold()


def as_messages(turns: list[dict[str, Any]]) -> list[Message]:
    """A copy in OpenAI's form, in which each call has an id and each result names its call."""
    messages: list[Message] = []
    unanswered: list[str] = []
    for number, turn in enumerate(turns):
        content = turn.get("content", turn.get("value"))
        calls = turn.get("tool_calls") or turn.get("function_call") or []
        if _speaker(turn) == "function_call":
            content, calls = None, unpacked(content)
        message: Message = {"role": ROLES[_speaker(turn)], "content": content}
        if calls:
            message["tool_calls"] = [
                _call(call, f"call_{number}_{place}") for place, call in enumerate(as_list(calls))
            ]
            if not content and messages and "tool_calls" in messages[-1]:
                # ShareGPT gives each of several calls at once a turn of its own.
                earlier = messages.pop()
                message = earlier | {"tool_calls": earlier["tool_calls"] + message["tool_calls"]}
            unanswered = [call["id"] for call in message["tool_calls"]]
        if message["role"] == "tool":
            next_call = unanswered.pop(0) if unanswered else f"call_{number}"
            message["tool_call_id"] = turn.get("tool_call_id") or next_call
        elif turn.get("name"):
            message["name"] = turn["name"]
        messages.append(message)
    return messages


def _call(call: Any, default_id: str) -> dict[str, Any]:
    function = (call.get("function") or call) if isinstance(call, dict) else None
    if not isinstance(function, dict) or not function.get("name"):
        raise PromptliftError('a tool call has no name. Write {"name": ..., "arguments": {...}}.')
    arguments = as_text(plain(function.get("arguments") or {}))
    if arguments.startswith('"') and isinstance(inner := parse(arguments), str):
        arguments = inner  # Encoded twice, as in some of OpenAI's own examples.
    return {
        "id": call.get("id") or default_id,
        "type": "function",
        "function": {"name": function["name"], "arguments": arguments},
    }


def history_turns(history: Any, inputs: Collection[str]) -> list[dict[str, Any]]:
    """A dspy.History as turns: in each exchange the user gave the inputs, and got the rest."""
    if is_conversation(history.messages):
        return list(history.messages)
    turns = []
    for exchange in history.messages:
        asked = [name for name in exchange if name in inputs] or list(exchange)[:1]
        answered = [name for name in exchange if name not in asked]
        for role, names in (("user", asked), ("assistant", answered)):
            if names:
                texts = {name: as_text(plain(exchange[name])) for name in names}
                turns.append({"role": role, "content": labelled(texts)})
    return turns


def labelled(texts: dict[str, str]) -> str:
    """One text as it is, and several as `name: text` lines."""
    if len(texts) == 1:
        return next(iter(texts.values()))
    return "\n".join(f"{name}: {text}" for name, text in texts.items() if text.strip())


def tool_definitions(cell: Any) -> list[dict[str, Any]] | None:
    """A cell's tools in OpenAI's form, or None if it holds something else."""
    tools = unpacked(cell)
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        return None
    functions = [tool.get("function", tool) for tool in tools]
    if not all(isinstance(function, dict) and "name" in function for function in functions):
        return None
    return [{"type": "function", "function": _function(function)} for function in functions]


def _function(given: dict[str, Any]) -> dict[str, Any]:
    renamed = {"input_schema": "parameters"}  # As Anthropic calls it.
    return {renamed.get(key, key): plain(value) for key, value in given.items() if key != "type"}
