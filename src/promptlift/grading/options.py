"""Checking a row's grader options, and compiling its pattern and schema once."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from promptlift.errors import PromptliftError
from promptlift.grading.registry import find_grader
from promptlift.grading.values import in_nfc, is_number
from promptlift.phrasing import clip

if TYPE_CHECKING:
    import regex

MAX_REPEATS = 1_000_000
Check = Callable[[Any], bool]


def _is(*kinds: type) -> Check:
    return lambda value: isinstance(value, kinds)


def _list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list | tuple) and all(map(check, value))


def _is_amount(value: Any) -> bool:
    return is_number(value) and 0 <= value < math.inf


def _is_phrases(value: Any) -> bool:
    phrases = value if isinstance(value, list | tuple) else [value]
    return all(is_number(p) or (isinstance(p, str) and p.strip()) for p in phrases)


def _is_labels(value: Any) -> bool:
    return isinstance(value, list | tuple) and {*map(type, value)} <= {str, int, float, bool}


def _is_glossary(value: Any) -> bool:
    return _list_of(_is_phrases)(list(value.values()) if isinstance(value, dict) else value)


_is_texts = _list_of(_is(str))
_AMOUNT = (_is_amount, "a number that is 0 or more")
_TEXT = (_is(str), "a string")
_PHRASES = (_is_phrases, "a list of strings, none of them blank")
_CALLS = (_list_of(_is(dict)), "a list of objects, one for each call")
_TYPES: dict[str, tuple[Check, str]] = {
    "contains": _PHRASES,
    "constraints": (_is(dict), "an object of constraint: value"),
    "document_format": (lambda v: v in ("json", "yaml", "csv", "xml"), "json, yaml, csv or xml"),
    "evidence": (lambda v: isinstance(v, str) or _is_texts(v), "a string or a list of strings"),
    "expected_calls": _CALLS,
    "fail_to_pass": (_is_texts, "a list of tests, such as tests/test_a.py::test_b"),
    "forbidden_strings": _PHRASES,
    "glossary": (_is_glossary, "an object of term: rendering, or a list of renderings"),
    "iterations": (_list_of(_is(dict)), "a list of objects, one for each step"),
    "labels": (_is_labels, "a list of strings or numbers"),
    "max_chars": _AMOUNT,
    "max_ratio": _AMOUNT,
    "min_ratio": _AMOUNT,
    "ordered": (_is(bool), "true or false"),
    "pattern": _TEXT,
    "samples": (_list_of(_is(str, type(None))), "a list of strings"),
    "source": _TEXT,
    "test_setup": _TEXT,
    "tests": (_is_texts, "a list of strings"),
    "timeout": (lambda v: _is_amount(v) and 0 < v <= 3600, "a number of seconds, up to 3600"),
    "tolerance": _AMOUNT,
    "tool_calls": _CALLS,
    "topic": (_is_texts, "a list of strings"),
}


def check_options(names: Iterable[str], options: Mapping[str, Any]) -> None:
    """Refuse an unknown grader, a bad pattern or schema, or an option of the wrong type."""
    graders = [entry for entry in map(find_grader, names) if entry.built_in]
    for key, value in options.items():
        if value is not None and key in _TYPES and any(key in g.run.names for g in graders):
            check, wanted = _TYPES[key]
            if not check(value):
                raise PromptliftError(
                    f"The option {key} must be {wanted}, not {clip(repr(value))}."
                )
    if isinstance(options.get("pattern"), str):
        compiled_pattern(options["pattern"])
    if options.get("schema") is not None:
        validator(options["schema"])


@lru_cache(maxsize=1024)
def compiled_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    if _least_repeats(pattern) > MAX_REPEATS:
        raise PromptliftError(
            f"The pattern {clip(pattern)!r} asks for more than {MAX_REPEATS:,} repeats. "
            "Lower its counts, or use + or *."
        )
    try:
        return regex.compile(pattern, regex.DOTALL)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise PromptliftError(
            f"The pattern {clip(pattern)!r} is not a regular expression: {error}. "
            "Put a backslash before a character that stands for itself."
        ) from error


def _least_repeats(pattern: str) -> int:
    """A bound on how often compiling copies a part of the pattern, each copy taking memory."""
    single = map(int, re.findall(r"(?<!\))\{(\d{1,12})", pattern))
    groups = map(int, re.findall(r"\)\{([1-9]\d{0,11})", pattern))
    return max([1, *single]) * math.prod(groups)


def validator(schema: Any) -> Any:
    """The compiled form of a JSON Schema."""
    if not isinstance(schema, dict | bool):
        raise PromptliftError(f"The schema must be a JSON object, not {clip(repr(schema))}.")
    return _validator(json.dumps(schema, default=str))


@lru_cache(maxsize=1024)
def _validator(schema: str) -> Any:
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(
            in_nfc(json.loads(schema)), retriever=_refuse_to_fetch, validate_formats=False
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        where = "/".join(map(str, getattr(error, "instance_path", [])))
        cause = clip(str(error).partition("\n")[0], 300) + (f" (at {where})" if where else "")
        raise PromptliftError(f"The schema is not a valid JSON Schema: {cause}.") from error


def _refuse_to_fetch(uri: str) -> Any:
    raise ValueError("a $ref is never fetched, so copy its target into $defs")
