"""Least-to-most prompting (Zhou et al. 2022)."""

from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import listed, numbered


class LeastToMost(Technique):
    """Split the problem, and answer each part with the earlier answers in view."""

    split: Step
    part: Step
    answer: Step

    def solve(self, input: str) -> str:
        solved: list[str] = []
        for question in listed(self.split().output, self.part.written.most_calls):
            answer = self.part(question=question, solved=numbered(solved)).output
            solved.append(f"{question}\n{answer}")
        return self.answer(solved=numbered(solved)).output
