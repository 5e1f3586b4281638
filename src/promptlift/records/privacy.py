"""What may be seen of a run on a private dataset. The store applies it to all that it reads."""

import re
from dataclasses import replace

from promptlift.data import Dataset, Example
from promptlift.data.example import as_text, digest, folded_text
from promptlift.programs import AnyProgram, Program, Stage
from promptlift.records.replies import StoredOutcome
from promptlift.records.run import Arm, Run

WITHHELD = "(withheld, as the dataset is private)"
SHORTEST_QUOTE = 10
"""Characters. A shorter input or gold may be any instruction's own word."""
RUN_OF_WORDS, SHORTEST_IDENTIFIER = 5, 6
WORD = re.compile(r"\w+(?:[@.+-]\w+)*")


def shown_run(run: Run) -> Run:
    if not run.dataset.private:
        return run
    judge = run.judge and run.judge.model_copy(update={"program": shown_program(run.judge.program)})
    results = list(map(shown_arm, run.results))
    public = [text for arm in results[:1] for text in arm.program.texts]
    for log in filter(None, (arm.search for arm in results)):
        # The start may be a saved program, whose sentences an earlier search wrote.
        log.removed = [s if any(s in text for text in public) else WITHHELD for s in log.removed]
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


def quotes_a_row(program: AnyProgram, dataset: Dataset, given: list[AnyProgram]) -> bool:
    """Whether it holds a row's text that is in neither the task nor the programs that were given.

    That text is a whole input or gold, a run of words, or a word that looks like an identifier.
    """
    prompt = folded_text(written(program))
    known = folded_text(" ".join([as_text(dataset.task.model_dump()), *map(written, given)]))
    words = set(WORD.findall(prompt)) - set(WORD.findall(known))
    runs = word_runs(prompt) - word_runs(known)
    for row in dataset:
        for text in map(as_text, (row.input, row.expected, *row.variables.values())):
            whole = folded_text(text)
            if (
                (len(whole) >= SHORTEST_QUOTE and whole in prompt and whole not in known)
                or not runs.isdisjoint(word_runs(whole))
                or any(folded_text(w) in words for w in WORD.findall(text) if is_identifier(w))
            ):
                return True
    return False


def written(program: AnyProgram) -> str:
    """All that a search may have worded, which in a module takes in its fields' descriptions."""
    states = () if isinstance(program, Program) else program.state.values()
    fields = (each for own in states for each in own.get("signature", {}).get("fields", ()))
    return " ".join([*program.texts, *(str(text) for each in fields for text in each.values())])


def word_runs(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text)
    return set(zip(*(words[start:] for start in range(RUN_OF_WORDS)), strict=False))


def is_identifier(word: str) -> bool:
    return len(word) >= SHORTEST_IDENTIFIER and bool(word.isupper() or re.search(r"[\d@_]", word))
