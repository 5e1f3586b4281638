"""Programs as text to read, alone or as changes to another."""

import difflib

from promptlift.programs import Program, Stage
from promptlift.programs.render import build_messages


def prompt_text(program: Program) -> str:
    """Every stage's messages, with the placeholders left open."""
    if len(program.stages) == 1:
        return stage_text(program.answering)
    return "\n\n".join(f"# {name}\n{stage_text(stage)}" for name, stage in program.stages.items())


def stage_text(stage: Stage) -> str:
    fixed = stage.showing([]) if stage.retrieve else stage
    lines = [f"{turn['role']}: {turn['content']}" for turn in build_messages(vars(fixed), {})]
    if stage.retrieve:
        lines.insert(-1, f"(the {stage.retrieve} nearest of {len(stage.demos)} demos)")
    return "\n".join(lines)


def prompt_diff(before: Program, after: Program) -> list[str]:
    """Every line of both prompts, each led by `+`, `-` or a space. Empty if they are the same."""
    old, new = prompt_text(before).splitlines(), prompt_text(after).splitlines()
    return list(difflib.unified_diff(old, new, n=len(old) + len(new), lineterm=""))[3:]
