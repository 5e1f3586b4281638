"""Copies of a user's own graders, for the assertion that a promptfoo config runs."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptlift.errors import PromptliftError
from promptlift.export.arm import Files
from promptlift.export.prompt import ExportedPrompt
from promptlift.files import read_text
from promptlift.grading import GRADERS, resolve_graders
from promptlift.grading.lookup import graders_beside
from promptlift.judging.grader import NAME
from promptlift.usercode import split_reference

RUN_FUNCTIONS = {"benchmark", "compare", "optimize", "check", "run_experiment", "export_run"}


class Copies(NamedTuple):
    files: Files
    entries: list[str]
    """As the run named its graders, but in the copies."""


def users_graders(exported: ExportedPrompt) -> Copies:
    job, needed = exported.run.job, exported.dataset.graders_in_use - GRADERS.keys()
    if exported.run.judge:
        needed -= {NAME}
    if not needed:
        return Copies({}, [])
    named = map(split_reference, [*job.grader, *filter(None, [job.metric])])
    references = [(file, name) for file, name in named if file and (name or "_").isidentifier()]
    texts = {file: read_text(Path(file)) for file, _ in references}
    references = [(file, name) for file, name in references if not starts_a_run(texts[file])]
    entries = [as_entry(*reference) for reference in references]
    graders = graders_beside(entries) | resolve_graders(entries)
    if unknown := needed - graders.keys():
        raise PromptliftError(
            f"promptfoo needs the grader {min(unknown)} in a file of its own. Put it in one, and "
            "measure with --grader FILE.py or --metric FILE.py:NAME."
        )
    if asking := [name for name in sorted(needed) if "lm" in graders[name].run.names]:
        why = f"its grader {asking[0]} calls a model, which the assertion cannot give it"
        exported.refuse("promptfoo", why, "python")
    files = dict.fromkeys(file for file, _ in references)
    copies = {file: f"graders_{number}.py" for number, file in enumerate(files, 1)}
    names = ", ".join(Path(file).name for file in files)
    exported.notes.append(f"Your graders in {names} are copied as they are now.")
    return Copies(
        {copy: texts[file] for file, copy in copies.items()},
        [as_entry(copies[file], name) for file, name in references],
    )


def as_entry(file: str, name: str) -> str:
    return f"{file}:{name}" if name else file


def starts_a_run(source: str) -> bool:
    """Whether this is a script that calls promptlift as it loads, which no test should repeat."""
    with suppress(SyntaxError):  # Loading it says where.
        return any(
            isinstance(node, ast.Call)
            and ast.unparse(node.func).rpartition(".")[2] in RUN_FUNCTIONS
            for statement in ast.parse(source).body
            if runs_on_import(statement)
            for node in ast.walk(statement)
        )
    return False


def runs_on_import(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return "__name__" not in ast.unparse(statement.test)
    return not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
