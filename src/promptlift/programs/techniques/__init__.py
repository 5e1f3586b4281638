"""The control flows of techniques. Their wording is in the bundled `programs` folder."""

from promptlift.errors import PromptliftError
from promptlift.programs.adapter import Technique
from promptlift.programs.program import Program
from promptlift.programs.techniques.chain import Chain

FLOWS: dict[str, type[Technique]] = {"chain": Chain}


def build(program: Program) -> Technique:
    if program.flow not in FLOWS:
        raise PromptliftError(f"Unknown flow {program.flow!r}. Choose from: {', '.join(FLOWS)}.")
    return FLOWS[program.flow](program)
