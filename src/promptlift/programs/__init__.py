"""Programs: prompts as plain data, and the DSPy modules that they build."""

from promptlift.programs.attempt import Attempt, Call, Complete, solver
from promptlift.programs.library import from_prompt, from_technique, technique_names, template
from promptlift.programs.program import Demo, Program, Stage

__all__ = [
    "Attempt",
    "Call",
    "Complete",
    "Demo",
    "Program",
    "Stage",
    "from_prompt",
    "from_technique",
    "solver",
    "technique_names",
    "template",
]
