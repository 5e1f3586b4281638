"""Keeps a private dataset's rows and gold out of exports."""

from promptlift.data.example import folded_text
from promptlift.errors import PromptliftError
from promptlift.export.arm import ExportedArm
from promptlift.programs import AnyProgram, Program
from promptlift.running.loading import load_data

SHORTEST_QUOTE = 10
"""Characters. A shorter input or gold may be any instruction's own word."""
EXAMPLE_LISTS = ("demos", "train", "traces")
"""Where a DSPy predictor's state may hold rows."""
NO_USER_CODE = {"grader": [], "metric": "exact_match"}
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
    if quotes_a_row(exported):
        raise PromptliftError(
            f"{private}, and the instruction of {name} quotes a row or its gold. Export the "
            "baseline with --arm baseline, or take the quote out of the program and measure it."
        )
    exported.notes.append(
        f"{private}, and a search wrote this prompt from its train rows. It quotes none of them "
        "whole, but read it before you share it."
    )


def holds_rows(program: AnyProgram) -> bool:
    if isinstance(program, Program):
        return any(stage.demos or stage.spans for stage in program.stages.values())
    return any(own.get(key) for own in program.state.values() for key in EXAMPLE_LISTS)


def quotes_a_row(exported: ExportedArm) -> bool:
    try:
        dataset = load_data(exported.run.job.model_copy(update=NO_USER_CODE))
    except PromptliftError as error:
        raise PromptliftError(
            f"The private rows are needed, to see that the prompt quotes none. {error}"
        ) from error
    prompt = folded_text(" ".join(exported.arm.program.texts))
    task = folded_text(exported.run.dataset.task.model_dump())
    texts = (folded_text(text) for row in dataset for text in (row.input, row.expected))
    return any(
        len(text) >= SHORTEST_QUOTE and text in prompt and text not in task for text in texts
    )
