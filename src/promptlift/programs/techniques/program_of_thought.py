"""Program-of-thought (Chen et al. 2022)."""

from promptlift.grading import ParsedReply, parse_number
from promptlift.grading.sandbox import run_code
from promptlift.programs.techniques.module import Step, Technique

SHOWN_CHARACTERS = 2000


class ProgramOfThought(Technique):
    """Write a script, and let the sandbox work the answer out."""

    code: Step
    answer: Step

    def solve(self, input: str) -> str:
        code = ParsedReply(self.code().output).code
        output, error = run_code(code)
        printed = output.strip()[-SHOWN_CHARACTERS:]
        if self.takes_plain_text("number") and not error and parse_number(printed) is not None:
            return printed
        result = f"Error: {error}" if error else printed or "(nothing)"
        return self.answer(code=code, result=result).output
