"""The grader of formal constraints on a reply, such as its layout, length or wording."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from promptlift.errors import PromptliftError
from promptlift.grading.base import Score, built_in
from promptlift.grading.values import as_json
from promptlift.phrasing import clip, listing, quote
from promptlift.text import fold, lazy_pattern, occurs, spans

TOPIC_WORDS = 2
_BULLET = lazy_pattern(r"^[ \t]*+[-*•][ \t]++\S", re.MULTILINE)
_NUMBER = lazy_pattern(r"^[ \t*]*+(\d{1,4})[.)]\**+[ \t]++\S", re.MULTILINE)
_SENTENCE_END = lazy_pattern(r"""(?<=[.!?])["'”’)*]*+\s""")
_PARAGRAPH_END = lazy_pattern(r"\n[ \t\r]*+\n")
_BOLD = lazy_pattern(r"\*\*[^\s*][^*\n]*+\*\*")


class Constraint(NamedTuple):
    takes: type
    fault: Callable[[str, Any], str | None]
    """What the reply does instead, or None if it keeps the constraint."""


def count_words(text: str) -> int:
    """Runs between spaces that hold a letter or digit. A list's markers are not words."""
    unnumbered = _NUMBER.sub(lambda marker: marker[0][-1], text)
    return sum(any(map(str.isalnum, word)) for word in unnumbered.split())


def _parts(text: str, separator: re.Pattern[str]) -> int:
    return sum(any(map(str.isalpha, part)) for part in separator.split(text))


def _counted(count: Callable[[str], int], fits: Callable[[int, int], bool]) -> Constraint:
    return Constraint(int, lambda text, n: None if fits(count(text), n) else f"has {count(text)}")


def _unless(takes: type, holds: Callable[[str, Any], Any], fault: str) -> Constraint:
    return Constraint(takes, lambda text, value: None if holds(text, value) else fault)


def _numbered(text: str, count: int) -> str | None:
    numbers = _NUMBER.findall(text)
    if len(numbers) == count and numbers == [str(n + 1) for n in range(count)]:
        return None
    return f"has items {listing(numbers)}" if numbers else "has none"


def _lacking(text: str, words: list[Any]) -> str | None:
    missing = [quote(str(word)) for word in words if not occurs(str(word), text)]
    return f"lacks {listing(missing)}" if missing else None


def _using(text: str, words: list[Any]) -> str | None:
    used = [quote(str(word)) for word in words if occurs(str(word), text)]
    return f"uses {listing(used)}" if used else None


def _starts(text: str, phrase: str) -> bool:
    return any(start == 0 for start, _ in spans(fold(phrase), fold(text)))


CONSTRAINTS = {
    "bullets": _counted(lambda text: len(_BULLET.findall(text)), int.__eq__),
    "numbered": Constraint(int, _numbered),
    "paragraphs": _counted(lambda text: _parts(text, _PARAGRAPH_END), int.__eq__),
    "sentences": _counted(lambda text: _parts(text, _SENTENCE_END), int.__eq__),
    "max_words": _counted(count_words, int.__le__),
    "min_words": _counted(count_words, int.__ge__),
    "min_bold": _counted(lambda text: len(_BOLD.findall(text)), int.__ge__),
    "includes": Constraint(list, _lacking),
    "excludes": Constraint(list, _using),
    "starts_with": _unless(str, _starts, "starts otherwise"),
    "ends_with": _unless(str, lambda text, end: fold(text).endswith(fold(end)), "ends otherwise"),
    "last_line_starts": _unless(
        str, lambda text, start: _starts(text.rpartition("\n")[2], start), "ends with another line"
    ),
    "lower_case": _unless(bool, lambda text, _: text == text.lower(), "has capitals"),
    "upper_case": _unless(bool, lambda text, _: text == text.upper(), "has small letters"),
    "no_commas": _unless(bool, lambda text, _: "," not in text, "has a comma"),
    "title": _unless(bool, lambda text, _: re.match(r"# +\S", text), "has no title line"),
    "quoted": _unless(
        bool, lambda text, _: re.fullmatch(r'(?s)["“].+["”]', text), "is not in quotation marks"
    ),
}


@built_in(expects="text")
def follows_constraints(
    output: str, constraints: dict[str, Any], topic: list[str] | None = None
) -> Score:
    """1 if the reply keeps every constraint, and uses two of the `topic` words if there are any."""
    broken = [
        f"{name} {clip(as_json(value))} (the reply {fault})"
        for name, value in constraints.items()
        if value is not False and (fault := _constraint(name, value).fault(output, value))
    ]
    if broken:
        return Score(0.0, f"Breaks {'; '.join(broken)}.")
    text = fold(output)
    used = sum(any(spans(fold(word), text, prefix=True)) for word in topic or ())
    if used < min(TOPIC_WORDS, len(topic or ())):
        return Score(0.0, "Keeps the constraints, but says too little about what was asked.")
    return Score(1.0, "Keeps every constraint.")


def _constraint(name: str, value: Any) -> Constraint:
    if name not in CONSTRAINTS:
        known = ", ".join(CONSTRAINTS)
        raise PromptliftError(f"Unknown constraint {clip(repr(name))}. Choose from: {known}.")
    if type(value) is not (takes := CONSTRAINTS[name].takes):
        wanted = {int: "a whole number", str: "a string", list: "a list", bool: "true"}[takes]
        raise PromptliftError(f"The constraint {name} takes {wanted}, not {clip(repr(value))}.")
    return CONSTRAINTS[name]
