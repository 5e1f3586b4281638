"""Asks the proposer for a better instruction, from the rows that the present one fails."""

from collections.abc import Sequence

from promptlift.data import Example
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.search import Search
from promptlift.programs import Program

Failure = tuple[Example, Outcome]
EXCERPT = 600

CRITIQUE = """\
A model was given this instruction:

{instruction}

It got these cases wrong:

{cases}

In two or three sentences, say what the instruction leaves unclear that explains the mistakes."""

REWRITE = """\
Now write a better instruction for the same task. Keep what it says about the reply's format, and \
any {placeholders} in braces. State general rules, and do not quote the cases. Reply with the new \
instruction only."""


def failures(rows: Sequence[Example], outcomes: Sequence[Outcome]) -> list[Failure]:
    return [
        (row, outcome) for row, outcome in zip(rows, outcomes, strict=True) if outcome.quality < 1
    ]


def rewrite(
    program: Program, stage: str, failed: Sequence[Failure], search: Search
) -> Program | None:
    """The program with one stage's instruction criticised and rewritten, in two calls."""
    search.require(2)
    cases = "\n\n".join(
        f"Input: {row.input[:EXCERPT]}\nReply: {outcome.output[:EXCERPT]}\nFault: {outcome.reason}"
        for row, outcome in failed
    )
    instruction = program.stages[stage].instruction
    talk = [{"role": "user", "content": CRITIQUE.format(instruction=instruction, cases=cases)}]
    if not (critique := search.propose(talk)):
        return None
    answer = [{"role": "assistant", "content": critique}, {"role": "user", "content": REWRITE}]
    if not (proposal := search.propose(talk + answer)):
        return None
    return program.with_stage(stage, program.stages[stage].reworded(proposal))
