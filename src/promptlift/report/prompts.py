"""Programs as text to read, alone or as changes to another."""

import difflib

from promptlift.data.example import as_text, to_json
from promptlift.models import Message
from promptlift.models.messages import calls_of, text_of, without_images
from promptlift.programs import AnyProgram, Stage, UserProgram
from promptlift.programs.render import build_messages


def prompt_text(program: AnyProgram) -> str:
    """Every stage's messages, with the placeholders left open."""
    if isinstance(program, UserProgram):
        parts = (predictor_text(name, program) for name in program.instructions)
        return "\n\n".join(parts) or f"The function {program.name}"
    if len(program.stages) == 1:
        return stage_text(program.answering)
    return "\n\n".join(f"# {name}\n{stage_text(stage)}" for name, stage in program.stages.items())


def predictor_text(name: str, program: UserProgram) -> str:
    demos = (
        {field: value for field, value in demo.items() if field != "augmented"}
        for demo in program.state[name].get("demos", ())
    )
    return "\n".join(
        [f"# {name}", program.instructions[name], *(f"demo: {to_json(d)}" for d in demos)]
    )


def message_text(message: Message) -> str:
    """What a message says, with a mark for each image, and its tool calls."""
    calls = (f"{call['name']}({as_text(call['arguments'])})" for call in calls_of(message))
    return "\n".join(filter(None, [text_of(*without_images([message])), *calls]))


def stage_text(stage: Stage) -> str:
    fixed = stage.showing([]) if stage.retrieve else stage
    lines = [f"{turn['role']}: {message_text(turn)}" for turn in build_messages(vars(fixed), {})]
    if stage.retrieve:
        lines.insert(-1, f"(the {stage.retrieve} nearest of {len(stage.demos)} demos)")
    return "\n".join(lines)


def prompt_diff(before: AnyProgram, after: AnyProgram) -> list[str]:
    """Every line of both prompts, each led by `+`, `-` or a space. Empty if they are the same."""
    old, new = prompt_text(before).splitlines(), prompt_text(after).splitlines()
    return list(difflib.unified_diff(old, new, n=len(old) + len(new), lineterm=""))[3:]
