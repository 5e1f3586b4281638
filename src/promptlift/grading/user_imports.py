"""Follows the imports of a user's file to their other files, without running any."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from promptlift import usercode

Dotted = tuple[str, ...]
"""The parts of a name such as `helpers.text.clean`."""
MOST_PARTS = 8
"""Names are cut to this length, or two modules that import each other could grow one for ever."""


def dotted_names(nodes: Iterable[ast.AST]) -> set[Dotted]:
    """Every name that the code uses, with the attributes that it takes of it."""
    names, waiting = set(), list(nodes)
    while waiting:
        node, attributes = waiting.pop(), list[str]()
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name):
            names.add((node.id, *attributes))
        waiting += ast.iter_child_nodes(node)
    return names


def imported_names(
    file: Path, module: ast.Module, used: Sequence[ast.stmt], names: set[Dotted]
) -> set[tuple[Path, Dotted]]:
    """The user's file that each imported name comes from, and its name there.

    That name is empty where a whole module is passed around. `used` is the code that has the names.
    """
    inner = (node for statement in used for node in ast.walk(statement))
    found: set[tuple[Path, Dotted]] = set()
    for statement in (*_outside_definitions(module), *inner):
        for bound, source, level in _bindings(statement):
            for name in names:
                if name[: len(bound)] == bound:
                    path = (*source, *name[len(bound) :])[:MOST_PARTS]
                    found.update(_locate(path, _roots(file, level, path), bool(level)))
    return found


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            yield child
            yield from _outside_definitions(child)


def _bindings(node: ast.AST) -> Iterator[tuple[Dotted, Dotted, int]]:
    """What an import binds, what that stands for, and its count of leading dots."""
    if isinstance(node, ast.Import):
        for each in node.names:
            parts = tuple(each.name.split("."))
            yield ((each.asname,), parts, 0) if each.asname else (parts[:1], parts[:1], 0)
    elif isinstance(node, ast.ImportFrom):
        package = tuple(node.module.split(".")) if node.module else ()
        for each in node.names:
            if each.name == "*":
                yield (), package, node.level
            else:
                yield (each.asname or each.name,), (*package, each.name), node.level


def _roots(file: Path, level: int, path: Dotted) -> list[Path]:
    """The folders in which an import is looked for, less those of installed libraries."""
    if level:
        return list(file.parents[level - 1 : level])
    roots = [file.parent, *map(Path, sys.path)]
    if loaded := getattr(sys.modules.get(path[0]), "__file__", None):
        roots = [Path(loaded).parents[Path(loaded).stem == "__init__"]]
    is_ours = path[0] == "promptlift"
    return [root for root in roots if not (is_ours or usercode.is_library(str(root.resolve())))]


def _locate(path: Dotted, roots: list[Path], is_relative: bool) -> Iterator[tuple[Path, Dotted]]:
    """The file of the longest module that the path starts with, and the rest of the path."""
    for root in roots:
        for length in range(len(path), -is_relative, -1):
            stem = root.joinpath(*path[:length])
            files = [stem / "__init__.py", *([stem.with_name(f"{stem.name}.py")] if length else [])]
            if file := next(filter(Path.is_file, files), None):
                yield file, path[length:]
                return
