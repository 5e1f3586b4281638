"""Skeleton-of-thought (Ning et al. 2023)."""

from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import listed, numbered


class Skeleton(Technique):
    """Outline the answer, and expand each point without seeing the other expansions."""

    outline: Step
    expand: Step
    answer: Step

    def solve(self, input: str) -> str:
        points = listed(self.outline().output, self.expand.written.most_calls)
        parts = [self.expand(outline=numbered(points), point=point).output for point in points]
        finished = all(call.reply.finish == "stop" for call in self.attempt.calls[1:])
        if self.takes_plain_text("prose") and any(parts) and finished:
            return "\n\n".join(filter(None, parts))
        return self.answer(parts=numbered(parts)).output
