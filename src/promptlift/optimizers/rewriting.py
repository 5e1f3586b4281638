"""Asks the proposer for a better instruction, from the rows that the present one fails."""

import re
from collections.abc import Sequence
from typing import TypeVar

from promptlift.data import Example
from promptlift.data.example import folded_text
from promptlift.measure.outcome import Outcome
from promptlift.optimizers.search import Search
from promptlift.programs import AnyProgram
from promptlift.programs.base import BaseProgram
from promptlift.programs.render import PLACEHOLDER

Failure = tuple[Example, Outcome]
AProgram = TypeVar("AProgram", bound=BaseProgram)

EXCERPT = 600
SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+|\n+")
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
ADD_RULES = """\
Now write one to three short rules to add to the instruction, which stays as it is. They must be \
general, must not contradict it, and must not quote the cases. Reply with the new rules only."""


def failures(rows: Sequence[Example], outcomes: Sequence[Outcome]) -> list[Failure]:
    return [
        (row, outcome) for row, outcome in zip(rows, outcomes, strict=True) if outcome.quality < 1
    ]


def rewrite(
    program: AnyProgram, name: str, failed: Sequence[Failure], search: Search
) -> AnyProgram | None:
    """The program with one instruction improved. A user's own is only added to."""
    if search.adds_only:
        rules = new_rules(program, name, failed, search)
        return told(program, rules, name) if rules else None
    proposal = after_critique(REWRITE, program, name, failed, search)
    return program.with_instruction(name, proposal) if proposal else None


def new_rules(program: AnyProgram, name: str, failed: Sequence[Failure], search: Search) -> str:
    proposal = after_critique(ADD_RULES, program, name, failed, search)
    return without_placeholders(" ".join(sentences_lacking(proposal, program.instructions[name])))


def after_critique(
    request: str, program: AnyProgram, name: str, failed: Sequence[Failure], search: Search
) -> str:
    """The proposer's answer to a request, once it has said what explains the failures."""
    search.require(2)
    cases = "\n\n".join(case(name, *failure) for failure in failed)
    question = CRITIQUE.format(instruction=program.instructions[name], cases=cases)
    talk = [{"role": "user", "content": question}]
    if not (critique := search.propose(talk)):
        return ""
    talk += [{"role": "assistant", "content": critique}, {"role": "user", "content": request}]
    return search.propose(talk) or ""


def changed(name: str, search: Search) -> str:
    """What `rewrite` does, in words."""
    return f"rules added to `{name}`" if search.adds_only else f"`{name}` rewritten"


def case(name: str, row: Example, outcome: Outcome) -> str:
    step = next((fields for own, fields in outcome.demos if own == name), None)
    seen = "".join(f"\n  {key}: {both_ends(str(value))}" for key, value in (step or {}).items())
    return (
        f"Input: {both_ends(row.input)}\n"
        + f"This step of the program:{seen}\n" * bool(seen)
        + f"Reply: {both_ends(outcome.output)}\nFault: {outcome.reason}"
    )


def both_ends(text: str, limit: int = EXCERPT) -> str:
    """A long text less its middle, since a question or a result often comes last."""
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


def told(program: AProgram, text: str, name: str | None = None) -> AProgram:
    """With more in an instruction, by default that of the step which answers."""
    if not text:
        return program
    name = name or program.last_stage
    instruction = added_to(program.instructions[name], text, program.kept(name))
    return program.with_instruction(name, instruction)


def added_to(instruction: str, rules: str, kept: list[str]) -> str:
    """The rules go at the end, or ahead of closing paragraphs that pose the question."""
    *head, last = re.split(r"(\n\s*\n)", instruction.rstrip())
    poses = [at for at, part in enumerate([*head, last]) if PLACEHOLDER.search(part)]
    if poses and poses[0] >= 2 and poses[-1] >= len(head) - 2:
        before = "".join(head[: poses[0] - 1])
        inserted = f"{before}\n\n{rules}{instruction[len(before) :]}"
        if all(text in inserted for text in kept):
            return inserted
    return f"{instruction}\n\n{rules}" if instruction else rules


def without_placeholders(text: str) -> str:
    """A model's words as text, so that no row is filled into them."""
    return PLACEHOLDER.sub(r"\1\2", text)


def sentences_lacking(text: str, other: str) -> list[str]:
    """The sentences of a text that the other does not hold, whatever their case and spacing."""
    held = folded_text(other)
    sentences = (each.strip() for each in SENTENCE_END.split(text) if re.search(r"\w", each))
    return [each for each in dict.fromkeys(sentences) if folded_text(each) not in held]
