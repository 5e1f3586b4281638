"""The rows that a program has seen: those that it was fitted on, and those in its prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from promptlift.data import Dataset, Example
from promptlift.data.example import digest, folded_text
from promptlift.programs.base import BaseProgram
from promptlift.programs.program import Program
from promptlift.programs.render import PLACEHOLDER, plain_text
from promptlift.text import spans

SHORTEST_QUOTE = 20
"""Characters. A shorter input may be any instruction's own words."""
DISTINCT_SHARE = 0.9


def seen_groups(programs: Sequence[BaseProgram], dataset: Dataset) -> set[str]:
    """The groups with a row that any of the programs has seen, even as another set of columns."""
    demos = (value for each in programs for demo in each.demo_values for value in demo.values())
    texts = {folded_text(text) for each in programs for text in each.texts}
    known = {fingerprint for each in programs for fingerprint in each.fitted_on}
    known |= {digest(folded_text(text)) for text in texts_in(demos)}
    known |= {digest(folded_text(text)) for each in programs for text in pasted_inputs(each)}
    prompt = "\n".join(sorted(texts))
    columns, groups = telling_columns(dataset), set[str]()
    if not known and not any(SHORTEST_QUOTE <= len(row.input) <= len(prompt) for row in dataset):
        return groups
    for row in dataset:
        for text in map(folded_text, identifying_texts(row, columns)):
            is_quoted = len(text) >= SHORTEST_QUOTE and any(spans(text, prompt))
            if is_quoted or (known and digest(text) in known):
                groups.add(row.group)
    return groups


def pasted_inputs(program: BaseProgram) -> Iterator[str]:
    """The earlier user turns of a list of messages, and what fills the last one's gaps in them."""
    for stage in program.stages.values() if isinstance(program, Program) else ():
        turns = [{"role": stage.role, "content": stage.instruction}, *stage.turns]
        *earlier, last = (str(turn["content"]) for turn in turns if turn["role"] == "user")
        template = "(.*?)".join(map(re.escape, PLACEHOLDER.split(last)[::3]))
        for text in earlier:
            filled = re.fullmatch(template, text, re.DOTALL)
            yield from (text, *(filled.groups() if filled else ()))


def fingerprints_of(dataset: Dataset) -> set[str]:
    columns = telling_columns(dataset)
    return {digest(folded_text(t)) for row in dataset for t in identifying_texts(row, columns)}


def identifying_texts(row: Example, columns: list[str]) -> list[str]:
    return [row.input, *(text for name in columns if (text := row.variables.get(name)))]


def telling_columns(dataset: Dataset) -> list[str]:
    """Of several inputs, those that tell a row from the others, as a language would not."""
    rows = dataset.examples
    names = rows[0].inputs if len(rows[0].inputs) > 1 else ()
    distinct = {name: {row.variables.get(name) for row in rows} for name in names}
    return [name for name, own in distinct.items() if len(own) >= DISTINCT_SHARE * len(rows)]


def texts_in(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
            yield plain_text(value)
