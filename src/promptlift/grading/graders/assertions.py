"""The grader of promptfoo's common assertions."""

from collections.abc import Callable
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.grading.base import Score, built_in
from promptlift.grading.compiled import PATTERN_SECONDS, compiled_pattern
from promptlift.grading.jsontext import MISSING
from promptlift.grading.reading import ParsedReply
from promptlift.grading.values import as_json, as_list
from promptlift.phrasing import clip, listing


def _holds(combine: Callable[[Any], bool], form: Callable[[str], str]) -> Callable[..., bool]:
    return lambda reply, parts: combine(form(str(p)) in form(reply.text) for p in as_list(parts))


def _pattern(source: Any) -> Any:
    return compiled_pattern(f"(?-s:{source})")  # As in JavaScript, `.` stops at a line's end.


ASSERTIONS: dict[str, Callable[[ParsedReply, Any], bool]] = {
    "equals": lambda reply, value: reply.text == str(value).strip(),
    "starts-with": lambda reply, value: reply.text.startswith(str(value)),
    "regex": lambda reply, value: bool(_pattern(value).search(reply.text, timeout=PATTERN_SECONDS)),
    "contains": _holds(all, str),
    "contains-all": _holds(all, str),
    "contains-any": _holds(any, str),
    "icontains": _holds(all, str.lower),
    "icontains-all": _holds(all, str.lower),
    "icontains-any": _holds(any, str.lower),
    "is-json": lambda reply, _: reply.whole_json is not MISSING,
    "contains-json": lambda reply, _: isinstance(reply.data, dict | list),
}


def check_assertions(given: Any) -> bool:
    """Whether this is a list of assertions. One that is unknown is refused by name."""
    if not (isinstance(given, list) and all(isinstance(each, dict) for each in given)):
        return False
    for each in given:
        name = str(each.get("type")).removeprefix("not-")
        if name not in ASSERTIONS:
            raise PromptliftError(
                f"The assertion {clip(name)!r} is not supported. Use {', '.join(ASSERTIONS)}, "
                "each also after `not-`, or a --judge."
            )
        if (each.get("value") in (None, [])) != name.endswith("-json"):
            needs = "takes no value" if name.endswith("-json") else "needs a value"
            raise PromptliftError(f"The assertion {name} {needs}.")
        if name == "regex":
            _pattern(each["value"])
    return True


@built_in(expects="text")
def assertions(output: str, reply: ParsedReply, assertions: list[dict[str, Any]]) -> Score | None:
    """1 if the reply meets every assertion, as promptfoo means it."""
    if not assertions:
        return None
    try:
        failed = [
            clip(f"{each['type']} {as_json(each['value']) if each.get('value') else ''}")
            for each in assertions
            if ASSERTIONS[each["type"].removeprefix("not-")](reply, each.get("value"))
            == each["type"].startswith("not-")
        ]
    except (TimeoutError, MemoryError):
        return Score(0.0, "The search for a pattern was too costly and was stopped.")
    return Score(float(not failed), f"Fails {listing(failed)}." if failed else "Meets them all.")
