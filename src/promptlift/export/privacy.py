"""Keeps a private dataset's rows and gold out of exports."""

from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm
from promptlift.programs import AnyProgram, Program

EXAMPLE_LISTS = ("demos", "train", "traces")
"""Where a DSPy predictor's state may hold rows."""
WITHOUT_ROWS = "Export the baseline with --arm baseline, or run `optimize --no-demos`."


def guard(exported: ExportedArm, form: str) -> None:
    """Refuse whatever would carry rows. Leaving them out would export an unmeasured program."""
    private, name = f"{exported.run.dataset.name} is private", exported.arm.name
    program = exported.arm.program
    if holds_rows(program):
        raise PromptliftError(
            f"{private}, and {name} holds its rows as demos, or words from them. {WITHOUT_ROWS}"
        )
    if form == "promptfoo" and isinstance(program, Program):
        raise PromptliftError(
            f"{private}, and a promptfoo config holds its rows and their gold. Export the prompt "
            "with --to python or --to dspy, and test it in CI with `promptlift check`."
        )
    if not program.fitted_on:
        return
    if exported.arm.quotes_a_row is None:
        raise PromptliftError(
            f"{private}, and this run is too old to say whether the instruction of {name} quotes "
            "a row. Run the same command again, which reuses the cached replies, and export that."
        )
    if exported.arm.quotes_a_row:
        raise PromptliftError(
            f"{private}, and the instruction of {name} quotes a row or its gold. Export the "
            "baseline with --arm baseline, or take the quote out of the program and measure it."
        )
    exported.notes.append(
        f"{private}, and a search wrote this prompt from its train rows. No quote of them was "
        "found, but read it before you share it."
    )


def holds_rows(program: AnyProgram) -> bool:
    if isinstance(program, Program):
        return any(stage.demos or stage.spans for stage in program.stages.values())
    return any(own.get(key) for own in program.state.values() for key in EXAMPLE_LISTS)
