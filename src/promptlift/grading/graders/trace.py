"""Graders of how a reply came about: its tool calls and its samples."""

import math
from collections import Counter
from typing import Any

from promptlift.grading.base import MARK, Grader, Score, built_in
from promptlift.grading.graders.answers import label_accuracy, numeric_close
from promptlift.grading.graders.calls import Call
from promptlift.grading.graders.fields import field_f1
from promptlift.grading.numerals import parse_number
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import canonical_text, items
from promptlift.phrasing import clip, listing, listings
from promptlift.text import fold


@built_in(kind="support")
def tool_success(tool_calls: list[Call]) -> Score:
    """Share of the tool calls that returned a result, not an error."""
    if not tool_calls:
        return Score(0.0, "No tool was called.")
    failed = [
        f"{_shown(call)} ({clip(str(call.get('error') or 'no result'))})"
        for call in tool_calls
        if not _succeeded(call)
    ]
    reason = f"Failed: {listing(failed)}." if failed else "Every tool call returned a result."
    return Score(1 - len(failed) / len(tool_calls), reason)


@built_in(kind="support")
def tool_choice(expected_calls: list[Call], tool_calls: list[Call]) -> Score:
    """F1 of the tool calls against the expected ones, matched on name and arguments or result."""
    if not expected_calls and not tool_calls:
        return Score(1.0, "Rightly calls no tool.")
    pairs = _pair_up(expected_calls, tool_calls)
    missing = [_shown(call) for i, call in enumerate(expected_calls) if i not in pairs.values()]
    extra = [_shown(call) for i, call in enumerate(tool_calls) if i not in pairs]
    reason = listings({"Missing calls": missing, "Extra calls": extra})
    value = 2 * len(pairs) / (len(expected_calls) + len(tool_calls))
    return Score(value, reason or "Makes just the expected calls.")


def _pair_up(expected: list[Call], made: list[Call]) -> dict[int, int]:
    """The most pairs there can be, as index of a call made: index of the expected call."""
    fits = [[i for i, call in enumerate(made) if _same_call(gold, call)] for gold in expected]
    pairs: dict[int, int] = {}

    def place(gold: int, tried: set[int]) -> bool:
        for call in fits[gold]:
            if call not in tried:
                tried.add(call)
                if call not in pairs or place(pairs[call], tried):
                    pairs[call] = gold
                    return True
        return False

    for gold in range(len(expected)):
        place(gold, set())
    return pairs


def _same_call(gold: Call, call: Call) -> bool:
    if gold.get("name") != call.get("name"):
        return False
    if items(gold.get("arguments")) == items(call.get("arguments")):
        return True
    if not (_succeeded(gold) and _succeeded(call)):
        return False
    wanted, given = parse_number(gold["result"]), parse_number(call["result"])
    if wanted is not None and given is not None:
        return math.isclose(wanted, given, rel_tol=1e-14)
    return fold(canonical_text(gold["result"])) == fold(canonical_text(call["result"]))


def _succeeded(call: Call) -> bool:
    return call.get("result") is not None and not call.get("error")


def _shown(call: Call) -> str:
    return clip(f"{call.get('name')} {canonical_text(call.get('arguments') or {})}", 120)


@built_in(kind="support")
def agreement(
    samples: list[str | None],
    _headline: Grader | None = None,
    expected: Any = None,
    input: str | None = None,
    **options: Any,
) -> Score | None:
    """Share of the samples that give the most common answer, as the headline grader reads them."""
    if len(samples) < 2:
        return None
    reader = _headline or getattr(_likely_headline(expected, options), MARK)
    replies = [reply for sample in samples if (reply := ParsedReply(sample or "")).text]
    answers = Counter(
        reader.read(options | {"reply": reply, "output": reply.text, "input": input})
        for reply in replies
    )
    largest = max((count for answer, count in answers.items() if answer is not None), default=0)
    return Score(largest / len(samples), f"{largest} of {len(samples)} samples agree.")


def _likely_headline(expected: Any, options: dict[str, Any]) -> Any:
    if isinstance(expected, dict | list):
        return field_f1
    is_sum = parse_number(expected) is not None and not options.get("labels")
    return numeric_close if is_sum else label_accuracy
