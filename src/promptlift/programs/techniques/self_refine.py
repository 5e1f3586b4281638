"""Self-refine (Madaan et al. 2023)."""

from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import affirms, fields


class SelfRefine(Technique):
    """Draft, then review and rewrite until the review is content."""

    draft: Step
    review: Step
    answer: Step

    def solve(self, input: str) -> str:
        draft = self.draft().output
        for _ in range(min(self.review.written.most_calls, self.answer.written.most_calls)):
            review = self.review(draft=draft).output
            if draft and affirms(review, "good"):
                break
            feedback = str(fields(review).get("feedback") or review)
            rewrite = self.answer(draft=draft, feedback=feedback).output
            if rewrite in ("", draft):
                break
            draft = rewrite
        return draft
