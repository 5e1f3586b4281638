"""Hands back exactly what a run measured, in the form that another tool reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from promptlift.errors import PromptliftError
from promptlift.export import privacy, provenance
from promptlift.export.arm import ExportedArm, Files
from promptlift.export.dspy_state import as_state, require_state
from promptlift.export.pasted import as_messages, as_prompt_file
from promptlift.export.promptfoo import as_promptfoo
from promptlift.export.python import as_dspy, as_python
from promptlift.programs import UserProgram
from promptlift.records.run import Run

__all__ = ["FORMS", "Export", "export_files"]

WRITERS: dict[str, Callable[[ExportedArm], Files]] = {
    "promptfoo": as_promptfoo,
    "text": as_prompt_file,
    "messages": as_messages,
    "python": as_python,
    "dspy": as_dspy,
}
FORMS = tuple(WRITERS)


@dataclass
class Export:
    files: Files
    """Each file's name and text."""
    notes: list[str]
    """Where it came from, how to use it, and what it leaves out."""

    def write(self, folder: Path, *, force: bool = False) -> list[Path]:
        """Write every file, or none if one would replace a file that differs."""
        contents = {folder / name: text.encode() for name, text in self.files.items()}
        clashes = [
            str(path)
            for path, new in contents.items()
            if path.exists() and path.read_bytes() != new
        ]
        if clashes and not force:
            raise PromptliftError(
                f"Nothing was written, as it would replace other text in {', '.join(clashes)}. "
                "Choose another --out, or add --force."
            )
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            path.write_bytes(content)
        return list(contents)


def export_files(run: Run, form: str, arm: str | None = None) -> Export:
    """The winner of a run, or the named arm, in one of `FORMS`."""
    if form not in WRITERS:
        raise PromptliftError(f"Unknown form {form!r}. Choose from: {', '.join(FORMS)}.")
    exported = ExportedArm.of(run, arm)
    program = exported.arm.program
    if isinstance(program, UserProgram):
        require_state(exported, program, form)
    if run.dataset.private:
        privacy.guard(exported, form)
    is_module = isinstance(program, UserProgram)
    files = as_state(exported, program) if is_module else WRITERS[form](exported)
    files[f"{form}.md"] = provenance.record(exported)
    return Export(
        files, [provenance.origin(exported), *exported.notes, *filter(None, [exported.snippet])]
    )
