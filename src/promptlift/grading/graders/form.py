"""Graders of a reply's form. They do not ask whether it is right."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from promptlift.grading.base import Score, built_in
from promptlift.grading.compiled import PATTERN_SECONDS, compiled_pattern, validator
from promptlift.grading.graders.fields import NO_JSON
from promptlift.grading.jsontext import MISSING, load_json
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import canonical, canonical_text, folded
from promptlift.phrasing import clip, listing, quote
from promptlift.text import fold


def _read_data(reply: ParsedReply) -> str | None:
    return canonical(reply.data, ordered=True) if reply.has_data else None


@built_in(kind="form", reads=_read_data, expects="data")
def json_validity(reply: ParsedReply) -> Score:
    """1 if the whole reply is standard JSON."""
    if reply.whole_json is MISSING:
        try:
            load_json(reply.text)
        except ValueError as error:
            cause = "other text surrounds the value" if reply.has_data else error
            return Score(0.0, f"The reply is not valid JSON: {cause}.")
    return Score(1.0, "The reply is valid JSON.")


@built_in(kind="form", reads=_read_data, expects="data")
def json_schema(reply: ParsedReply, schema: Any) -> Score:
    """1 if the whole reply is JSON that meets the schema."""
    if reply.whole_json is MISSING:
        return json_validity(reply)
    try:
        validator(schema).validate(reply.data)
    except ValueError as error:
        path = ".".join(map(str, getattr(error, "instance_path", [])))
        cause = clip(getattr(error, "message", str(error)), 200)
        return Score(0.0, f"Breaks the schema at {clip(path) or 'the top level'}: {cause}.")
    return Score(1.0, "Meets the schema.")


@built_in(kind="form", reads=_read_data, expects="data")
def schema_shape(reply: ParsedReply, schema: Any) -> Score | None:
    """Share of the schema's top-level required keys that are present."""
    required = schema.get("required") if isinstance(schema, dict) else None
    if not required:
        return None
    if not isinstance(reply.data, dict):
        return Score(0.0, "The reply holds no JSON object.")
    missing = [key for key in required if key not in reply.data]
    reason = f"Missing keys: {listing(map(quote, missing))}." if missing else "No key is missing."
    return Score(1 - len(missing) / len(required), reason)


@built_in(kind="form")
def no_prose(reply: ParsedReply, labels: list[Any] | None = None) -> Score:
    """1 if the reply is just one JSON value, one fenced block or one label."""
    is_block = reply.only_fence is not None and reply.only_fence.closed
    if reply.whole_json is not MISSING or is_block or _listed(reply.text, labels or []):
        return Score(1.0, "No words surround the answer.")
    return Score(0.0, f"Not just one JSON value, fenced block or label: {quote(reply.text)}.")


def _listed(text: str, labels: list[Any]) -> str | None:
    key = fold(text)
    return next((str(label) for label in labels if fold(str(label)) == key), None)


def _read_allowed(reply: ParsedReply, labels: list[Any]) -> str | None:
    return _listed(reply.field_or_body, labels)


@built_in(kind="form", reads=_read_allowed)
def allowed_labels(reply: ParsedReply, labels: list[Any]) -> Score | None:
    """1 if the answer is one of the labels, right or wrong."""
    if not labels:
        return None
    if _read_allowed(reply, labels) is not None:
        return Score(1.0, "The answer is one of the labels.")
    allowed = listing(quote(canonical_text(label)) for label in labels)
    return Score(0.0, f"{quote(reply.field_or_body)} is not one of {allowed}.")


@built_in(kind="form")
def length_limit(output: str, max_chars: int) -> Score:
    """1 if the reply has at most `max_chars` characters."""
    reason = f"The reply has {len(output)} characters; the limit is {max_chars}."
    return Score(float(len(output) <= max_chars), reason)


@built_in(kind="form")
def omission_check(
    output: str,
    source: str | None = None,
    input: str | None = None,
    min_ratio: float = 0.5,
    max_ratio: float = 2.0,
) -> Score | None:
    """1 if the reply's length, over the source's, lies within the bounds."""
    original = (source or input or "").strip()
    if not original:
        return None
    ratio = len(output) / len(original)
    reason = f"{ratio:.2f} times the source's length; {min_ratio} to {max_ratio} is allowed."
    return Score(float(min_ratio <= ratio <= max_ratio), reason)


@built_in(kind="form", reads=_read_data)
def deduplication(reply: ParsedReply) -> Score:
    """1 if no list in the reply's JSON holds the same value twice."""
    if not reply.has_data:
        return NO_JSON
    if repeats := list(_repeats(folded(reply.data), "the top level")):
        return Score(0.0, f"Repeated: {listing(repeats)}.")
    return Score(1.0, "No list repeats a value.")


def _repeats(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, element in value.items():
            yield from _repeats(element, name)
    elif isinstance(value, list):
        counts = Counter(canonical(element, ordered=True) for element in value)
        yield from (f"{clip(text)} under {clip(key)}" for text, n in counts.items() if n > 1)
        for element in value:
            yield from _repeats(element, key)


@built_in(kind="form")
def regex_match(output: str, pattern: str) -> Score:
    """1 if a search finds the pattern. `.` matches newlines."""
    try:
        found = compiled_pattern(pattern).search(output, timeout=PATTERN_SECONDS)
    except (TimeoutError, MemoryError):
        return Score(0.0, f"The search for {quote(pattern)} was too costly and was stopped.")
    return Score(
        float(bool(found)), f"{'Matches' if found else 'Does not match'} {quote(pattern)}."
    )
