"""An agent that reads and edits a project's files and runs its tests, one action a call."""

from typing import Any

from promptlift.grading.projects import Project, as_blocks
from promptlift.grading.values import as_json
from promptlift.phrasing import clip, listing
from promptlift.programs.techniques.module import Step, Technique
from promptlift.programs.techniques.notes import fields, numbered

ARGUMENTS = {"read": ["path"], "edit": ["path", "old", "new"], "test": []}
FAILURES_SHOWN = 10


class Refused(Exception):
    """An action that cannot be carried out. The message is what the agent is told."""


class Workspace:
    """The project as the agent has left it. It lives in memory, and runs only in the sandbox."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = dict(project.files)
        self.runs: dict[tuple[str, ...], dict[str, str]] = {}
        self.is_confirmed = False
        self.seen: set[tuple[str, ...]] = {("edit", *self.files.values())}

    @property
    def edits(self) -> dict[str, str]:
        return self.project.changes(self.files)

    @property
    def failures(self) -> dict[str, str]:
        """Why each failing test fails now. The tests run once for each state of the files."""
        state = tuple(self.files.values())
        if state not in self.runs:
            self.runs[state] = self.project.failures(self.edits)
        return self.runs[state]

    def carry_out(self, action: dict[str, str]) -> tuple[str, bool]:
        """What came of an action, and whether it was wasted: refused, or nothing new."""
        arguments = dict(action)
        try:
            if not action:
                raise Refused('That was no action. Send JSON, with "action": read, edit or test.')
            result, state = getattr(self, arguments.pop("action"))(**arguments)
        except Refused as refusal:
            return str(refusal), True
        is_repeat = state in self.seen
        self.seen.add(state)
        return result, is_repeat

    def read(self, path: str) -> tuple[str, tuple[str, ...]]:
        state = ("read", path, self.source(path))
        if state in self.seen:
            return "You have read this very text above.", state
        return as_blocks({path: self.source(path)}), state

    def edit(self, path: str, old: str, new: str) -> tuple[str, tuple[str, ...]]:
        source = self.source(path)
        if path not in self.project.editable:
            raise Refused("The tests cannot be edited. Change the code that they test.")
        if not old.strip() or source.count(old) != 1:
            found = source.count(old) if old.strip() else 0
            raise Refused(f'"old" must occur in the file exactly once, not {found} times.')
        self.files[path] = source.replace(old, new)
        return "Edited.", ("edit", *self.files.values())

    def test(self) -> tuple[str, tuple[str, ...]]:
        self.is_confirmed = not self.failures
        failed = listing((f"{name} ({why})" for name, why in self.failures.items()), FAILURES_SHOWN)
        result = f"{len(self.failures)} of {len(self.project.tests)} tests fail: {failed}"
        return result, ("test", *self.files.values())

    def source(self, path: str) -> str:
        if path not in self.files:
            raise Refused(f"There is no file {clip(path)!r}. Choose one of the project's files.")
        return self.files[path]


def read_action(notes: str) -> dict[str, str]:
    """The action and its own arguments, all text; empty if the notes hold none."""
    given = fields(notes)
    name = str(given.get("action")).strip().lower()
    if name not in ARGUMENTS:
        return {}
    arguments = {key: given.get(key) for key in ARGUMENTS[name]}
    is_whole = all(isinstance(value, str) for value in arguments.values())
    return {"action": name} | {key: given[key] for key in arguments} if is_whole else {}


class Repair(Technique):
    """Act until a test run passes or the calls are spent. The answer is the edited files."""

    act: Step

    def solve(self, input: str) -> str:
        project = Project.read(input)
        workspace = Workspace(project)
        history: list[str] = []
        iterations: list[dict[str, Any]] = []
        for left in range(self.act.written.most_calls, 0, -1):
            notes = self.act(
                report=project.report,
                files=", ".join(project.files),
                history=numbered(history) or "None yet.",
                left=str(left),
            ).output
            action = read_action(notes)
            result, wasted = workspace.carry_out(action)
            history.append(f"{as_json(action or clip(notes))}\n{result}")
            iterations.append({"action": action.get("action"), "wasted": wasted})
            if workspace.edits:  # For the iteration score. The agent must run the tests to know.
                iterations[-1]["failing"] = list(workspace.failures)
            finish = self.attempt.calls[-1].reply.finish
            if workspace.is_confirmed or finish in ("refused", "rejected"):
                break
        self.attempt.trace["iterations"] = iterations
        return as_blocks(workspace.edits) or ("No file was changed." if finish == "stop" else "")
