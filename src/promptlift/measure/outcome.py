"""What came of one program on one row."""

from dataclasses import dataclass
from typing import Any

from promptlift.grading import Assessment
from promptlift.models import Model
from promptlift.programs import Call, Result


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
    cost: float | None
    seconds: float
    unconstrained: bool
    calls: list[Call]
    trace: dict[str, Any]
    demos: list[tuple[str, dict[str, Any]]]
    """What each predictor of a user's module was given and gave."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def conclude(result: Result, graded: Assessment, model: Model | None = None) -> Outcome:
    """Sum up a result. One that ended without an answer scores 0 and says why."""
    replies = [call.reply for call in result.calls]
    quality, reason, scores, error = graded.quality or 0.0, graded.reason, graded.scores, None
    if failure := result.failure:
        (error, reason), quality, scores = failure, 0.0, dict.fromkeys(scores, 0.0)
    elif not graded.readable and not quality:
        error = "unreadable" if result.output.strip() else "empty"
    costs = [(call.model or model).cost(call.reply) for call in result.calls] if model else [None]
    return Outcome(
        output=result.output,
        quality=quality,
        reason=reason,
        scores=scores,
        answer=graded.answer,
        error=error,
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        cost=None if None in costs or not costs else sum(filter(None, costs)),
        seconds=sum(reply.seconds for reply in replies),
        unconstrained=any(reply.unconstrained for reply in replies),
        calls=result.calls,
        trace=result.trace,
        demos=result.demos,
    )
