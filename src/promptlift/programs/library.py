"""Makes Programs for a dataset: from a technique's file, or from a user's own prompt."""

import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from promptlift.data import Dataset
from promptlift.errors import PromptliftError, explain
from promptlift.grading import GRADERS
from promptlift.paths import bundled
from promptlift.programs.program import Program, Stage, Turn
from promptlift.programs.reasoning import format_request
from promptlift.programs.render import fill
from promptlift.programs.tools import equipped
from promptlift.yaml_files import is_yaml

INPUT_TURN: Turn = {"role": "user", "content": "{input}"}

LITERATURE = [
    "re-reading",
    "chain-of-draft",
    "contrastive-cot",
    "step-back",
    "chain-of-verification",
    "backward-check",
    "self-ask",
    "system2-attention",
    "zero-shot-cot",
    "metacognitive",
    "rephrase-and-respond",
    "chain-of-note",
    "skeleton-of-thought",
]


def technique_names() -> list[str]:
    return sorted(path.stem for path in bundled("programs").glob("*.yaml"))


def techniques_for(dataset: Dataset | None = None) -> list[str]:
    """Those that suit any task, and the repair agent if the dataset's rows are projects."""
    has_projects = dataset is not None and dataset.headline == "project_tests"
    return [name for name in technique_names() if name != "repair" or has_projects]


def expand_techniques(names: list[str]) -> list[str]:
    sets = {"literature": LITERATURE, "all": techniques_for()}
    return list(dict.fromkeys(each for name in names for each in sets.get(name, [name])))


def template(technique: str) -> Program:
    """A technique as its file has it, with `{task}` and `{format}` still open."""
    if is_yaml(technique):
        return Program.load(Path(technique))
    if technique not in technique_names():
        known = ", ".join(technique_names())
        raise PromptliftError(f"Unknown technique {technique!r}. Choose from: {known}.")
    return Program.load(bundled("programs") / f"{technique}.yaml")


def from_technique(technique: str, dataset: Dataset) -> Program:
    program, task = template(technique), dataset.task
    has_schema = bool(task.answer_schema) or any(row.response_schema for row in dataset)
    words = {"task": task.instruction, "format": format_request(has_schema)}
    program = program.with_texts(lambda text: fill(text, words))
    if program.flow != "chain" and dataset.headline and GRADERS[dataset.headline].built_in:
        program = program.changed(headline=dataset.headline, labels=task.labels)
    return equipped(program.changed(answer_schema=task.answer_schema), task.tools)


def from_prompt(text: str, dataset: Dataset, *, enforce_schema: bool = False) -> Program:
    """A user's prompt, as written: plain text, or a JSON list of chat messages."""
    if not text.strip():
        raise PromptliftError("The prompt is empty. Write the instruction in it.")
    chat = chat_messages(text)
    first, *rest = chat or [Turn(role="user", content=text)]
    as_written = Stage.model_construct(instruction=first["content"], turns=rest)
    named, known = as_written.placeholders, {"input"}.union(*(row.variables for row in dataset))
    if any(name.isidentifier() for name in named) and not named & known:
        raise PromptliftError(
            f"None of the prompt's placeholders ({braced(named)}) can be filled. "
            f"It can name: {braced(known)}."
        )
    if not any(holds_input(name, dataset) for name in named & known):
        first["role"] = first["role"] if chat else "system"
        rest.append(INPUT_TURN)
    elif not any(turn["role"] == "user" for turn in (first, *rest)):
        raise PromptliftError("The prompt has no user message. Put {input} in one.")
    return Program(
        technique="prompt",
        stages={"answer": Stage(instruction=first["content"], role=first["role"], turns=rest)},
        answer_schema=dataset.task.answer_schema if enforce_schema else None,
        enforce_schema=enforce_schema,
    )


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


def holds_input(name: str, dataset: Dataset) -> bool:
    """Whether a placeholder gives the model the input, or one of the columns that make it."""
    return name == "input" or all(
        row.variables[name] in row.input for row in dataset if name in row.variables
    )


def braced(names: set[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))
