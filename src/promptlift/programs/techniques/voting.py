"""Self-consistency (Wang et al. 2022) and backward checks (Weng et al. 2022)."""

import re

from promptlift.grading import parse_number, read_answer
from promptlift.grouping import grouped
from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import affirms

NUMBER = re.compile(r"(?<![\w.,])\d++(?:[.,]\d++)*+(?!\w)")
HIDDEN_NUMBERS = 2


class Vote(Technique):
    """Sample several answers, and keep the commonest."""

    answer: Step

    def solve(self, input: str) -> str:
        samples = [self.answer().output for _ in range(self.answer.written.most_calls)]
        self.attempt.trace["samples"] = samples
        votes = self.tally(samples, input)
        if len(votes) > 1:
            return self.choose(sorted(votes, key=votes.__getitem__, reverse=True), input)
        return next(filter(None, [*votes, *samples]), "")

    def tally(self, samples: list[str], input: str) -> dict[str, int]:
        """The votes for each readable answer, under the first sample that gives it."""
        headline, options = self.attempt.headline, self.attempt.grader_options
        alike = grouped((read_answer(each, headline, options, input), each) for each in samples)
        return {same[0]: len(same) for answer, same in alike.items() if answer is not None}

    def choose(self, candidates: list[str], input: str) -> str:
        """One of several different answers, which come commonest first."""
        return candidates[0]


class BackwardCheck(Vote):
    """Sample several answers, and keep the one from which the input follows best."""

    answer: Step
    recover: Step
    judge: Step

    def choose(self, candidates: list[str], input: str) -> str:
        numbers = list(NUMBER.finditer(input)) if self.attempt.expects == "number" else []
        check = self.recover if numbers else self.judge
        candidates = candidates[: check.written.most_calls]
        hidden = numbers[: check.written.most_calls // len(candidates)][:HIDDEN_NUMBERS]

        def successes(candidate: str) -> int:
            if hidden:
                return sum(self.recovers(number, candidate) for number in hidden)
            return affirms(self.judge(candidate=candidate).output, "verdict")

        return max(candidates, key=successes)

    def recovers(self, number: re.Match[str], candidate: str) -> bool:
        masked = f"{number.string[: number.start()]}X{number.string[number.end() :]}"
        stated = read_answer(candidate, "numeric_close", {}, number.string)
        notes = self.recover(candidate=stated, masked=masked).output
        found = parse_number(read_answer(notes, "numeric_close", {}))
        return found is not None and found == parse_number(number[0])
