"""A user's own prompt as a Program, with every placeholder filled and every input sent."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from pydantic import TypeAdapter, ValidationError

from promptlift.data import Dataset, Example
from promptlift.data.inputs import cell_text
from promptlift.data.table import lookup
from promptlift.errors import PromptliftError, explain
from promptlift.programs.program import Program, Stage, Turn
from promptlift.programs.render import placeholders_in

INPUT_TURN: Turn = {"role": "user", "content": "{input}"}
NEARLY = 0.8


def from_prompt(text: str, dataset: Dataset, *, enforce_schema: bool = False) -> Program:
    """A user's prompt, as written: plain text, or a JSON list of chat messages."""
    if not text.strip():
        raise PromptliftError("The prompt is empty. Write the instruction in it.")
    chat = chat_messages(text)
    first, *rest = chat or [Turn(role="user", content=text)]
    named = set(placeholders_of(text))
    check_placeholders(named, dataset)
    if "input" not in named and not named >= set(input_names(dataset)):
        first["role"] = first["role"] if chat else "system"
        rest.append(INPUT_TURN)
    elif not any(turn["role"] == "user" for turn in (first, *rest)):
        raise PromptliftError("The prompt has no user message. Put {input} in one.")
    program = Program(
        technique="prompt",
        stages={"answer": Stage(instruction=first["content"], role=first["role"], turns=rest)},
        answer_schema=dataset.task.answer_schema if enforce_schema else None,
        enforce_schema=enforce_schema,
    )
    return for_rows(program, dataset)


def for_rows(program: Program, dataset: Dataset) -> Program:
    """The program with the names that these rows fill, so that it can ask a caller for them."""
    inputs = input_names(dataset)
    variables = named_in(program) & fillable(dataset) - {"input", *inputs}
    images = {name for row in dataset for name in row.image_inputs if name in inputs}
    return program.changed(inputs=inputs, variables=sorted(variables), images=sorted(images))


def chat_messages(text: str) -> list[Turn] | None:
    """The messages that the text lists, or None if it is a plain prompt."""
    if not "".join(text[:200].split()).startswith('[{"') or '"content"' not in text:
        return None
    try:
        return TypeAdapter(list[Turn]).validate_python(json.loads(text))
    except json.JSONDecodeError as error:
        raise PromptliftError(f"The prompt's list of messages is not JSON: {error}.") from error
    except ValidationError as error:
        raise PromptliftError(f"The prompt's list of messages: {explain(error)}") from error


def placeholders_of(prompt: str) -> list[str]:
    texts = [turn["content"] for turn in chat_messages(prompt) or ()] or [prompt]
    return [name for text in texts for name in placeholders_in(text)]


def named_in(program: Program) -> set[str]:
    return {name for text in program.texts for name in placeholders_in(text)}


def input_names(dataset: Dataset) -> list[str]:
    return next((list(row.inputs) for row in dataset if row.inputs), ["input"])


def fillable(dataset: Dataset) -> set[str]:
    return {"input"}.union(*(row.variables.keys() | row.rich_values.keys() for row in dataset))


def has_value(row: Example, name: str) -> bool:
    return name in row.variables or name in row.rich_values


def with_named_columns(dataset: Dataset, names: Iterable[str]) -> Dataset:
    """The dataset with the other columns and nested fields that prompts name as its variables."""
    wanted = {name for name in names if not is_gold(name, dataset)}
    if wanted:
        wanted -= fillable(dataset)
    found = {
        name for name in wanted if any(lookup(row.columns, name) is not None for row in dataset)
    }
    if not found:
        return dataset

    def filled(row: Example) -> Example:
        texts = {name: cell_text(lookup(row.columns, name)) for name in sorted(found)}
        return replace(row, variables=row.variables | texts)

    return replace(dataset, examples=list(map(filled, dataset)))


def is_gold(name: str, dataset: Dataset) -> bool:
    """Whether it names the gold, a part of it, or something that holds it."""
    golds = (*dataset.gold_columns, "grader_options")
    return any(f"{name}.".startswith(f"{g}.") or g.startswith(f"{name}.") for g in golds)


def check_placeholders(named: set[str], dataset: Dataset) -> None:
    """Braces that name nothing stay as they are, unless they seem meant for a column."""
    known = fillable(dataset)
    columns = {name for row in dataset.examples[:100] for name in row.columns}
    spellings = {squashed(name): name for name in sorted(known | columns)}
    for name in sorted(named - known):
        if is_gold(name, dataset):
            raise PromptliftError(
                f"The prompt names {{{name}}}, which is the gold, and is never sent. Take it out."
            )
        if close := get_close_matches(squashed(name), spellings, 1, NEARLY):
            meant = spellings[close[0]]
            if not is_gold(meant, dataset):
                raise PromptliftError(f"The prompt names {{{name}}}. Did you mean {{{meant}}}?")
    if any(name.isidentifier() for name in named) and not named & known:
        raise PromptliftError(
            f"None of the prompt's placeholders ({braced(named)}) can be filled. "
            f"It can name: {braced(known)}."
        )
    for name in sorted(named & known - {"input"}):
        if lacking := next((row for row in dataset.scored if not has_value(row, name)), None):
            raise PromptliftError(
                f"The prompt names {{{name}}}, which line {lacking.line} of {dataset.name} lacks. "
                "Give every row that variable."
            )


def squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def braced(names: set[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))


def check_saved(program: Program, dataset: Dataset) -> None:
    """Refuse a program that was made for other rows, where these would leave it short."""
    named = named_in(program)
    own = named & {*program.inputs, *program.variables}
    if missing := own - {"input"} and own - fillable(dataset):
        raise PromptliftError(
            f"The program names {braced(missing)}, which {dataset.name} lacks. Add that column."
        )
    if own and "input" not in named and (unsent := set(input_names(dataset)) - named):
        raise PromptliftError(
            f"The program never sends the input {', '.join(sorted(unsent))}. Choose the columns "
            "that it names with --input."
        )
