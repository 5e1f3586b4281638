"""The grader of the tool calls that a reply asks for."""

from collections import Counter
from typing import Any

from promptlift.grading.base import Score, built_in
from promptlift.grading.jsontext import parse_json
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import as_list, canonical
from promptlift.phrasing import clip, listings

Call = dict[str, Any]
_CALL_KEYS = {"name", "arguments", "id", "type", "index", "call_id", "result", "error"}


def as_calls(value: Any) -> list[Call] | None:
    """A call or a list of them, in our form or OpenAI's, as `{"name", "arguments"}` each."""
    value = parse_json(value) if isinstance(value, str) else value
    if not isinstance(value, dict | list):
        return None
    calls = []
    for each in as_list(value):
        call = each.get("function", each) if isinstance(each, dict) else None
        if not (isinstance(call, dict) and {"name", "arguments"} <= call.keys() <= _CALL_KEYS):
            return None
        arguments = call["arguments"] or {}
        if isinstance(arguments, str) and isinstance(parsed := parse_json(arguments), dict):
            arguments = parsed
        calls.append({"name": call["name"], "arguments": arguments})
    return calls


def is_calls(gold: Any) -> bool:
    return as_calls(gold) is not None


def _counted(calls: list[Call]) -> Counter[str]:
    """A strict schema makes a model write null for an argument that it leaves out."""
    texts: Counter[str] = Counter()
    for call in calls:
        if isinstance(given := call["arguments"], dict):
            given = {name: value for name, value in given.items() if value is not None}
        texts[f"{call['name']} {canonical(given, ordered=True)}"] += 1
    return texts


def _made(reply: ParsedReply, native: list[Call] | None) -> Counter[str]:
    """The native calls where tools were offered, and else those that the text spells out."""
    if native is not None:
        native = [{"arguments": {}} | call for call in native]
    return _counted(as_calls(reply.data if native is None else native) or [])


def _read_calls(reply: ParsedReply, tool_calls: list[Call] | None = None) -> str:
    return "; ".join(sorted(_made(reply, tool_calls).elements())) or "no call"


@built_in(reads=_read_calls, expects="calls", surely_takes=is_calls)
def tool_calls(
    reply: ParsedReply, expected: Any, tool_calls: list[Call] | None = None
) -> Score | None:
    """1 if the reply makes just the gold's calls, by name and arguments, in any order."""
    if (calls := as_calls(expected)) is None:
        return None
    gold, made = _counted(calls), _made(reply, tool_calls)
    if gold == made:
        return Score(1.0, "Makes just the expected calls." if gold else "Rightly calls no tool.")
    missing, extra = (
        [clip(c, 160) for c in side.elements()] for side in (gold - made, made - gold)
    )
    return Score(0.0, listings({"Missing calls": missing, "Extra calls": extra}))
