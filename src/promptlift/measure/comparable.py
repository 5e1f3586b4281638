"""The one rule for whether two results may be compared. Each reason reads as a clause."""

from typing import Self

from pydantic import BaseModel

from promptlift import grading


class Conditions(BaseModel):
    """How one result was measured. It holds no text of any row."""

    content_hash: str
    grading_hash: str | None
    """None in a record of format 1, which did not keep one."""
    graders: list[str]
    """Those that decide a row's quality."""
    options: str
    """A hash of the metric and the graders' options."""
    groups: int
    """How many groups the compared rows form."""
    model: str
    served_by: list[str]
    """The models that its replies named."""
    constrained: bool | None
    """None where the program gives its replies their form itself."""
    unanswered: bool
    """The server rejected or refused every call."""

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def obstacle(one: Conditions, other: Conditions, shared_rows: bool = True) -> str | None:
    """Why neither result can be called better than the other, if that is so."""
    if reason := unlike_scores(one, other, shared_rows):
        return reason
    if one.groups != other.groups:
        return (
            f"the same rows form {one.groups:,} groups on one side and {other.groups:,} on the "
            "other, so it is unclear how much is chance; measure both with the same --group"
        )
    return other_cause(one, other)


def unlike_scores(one: Conditions, other: Conditions, shared_rows: bool = True) -> str | None:
    """Why a score does not mean the same in the two results, if it does not."""
    if not shared_rows:
        return (
            "they scored no row in common, which would need the same input columns, the same "
            "text in them and the same gold"
        )
    if one.unanswered or other.unanswered:
        return "the server rejected or refused every call on one side"
    if not _are_graded_alike(one, other):
        return "they were graded differently: a grader, its code, its options or the metric changed"
    if changed := changed_graders(one, other):
        return f"{', '.join(changed)} has changed its meaning since one of them was measured"
    return None


def other_cause(one: Conditions, other: Conditions) -> str | None:
    """What else than the programs and the chosen models may explain a gap, if anything."""
    if {one.constrained, other.constrained} == {True, False}:
        return "the answer schema was enforced on one side only, so a gap may be formatting"
    names = sorted({*one.served_by, *other.served_by})
    if one.model == other.model and len(names) > 1:
        return f"the replies of {one.model} came from different models ({', '.join(names)})"
    return None


def changed_graders(one: Conditions, other: Conditions) -> list[str]:
    """The built-in graders that scored one result before a change, and the other after it."""
    if (one.grading_hash is None) == (other.grading_hash is None):
        return []
    # A reply that was held to a schema of the labels has only ever had one reading.
    unmoved = {"label_accuracy"} if one.constrained and other.constrained else set()
    return sorted(grading.CHANGED_SINCE_FORMAT_1.intersection(one.graders) - unmoved)


def _are_graded_alike(one: Conditions, other: Conditions) -> bool:
    if one.grading_hash and other.grading_hash:
        return one.grading_hash == other.grading_hash
    # In format 1, only the hash of the whole dataset vouches for the code of a user's grader.
    return one.content_hash == other.content_hash or (
        (one.graders, one.options) == (other.graders, other.options)
        and all(name in grading.GRADERS for name in one.graders)
    )
