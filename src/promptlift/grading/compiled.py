"""A row's pattern and schema, each compiled once."""

import json
import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from promptlift.errors import PromptliftError
from promptlift.grading.values import in_nfc
from promptlift.phrasing import clip

if TYPE_CHECKING:
    import regex

MAX_REPEATS = 1_000_000
PATTERN_SECONDS = 1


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
