"""Hands back exactly what a run measured, in the form that another tool reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from promptlift.errors import PromptliftError
from promptlift.export import privacy, provenance
from promptlift.export.arm import ExportedArm, Files
from promptlift.export.module import as_state
from promptlift.export.pasted import as_messages, as_prompt_file
from promptlift.export.prompt import ExportedPrompt
from promptlift.export.promptfoo import as_promptfoo
from promptlift.export.python import as_dspy, as_python
from promptlift.programs import UserProgram
from promptlift.records.run import Run

__all__ = ["FORMS", "Export", "export_files"]

WRITERS: dict[str, Callable[[ExportedPrompt], Files]] = {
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
        """Write every file, or none if one would replace a file that differs or cannot be had."""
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
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as drafts:
                for path, content in contents.items():
                    Path(drafts, path.name).write_bytes(content)
                return [Path(drafts, path.name).replace(path) for path in contents]
        except OSError as error:
            raise PromptliftError(
                f"Cannot write the export to {folder}: {error.strerror}."
            ) from None


def export_files(run: Run, form: str, arm: str | None = None) -> Export:
    """The winner of a run, or the named arm, in one of `FORMS`."""
    if form not in WRITERS:
        raise PromptliftError(f"Unknown form {form!r}. Choose from: {', '.join(FORMS)}.")
    exported = ExportedArm.of(run, arm)
    if exported.run.dataset.private:
        privacy.guard(exported, form)
    if isinstance(program := exported.arm.program, UserProgram):
        files = as_state(exported, program, form)
    else:
        exported = ExportedPrompt.with_rows(exported, program)
        files = WRITERS[form](exported)
    files[f"{form}.md"] = provenance.record(exported)
    notes = [provenance.origin(exported), *exported.notes, exported.snippet]
    return Export(files, list(filter(None, notes)))
