"""Programs: prompts and techniques as plain data, and a user's own modules and functions."""

from promptlift.programs.attempt import Attempt, Call, Complete, Result
from promptlift.programs.library import from_technique, technique_names, template
from promptlift.programs.program import Demo, Program, Stage
from promptlift.programs.prompts import from_prompt
from promptlift.programs.user_program import UserProgram

AnyProgram = Program | UserProgram

__all__ = [
    "AnyProgram",
    "Attempt",
    "Call",
    "Complete",
    "Demo",
    "Program",
    "Result",
    "Stage",
    "UserProgram",
    "from_prompt",
    "from_technique",
    "technique_names",
    "template",
]
