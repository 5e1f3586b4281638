"""Grading a reply: by one grader, or by all of a row's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from promptlift.errors import PromptliftError
from promptlift.grading.base import KINDS, Grader, Score, Values
from promptlift.grading.graders import GRADERS
from promptlift.grading.lookup import Entry, find_grader, resolve_graders
from promptlift.grading.options import check_options
from promptlift.grading.reading import ParsedReply
from promptlift.grading.user import TRACE, Row

NO_ROW = Row()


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
    grader: Entry,
    output: str | None,
    expected: Any = None,
    input: str | None = None,
    **options: Any,
) -> Score | None:
    """Score a reply from 0 to 1, or give None where the grader does not apply to the row.

    >>> grade("numeric_close", "That makes $1,200.", 1200).value
    1.0
    """
    found, *_ = resolve_graders([grader]).values()
    check_options([found], options)
    return _score(found, grader_values(output, expected, input, options))


def ranked(graders: Iterable[Grader]) -> list[Grader]:
    """In the order in which they may lead: those of meaning, then of support, then of form."""
    return sorted(graders, key=lambda grader: KINDS.index(grader.kind))


def headline(names: Iterable[str]) -> str:
    """The name of the grader that leads."""
    graders = ranked(map(find_grader, names))
    if not graders:
        raise PromptliftError("No grader is named. Name at least one, such as exact_match.")
    return graders[0].name


def grader_values(
    output: str | None,
    expected: Any,
    input: str | None,
    options: Mapping[str, Any],
    row: Row = NO_ROW,
) -> dict[str, Any]:
    """Everything that a grader may ask for by name. An output of None is a failed call."""
    if not isinstance(output, str | None):
        raise PromptliftError(f"The output must be the reply's text, not {type(output).__name__}.")
    reply = ParsedReply(output or "")
    is_blank = not reply.text and options.get("prediction") is None
    is_empty = is_blank and (expected != "" or output is None)
    given = {"reply": reply, "output": reply.text, "expected": expected, "input": input}
    return {**options, **given, "_row": row, "_is_empty": is_empty}


def assess(
    values: dict[str, Any],
    leaders: Sequence[Grader],
    others: Sequence[Grader] = (),
    gates: Sequence[Grader] = (),
) -> Assessment:
    """Apply a row's graders to one reply. The first of the leaders that applies is the headline."""
    scores: dict[str, Score] = {}
    leader = None
    for grader in {each.name: each for each in (*leaders, *others, *gates)}.values():
        may_lead = leader is None and grader in leaders
        if score := _score(grader, values):
            scores[grader.name] = score
            if may_lead:
                leader = values["_headline"] = grader
        elif not grader.built_in and (may_lead or grader in gates):
            _refuse_none(grader, values)
    shown = {name: score.value for name, score in scores.items()}
    if leader is None:
        return Assessment(
            None, "No grader applies to this row.", shown, not values["_is_empty"], ""
        )
    quality, reason = scores[leader.name].value, scores[leader.name].reason
    if failed := next((gate.name for gate in gates if shown.get(gate.name, 1) < 1), None):
        quality, reason = 0.0, f"Fails {failed}: {scores[failed].reason}"
    answer = _answer(leader, values)
    return Assessment(quality, reason, shown, answer is not None, answer or "")


def read_answer(
    output: str, headline: str, options: Mapping[str, Any], input: str | None = None
) -> str | None:
    """The answer as a grader reads it, equal for equal answers. None if it is unreadable.

    A user's grader is not looked up here: its answer is the folded text.
    """
    return _answer(
        GRADERS.get(headline, GRADERS["token_f1"]), grader_values(output, None, input, options)
    )


def _score(grader: Grader, values: Values) -> Score | None:
    score = grader.score(values)
    return Score(0.0, "The reply is empty.") if score and values["_is_empty"] else score


def _answer(grader: Grader, values: Values) -> str | None:
    return None if values["_is_empty"] else grader.read(values)


def _refuse_none(grader: Grader, values: Values) -> None:
    """The reply must not choose its own grader, nor whether its row counts."""
    untraced = any(values.get(name) is None for name in grader.run.required & TRACE)
    if grader.applies(values) and not untraced:
        raise PromptliftError(
            f"The grader {grader.name} returned None on {values['_row'].place or 'a reply'}. "
            "Return 0 for a reply that it cannot read. To leave out the rows that lack something, "
            "take that as a parameter without a default."
        )
