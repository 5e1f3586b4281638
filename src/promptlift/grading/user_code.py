"""The text that stands for a user's grader, so that scores from before an edit are told apart."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

from promptlift import usercode


def code_of(function: Any) -> str:
    """Its source, that of what it uses in its file, and its settings.

    The rest of the file is left out: it may hold the program, whose edits are to be compared.
    """
    source = usercode.source_of(function)
    settings = (
        each for each in _settings(function, source) if isinstance(each, str | bytes | int | float)
    )
    used = _used_by(usercode.definition_of(function))
    return source + "".join(used) + "".join(map(repr, settings))


def _used_by(definition: Any) -> Iterator[str]:
    """The top-level statements of its file that define a name which it uses, at any remove."""
    try:
        statements = ast.parse(inspect.getsource(sys.modules[definition.__module__])).body
        wanted = _names_in(ast.parse(textwrap.dedent(inspect.getsource(definition))))
    except (KeyError, OSError, TypeError, SyntaxError):  # It has no file, or is part of a line.
        return
    while used := [each for each in statements if wanted & _defined_by(each)]:
        statements = [each for each in statements if each not in used]
        wanted = wanted.union(*map(_names_in, used))
        yield from map(ast.unparse, used)


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    targets = [statement.target] if isinstance(statement, ast.AnnAssign) else targets
    return {target.id for target in targets if isinstance(target, ast.Name)}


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
