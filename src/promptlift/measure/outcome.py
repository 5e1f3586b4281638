"""What came of one program on one row."""

from dataclasses import dataclass
from typing import Any

from promptlift.data import Dataset, Example
from promptlift.grading import Assessment
from promptlift.programs import Attempt, Call, Complete, Program

FAILURES = {"length": "cut off", "refused": "refused", "rejected": "rejected"}


@dataclass(slots=True)
class Outcome:
    output: str
    quality: float
    reason: str
    scores: dict[str, float]
    answer: str
    """The answer as the headline grader reads it: equal answers are equal strings."""
    error: str | None
    """`cut off`, `refused`, `rejected`, `empty` or `unreadable`."""
    input_tokens: int
    output_tokens: int
    seconds: float
    unconstrained: bool
    calls: list[Call]
    trace: dict[str, Any]

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def begin(
    program: Program, complete: Complete, dataset: Dataset, example: Example, repeat: int = 0
) -> Attempt:
    """An attempt at a row. It is given nothing of the gold."""
    return Attempt(
        program,
        complete,
        row=example.values,
        schema=example.response_schema,
        group=example.group,
        headline=dataset.headline or "exact_match",
        grader_options={"labels": dataset.task.labels} if dataset.task.labels else {},
        repeat=repeat,
    )


def conclude(attempt: Attempt, output: str, graded: Assessment) -> Outcome:
    """Sum up an attempt. One that ended without an answer scores 0 and says why."""
    replies = [call.reply for call in attempt.calls]
    quality, reason, scores, error = graded.quality or 0.0, graded.reason, graded.scores, None
    failed = next((reply for reply in reversed(replies) if reply.finish != "stop"), None)
    if failed and not output:
        error = FAILURES[failed.finish]
        quality, scores = 0.0, dict.fromkeys(scores, 0.0)
        detail = failed.detail or f"after {failed.output_tokens} tokens"
        reason = f"The reply was {error}: {detail}"
    elif not graded.readable and not quality:
        error = "unreadable" if output.strip() else "empty"
    return Outcome(
        output=output,
        quality=quality,
        reason=reason,
        scores=scores,
        answer=graded.answer,
        error=error,
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        seconds=sum(reply.seconds for reply in replies),
        unconstrained=any(reply.unconstrained for reply in replies),
        calls=attempt.calls,
        trace=attempt.trace,
    )
