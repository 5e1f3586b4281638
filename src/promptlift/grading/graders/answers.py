"""Graders of one short answer: a value, a label or a number."""

import re
from typing import Any

from promptlift.grading.base import Score, any_gold, built_in
from promptlift.grading.final_number import offered_numbers
from promptlift.grading.graders.fields import NO_JSON, differences
from promptlift.grading.jsontext import MISSING, parse_json
from promptlift.grading.labels import label_key, label_set_given, labels_given, listed_as
from promptlift.grading.numerals import lone_number
from promptlift.grading.phrases import phrase_key, phrases_given, same_phrase
from promptlift.grading.reading import ParsedReply, answer_field
from promptlift.grading.values import Ordered, as_list, canonical, canonical_text, is_number, items
from promptlift.phrasing import clip, listing, listings, quote

TOLERANCE = 1e-6
_PLAIN_NUMBER = re.compile(r"-?\$?(\d{1,15}|\d{1,3}(,\d{3}){1,4})([.]\d+|,\d\d?)?%?")


def _read_value(reply: ParsedReply, expected: Any = None, ordered: Ordered = False) -> str | None:
    if isinstance(expected, dict | list):
        return canonical(reply.data, ordered=ordered) if reply.has_data else None
    value = reply.field
    if value is MISSING:
        value = reply.data if isinstance(reply.data, dict) else parse_json(reply.body)
    if value is MISSING or isinstance(value, str):
        return reply.field_or_body
    return canonical(value, ordered=ordered)


@built_in(reads=_read_value, surely_takes=any_gold)
def exact_match(reply: ParsedReply, expected: Any, ordered: Ordered = False) -> Score:
    """1 if the whole answer equals the gold. Case counts; key order and number form do not."""
    if isinstance(expected, dict | list):
        return _exact_data(reply, expected, ordered)
    gold, answer = canonical_text(expected).strip(), reply.field_or_body
    by_value = is_number(expected) or is_number(reply.field)
    if gold in (answer, reply.body, reply.text) or (by_value and _same_number(gold, answer)):
        return Score(1.0, "Equals the gold.")
    return Score(0.0, f"Expected exactly {quote(gold)}, got {quote(answer)}.")


def _read_in_order(reply: ParsedReply, expected: Any = None) -> str | None:
    return _read_value(reply, expected, ordered=True)


@built_in(reads=_read_in_order, expects="data", surely_takes=any_gold)
def ordered_match(reply: ParsedReply, expected: Any) -> Score:
    """1 if the whole answer equals the gold, with every list in the gold's order."""
    return exact_match(reply, expected, ordered=True)


def _same_number(gold: str, answer: str) -> bool:
    numbers = [lone_number(text) for text in (gold, answer) if text.lstrip("-−.")[:1].isdigit()]
    return len(numbers) == 2 and numbers[0] is not None and numbers[0] == numbers[1]


def _exact_data(reply: ParsedReply, expected: Any, ordered: Ordered) -> Score:
    if not reply.has_data:
        return NO_JSON
    gold, given = canonical(expected, ordered=ordered), canonical(reply.data, ordered=ordered)
    if gold == given:
        return Score(1.0, "Equals the gold.")
    reason = differences(items(expected), items(reply.data))
    return Score(0.0, reason or f"Expected exactly {clip(gold, 160)}, got {clip(given, 160)}.")


def _read_phrase(reply: ParsedReply) -> str | None:
    return next(map(phrase_key, phrases_given(reply)), None)


@built_in(reads=_read_phrase, expects="phrase", surely_takes=any_gold)
def short_answer(reply: ParsedReply, expected: Any, input: str = "") -> Score:
    """1 if the answer is the gold, apart from case, spacing, wrapping and an article."""
    return any_answer(reply, [expected], input)


@built_in(
    reads=_read_phrase,
    expects="phrase",
    surely_takes=lambda gold: bool(gold) and None not in as_list(gold),
)
def any_answer(reply: ParsedReply, expected: Any, input: str = "") -> Score | None:
    """1 if the answer is one of the gold's accepted answers, each read as `short_answer` does."""
    accepted = [canonical_text(each) for each in as_list(expected) if each is not None]
    if not accepted:
        return None
    for answer in phrases_given(reply, input):
        if right := [gold for gold in accepted if same_phrase(gold, answer)]:
            return Score(1.0, f"The answer {quote(right[0])} is right.")
    wanted = listing(map(quote, accepted))
    return Score(
        0.0, f"Expected {'one of ' * (len(accepted) > 1)}{wanted}, got {quote(reply.answer)}."
    )


def _gold_label(expected: Any) -> str:
    field = answer_field(expected)
    return str(expected if field is MISSING else field)


def label_of(expected: Any, labels: list[Any] | None) -> str:
    """The gold's label, spelt as the answer of a right reply is."""
    gold = _gold_label(expected)
    return listed_as(gold, labels or ()) or label_key(gold)


def _read_label(
    reply: ParsedReply, expected: Any = None, labels: list[Any] | None = None
) -> str | None:
    given = labels_given(reply.answer, labels or ())
    if len(given) == 1:
        return given[0]
    if expected is not None and listed_as(reply.answer, [_gold_label(expected)]):
        return label_of(expected, labels)
    return None if labels else label_key(reply.answer) or None


@built_in(reads=_read_label, expects="label", surely_takes=any_gold, version=2)
def label_accuracy(reply: ParsedReply, expected: Any, labels: list[Any] | None = None) -> Score:
    """1 if the answer is the gold label, or asserts it and no other."""
    gold = _gold_label(expected)
    key = label_key(gold)
    is_gold = listed_as(reply.answer, [gold]) and not listed_as(reply.answer, labels or ())
    given = [gold] if is_gold else labels_given(reply.answer, labels or ())
    if len(given) > 1:
        return Score(0.0, f"Expected only {quote(gold)}, got {listing(map(quote, given))}.")
    if not given:
        unlisted = ", which gives none of the labels" if labels else ""
        return Score(0.0, f"Expected {quote(gold)}, got {quote(reply.answer)}{unlisted}.")
    if label_key(given[0]) == key:
        return Score(1.0, f"The label {quote(gold)} is right.")
    return Score(0.0, f"Expected {quote(gold)}, got {quote(given[0])}.")


def _given_set(reply: ParsedReply, labels: list[Any]) -> set[str] | None:
    listed = reply.field if reply.has_field else reply.data
    if isinstance(listed, list):
        return {label_of(each, labels) for each in listed}
    return label_set_given(reply.answer, labels)


def _read_set(reply: ParsedReply, labels: list[Any] | None = None) -> str | None:
    given = _given_set(reply, labels or [])
    return None if given is None else ", ".join(sorted(given)) or "none"


@built_in(reads=_read_set, expects="labels", surely_takes=any_gold)
def label_set(reply: ParsedReply, expected: Any, labels: list[Any] | None = None) -> Score:
    """1 if the reply gives all of the gold's labels and no other, in any order."""
    labels = labels or as_list(expected)
    gold, given = {label_of(each, labels) for each in as_list(expected)}, _given_set(reply, labels)
    if given is None:
        return Score(0.0, f"Expected a list of labels, got {quote(reply.answer)}.")
    missing, extra = (list(map(quote, sorted(side))) for side in (gold - given, given - gold))
    reason = listings({"Missing labels": missing, "Extra labels": extra})
    return Score(float(gold == given), reason or "Gives just the right labels.")


def _is_plain_number(gold: Any) -> bool:
    return type(gold) is int or _PLAIN_NUMBER.fullmatch(str(gold)) is not None


def _read_number(reply: ParsedReply, input: str | None = None) -> str | None:
    offered = offered_numbers(reply, input)
    return str(offered[0]) if len(offered) == 1 else None


@built_in(reads=_read_number, expects="number", surely_takes=_is_plain_number, version=3)
def numeric_close(
    reply: ParsedReply, expected: Any, input: str | None = None, tolerance: float | None = None
) -> Score | None:
    """1 if the reply's final number is within the tolerance of the gold."""
    golds = offered_numbers(ParsedReply(canonical_text(expected)))
    if len(golds) != 1:
        return None
    gold, offered = golds[0], offered_numbers(reply, input)
    if tolerance is None:  # A tiny gold must not equal 0.
        tolerance = min(TOLERANCE, float(abs(gold.value)) / 1000)
    if not offered:
        return Score(0.0, f"Expected {gold}, but the answer has no number.")
    if len(offered) > 1:
        return Score(
            0.0, f"Expected {gold} alone, but both {offered[0]} and {offered[1]} are offered."
        )
    if offered[0].matches(gold, tolerance):
        return Score(1.0, f"The final number {offered[0]} is right.")
    return Score(0.0, f"Expected {gold}, but the final number is {offered[0]}.")
