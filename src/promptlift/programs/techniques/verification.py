"""Chain-of-verification (Dhuliawala et al. 2023)."""

from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import listed, numbered


class Verification(Technique):
    """Draft, question the draft, answer each question without seeing it, and revise."""

    draft: Step
    plan: Step
    check: Step
    answer: Step

    def solve(self, input: str) -> str:
        draft = self.draft().output
        questions = listed(self.plan(draft=draft).output, self.check.written.most_calls)
        checks = (f"{question}\n{self.check(question=question).output}" for question in questions)
        return self.answer(checks=numbered(checks), draft=draft).output
