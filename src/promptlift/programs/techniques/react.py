"""ReAct (Yao et al. 2022)."""

import re
from typing import Any

from promptlift.grading.jsontext import parse_json
from promptlift.grading.values import canonical_text
from promptlift.phrasing import clip
from promptlift.programs.program import Program
from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import fields, numbered
from promptlift.programs.tools import FINISH, call_tool, equipped

SHOWN_CHARACTERS = 2000
ACTION_LINE = re.compile(r"^\W*action\W+(\w+)[(\[](.*)[)\]]", re.IGNORECASE | re.MULTILINE)


class React(Technique):
    """Think and call a tool, in turns. Each turn sees the steps before it, with their results."""

    act: Step
    answer: Step

    def __init__(self, program: Program) -> None:
        super().__init__(equipped(program, [], {}))

    def solve(self, input: str) -> str:
        calls = self.attempt.trace.setdefault("tool_calls", [])
        steps: list[str] = []
        taken: list[tuple[str, Any]] = []
        for _ in range(self.act.written.most_calls):
            thought, name, arguments = read_step(self.act(steps=numbered(steps)).output)
            # Asking again for a result in view means that the model has nothing more to ask.
            if name.lower() in ("", FINISH) or (name, arguments) in taken:
                steps.append(f"Thought: {thought}")
                break
            taken.append((name, arguments))
            calls.append(call_tool(name, arguments, self.program.attached or {}))
            steps.append(f"Thought: {thought}\n{observed(calls[-1])}")
        return self.answer(steps=numbered(steps)).output


def read_step(notes: str) -> tuple[str, str, Any]:
    """The thought, the tool's name and its arguments, also as models without a schema put them."""
    step = fields(notes)
    if "thought" not in step and (line := ACTION_LINE.search(notes)):
        given = parse_json(line[2])
        arguments = given if isinstance(given, dict | str) else line[2]
        return notes[: line.start()].strip().removeprefix("Thought: "), line[1], arguments
    action = step["action"] if isinstance(step.get("action"), dict) else step
    name = action.get("tool") or action.get("name") or action.get("action") or ""
    return (
        canonical_text(step.get("thought", notes)),
        canonical_text(name),
        action.get("arguments", {}),
    )


def observed(call: dict[str, Any]) -> str:
    action = f"Action: {call['name']} {canonical_text(call['arguments'])}"
    if "error" in call:
        outcome = f"Error: {call['error']}"
    else:
        outcome = f"Result: {canonical_text(call['result'])}"
    return f"{action}\n{clip(outcome, SHOWN_CHARACTERS)}"
