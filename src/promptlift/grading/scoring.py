"""Grading a reply: by one grader, or by all of a row's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from promptlift.errors import PromptliftError
from promptlift.grading.options import check_options
from promptlift.grading.reading import ParsedReply
from promptlift.grading.registry import KINDS, Score, find_grader


class Assessment(NamedTuple):
    """What a row's graders make of one reply."""

    quality: float | None
    """The headline's value, or 0 if a gate fails. None if no grader applies."""
    reason: str
    scores: dict[str, float]
    """The value of each grader and gate that applies."""
    readable: bool
    """False if the reply is empty or lacks the thing that the headline reads."""
    answer: str
    """Equal for equal answers; empty if unreadable."""


def grade(
    grader: str, output: str | None, expected: Any = None, input: str | None = None, **options: Any
) -> Score | None:
    """Score a reply from 0 to 1, or give None where the grader does not apply to the row."""
    check_options([grader], options)
    return _score(grader, _row(output, expected, input, options))


def headline(names: Iterable[str]) -> str:
    """The grader that leads: the first of meaning, else of support, else of form."""
    ranked = _ranked(names)
    if not ranked:
        raise PromptliftError("No grader is named. Name at least one, such as exact_match.")
    return ranked[0]


def assess(
    output: str | None,
    expected: Any,
    input: str | None,
    *,
    graders: Sequence[str],
    gates: Sequence[str] = (),
    options: Mapping[str, Any],
) -> Assessment:
    """Read a reply once and apply a row's graders, whose options have passed `check_options`."""
    row = _row(output, expected, input, options)
    scores: dict[str, Score] = {}
    leader = None
    for name in dict.fromkeys([*_ranked(graders), *gates]):
        if score := _score(name, row):
            scores[name] = score
            if leader is None and name in graders:
                leader = row["headline"] = name
    values = {name: scores[name].value for name in (*graders, *gates) if name in scores}
    if leader is None:
        return Assessment(None, "No grader applies to this row.", values, not _is_empty(row), "")
    quality, reason = scores[leader].value, scores[leader].reason
    if failed := next((name for name in gates if values.get(name, 1) < 1), None):
        quality, reason = 0.0, f"Fails {failed}: {scores[failed].reason}"
    answer = _answer(leader, row)
    return Assessment(quality, reason, values, answer is not None, answer or "")


def read_answer(
    output: str, headline: str, options: Mapping[str, Any], input: str | None = None
) -> str | None:
    """The answer as a grader reads it, equal for equal answers. None if it is unreadable."""
    return _answer(headline, _row(output, None, input, options))


def _ranked(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: KINDS.index(find_grader(name).kind))


def _row(
    output: str | None, expected: Any, input: str | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Everything that a grader may ask for by name. An output of None is a failed call."""
    if not isinstance(output, str | None):
        raise PromptliftError(f"The output must be the reply's text, not {type(output).__name__}.")
    reply = ParsedReply(output or "")
    given = {"reply": reply, "output": reply.text, "expected": expected, "input": input}
    return {**options, **given, "call_failed": output is None}


def _is_empty(row: Mapping[str, Any]) -> bool:
    return not row["output"] and (row["expected"] != "" or row["call_failed"])


def _score(name: str, row: Mapping[str, Any]) -> Score | None:
    score = find_grader(name).score(row)
    return Score(0.0, "The reply is empty.") if score and _is_empty(row) else score


def _answer(name: str, row: Mapping[str, Any]) -> str | None:
    return None if _is_empty(row) else find_grader(name).read(row)
