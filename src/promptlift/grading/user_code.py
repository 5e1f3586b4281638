"""The text that stands for a user's grader, so that scores from before an edit are told apart."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from promptlift import usercode
from promptlift.grading.user_imports import Dotted, dotted_names, imported_names

UNREADABLE = (KeyError, OSError, TypeError, SyntaxError, ValueError)
"""What comes of asking for code that has no file, or is only part of a line."""


def code_of(function: Any) -> str:
    """Its source, that of what it uses in its file, and its settings.

    The rest of the file is left out: it may hold the program, whose edits are to be compared.
    """
    source = usercode.source_of(function)
    settings = (
        each for each in _settings(function, source) if isinstance(each, str | bytes | int | float)
    )
    _, own = _own_code(function)
    return source + "".join(map(ast.unparse, own[1:])) + "".join(map(repr, settings))


def imported_code_of(function: Any) -> str:
    """The source of what it uses from the user's other files, at any remove. None is run."""
    module, own = _own_code(function)
    file = getattr(sys.modules.get(usercode.definition_of(function).__module__), "__file__", None)
    if not (file and own) or usercode.is_library(file):
        return ""
    waiting = imported_names(Path(file), module, own, dotted_names(own))
    seen, texts = set[tuple[Path, Dotted]](), set[str]()
    while waiting := waiting - seen:
        path, name = wanted = waiting.pop()
        seen.add(wanted)
        try:
            module = ast.parse(path.read_bytes())
        except UNREADABLE:
            continue
        used = list(_definitions(module, name[:1])) if name else module.body
        texts.update(map(ast.unparse, used))
        waiting |= imported_names(path, module, used, dotted_names(used) | {name})
    return "\n".join(sorted(texts))


def _own_code(function: Any) -> tuple[ast.Module, list[ast.stmt]]:
    """Its file, and its definition followed by those that it uses there. Empty if it has none."""
    definition = usercode.definition_of(function)
    try:
        module = ast.parse(inspect.getsource(sys.modules[definition.__module__]))
        own = ast.parse(textwrap.dedent(inspect.getsource(definition))).body[:1]
    except UNREADABLE:
        return ast.Module([], []), []
    return module, [*own, *_definitions(module, _names_in(own))]


def _definitions(module: ast.Module, names: Iterable[str]) -> Iterator[ast.stmt]:
    """The top-level statements that define these names, or any that those use in turn."""
    statements, wanted = module.body, set(names)
    while used := [each for each in statements if wanted & _defined_by(each)]:
        statements = [each for each in statements if each not in used]
        wanted |= _names_in(used)
        yield from used


def _names_in(statements: Iterable[ast.stmt]) -> set[str]:
    return {name for name, *_ in dotted_names(statements)}


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()  # It runs the script, and its variables are no part of a grader.
    if isinstance(statement, ast.If | ast.Try | ast.With):
        inner = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.stmt))
        return set[str]().union(*map(_defined_by, inner))
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    return {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}


def _settings(function: Any, source: str) -> list[Any]:
    """What sets apart two callables with one source: a closure's, partial's or object's values."""
    if inspect.isfunction(function):
        if not source:
            return [function.__code__.co_code, *function.__code__.co_consts]
        # A value that the function itself changes, such as a count of calls, is no setting.
        changes = "nonlocal " in source
        return [] if changes else list(inspect.getclosurevars(function).nonlocals.values())
    if isinstance(function, partial):
        return [*function.args, *function.keywords.values()]
    arguments = inspect.signature(type(function).__init__).parameters
    return [value for name, value in getattr(function, "__dict__", {}).items() if name in arguments]
