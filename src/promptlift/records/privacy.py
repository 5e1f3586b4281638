"""What may be seen of a run on a private dataset. The store applies it to all that it reads."""

from dataclasses import replace

from promptlift.data import Dataset, Example
from promptlift.data.example import digest, folded_text
from promptlift.programs import AnyProgram, Program, Stage
from promptlift.records.replies import StoredOutcome
from promptlift.records.run import Arm, Run

WITHHELD = "(withheld, as the dataset is private)"
SHORTEST_QUOTE = 10
"""Characters. A shorter input or gold may be any instruction's own word."""


def shown_run(run: Run) -> Run:
    if not run.dataset.private:
        return run
    judge = run.judge and run.judge.model_copy(update={"program": shown_program(run.judge.program)})
    results = list(map(shown_arm, run.results))
    return run.model_copy(update={"results": results, "judge": judge, "doubtful_gold": []})


def shown_arm(whole: Arm) -> Arm:
    """Less all that is or may quote a row: demos, tags, replies, and whatever a search wrote."""
    arm = whole.model_copy(deep=True, update={"tags": {}, "program": shown_program(whole.program)})
    if arm.labels:
        arm.labels.confusion = {}
    if arm.search:
        arm.search.notes = []
        for change in arm.search.changes:
            change.what = WITHHELD
    return arm


def shown_program(program: AnyProgram) -> AnyProgram:
    if not (program.fitted_on or program.demo_values):
        return program
    # Built anew from what is known to be safe, so that no later field can leak.
    safe = {"technique", "temperature", "max_tokens", "params"}
    return Program(
        description=f"Version {digest(program.model_dump_json())}",
        stages=dict.fromkeys(program.instructions, Stage(instruction=WITHHELD)),
        **program.model_dump(include=safe, exclude_none=True),
    )


def shown_example(row: Example) -> Example:
    """An id or a group may itself be a row's text, so only their hashes are kept."""
    return Example(digest(row.id), WITHHELD, WITHHELD, digest(row.group), row.held_out)


def shown_outcome(outcome: StoredOutcome) -> StoredOutcome:
    return replace(outcome, output=WITHHELD, reason=WITHHELD, trace={}, calls=[])


def quotes_a_row(program: AnyProgram, dataset: Dataset) -> bool:
    """Whether its instructions hold a whole input or gold that the task itself does not."""
    prompt, task = folded_text(" ".join(program.texts)), folded_text(dataset.task.model_dump())
    values = (
        value for row in dataset for value in (row.input, row.expected, *row.variables.values())
    )
    return any(
        len(text) >= SHORTEST_QUOTE and text in prompt and text not in task
        for text in map(folded_text, values)
    )
