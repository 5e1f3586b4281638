"""The control flows of techniques. Their wording is in the bundled `programs` folder."""

from promptlift.errors import PromptliftError
from promptlift.programs.program import Program
from promptlift.programs.techniques.chain import Chain
from promptlift.programs.techniques.least_to_most import LeastToMost
from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.program_of_thought import ProgramOfThought
from promptlift.programs.techniques.react import React
from promptlift.programs.techniques.repair import Repair
from promptlift.programs.techniques.self_refine import SelfRefine
from promptlift.programs.techniques.skeleton import Skeleton
from promptlift.programs.techniques.verification import Verification
from promptlift.programs.techniques.voting import BackwardCheck, Vote

FLOWS: dict[str, type[Technique]] = {
    "backward-check": BackwardCheck,
    "chain": Chain,
    "least-to-most": LeastToMost,
    "program-of-thought": ProgramOfThought,
    "react": React,
    "repair": Repair,
    "self-refine": SelfRefine,
    "skeleton": Skeleton,
    "verification": Verification,
    "vote": Vote,
}


def build(program: Program) -> Technique:
    """The program as a DSPy module, with one named predictor a stage."""
    if program.flow not in FLOWS:
        raise PromptliftError(f"Unknown flow {program.flow!r}. Choose from: {', '.join(FLOWS)}.")
    technique = FLOWS[program.flow]
    calls = [name for name, kind in technique.__annotations__.items() if kind is Step]
    if missing := [name for name in calls if name not in program.stages]:
        raise PromptliftError(
            f"The flow {program.flow!r} calls stages that {program.technique} lacks. "
            f"Add: {', '.join(missing)}."
        )
    return technique(program)
