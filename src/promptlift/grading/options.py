"""Checking a row's grader options."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.grading.base import Grader
from promptlift.grading.compiled import compiled_pattern, validator
from promptlift.grading.graders.assertions import check_assertions
from promptlift.grading.lookup import find_grader
from promptlift.grading.values import is_number
from promptlift.phrasing import clip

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
    "assertions": (check_assertions, "a list of objects, each with a type and a value"),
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
    "ordered": (lambda v: isinstance(v, bool) or _is_texts(v), "true, false or a list of keys"),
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


def check_options(graders: Iterable[str | Grader], options: Mapping[str, Any]) -> None:
    """Refuse an unknown grader, a bad pattern or schema, or an option of the wrong type."""
    found = (each if isinstance(each, Grader) else find_grader(each) for each in graders)
    read = {name for grader in found if grader.built_in for name in grader.run.names}
    for key, value in options.items():
        if value is not None and key in _TYPES and key in read:
            check, wanted = _TYPES[key]
            if not check(value):
                raise PromptliftError(
                    f"The option {key} must be {wanted}, not {clip(repr(value))}."
                )
    if isinstance(options.get("pattern"), str):
        compiled_pattern(options["pattern"])
    if options.get("schema") is not None:
        validator(options["schema"])
