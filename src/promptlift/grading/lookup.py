"""From what a user names or passes to the graders that it stands for. Nothing is registered."""

import difflib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.grading.base import KINDS, MARK, ByName, Grader, Kind, mark_of, marked_in
from promptlift.grading.graders import GRADERS
from promptlift.grading.user import as_grader
from promptlift.grading.user_code import code_of, imported_code_of
from promptlift.phrasing import clip

Entry = str | Callable[..., Any] | Grader
"""A grader's name, `FILE.py`, `FILE.py:NAME`, or a function."""

LABEL_METRICS = ("macro_f1", "recall", "precision")
"""Figures over all rows, for which each row is graded by `label_accuracy`."""


def grader(
    function: Callable[..., Any] | Kind | None = None,
    *,
    kind: Kind = "meaning",
    reads: Callable[..., str | None] | None = None,
) -> Any:
    """Mark a function as a grader, so that it can be named, or found in a `--grader` file.

    Parameters are filled by name: `output`, `reply`, `expected`, `input`, options and columns.

        @promptlift.grader
        def mentions_gold(output, expected):
            return expected in output
    """
    if not callable(function):
        return partial(grader, kind=function or kind, reads=reads)
    name = function.__name__
    if kind not in KINDS:
        raise PromptliftError(f"The grader {name} has kind {kind!r}. Use {', '.join(KINDS)}.")
    if name in GRADERS:
        raise PromptliftError(f"{name} is a built-in grader. Give your function another name.")
    reader = {"read": ByName(reads)} if reads else {}
    setattr(function, MARK, as_grader(function, name, marked=True, kind=kind, **reader))
    return function


def load_graders(path: str | Path) -> list[str]:
    """Run a user's Python file, and give the names of its graders, which can then be used."""
    module = usercode.load_file(path, private=False)
    sys.modules[module.__name__] = sys.modules.pop(module.__name__)  # The last one loaded wins.
    return list(_graders_of(module, path))


def find_grader(name: Any, known: Mapping[str, Grader] = GRADERS) -> Grader:
    """The grader of this name: a known or built-in one, or a function marked as one."""
    if isinstance(name, str):
        if found := known.get(name) or GRADERS.get(name):
            return found
        for namespace in usercode.visible_namespaces():
            if found := mark_of(namespace.get(name)):
                return replace(found, name=name)
    names = sorted({*known, *GRADERS})
    close = difflib.get_close_matches(clip(str(name)).lower(), names, n=1)
    fix = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."
    raise PromptliftError(f"Unknown grader {clip(repr(name))}. {fix}")


def resolve_graders(entries: Iterable[Entry]) -> dict[str, Grader]:
    """The graders that the entries stand for, by name and in order."""
    graders: dict[str, Grader] = {}
    for entry in entries:
        for each in _resolve(entry, graders):
            if graders.setdefault(each.name, each).run.function != each.run.function:
                raise PromptliftError(f"Two graders are called {each.name}. Rename one of them.")
    return graders


def graders_beside(entries: Iterable[Entry]) -> dict[str, Grader]:
    """All the graders in the files that the entries name, since a row may name any of them."""
    files = (usercode.split_reference(entry)[0] for entry in entries if isinstance(entry, str))
    modules = (usercode.load_file(file) for file in files if file)
    return {name: each for module in modules for name, each in _marked(module).items()}


def is_label_metric(entry: Any) -> bool:
    return isinstance(entry, str) and entry.partition(":")[0] in LABEL_METRICS


def _resolve(entry: Entry, known: Mapping[str, Grader]) -> list[Grader]:
    if isinstance(entry, Grader):
        return [entry]
    if callable(entry):
        return [_of_callable(entry, getattr(entry, "__name__", ""))]
    file, name = usercode.split_reference(entry)
    if not file:
        return [find_grader("label_accuracy" if is_label_metric(name) else name, known)]
    module = usercode.load_file(file)
    if not name:
        return list(_graders_of(module, file).values())
    if not callable(function := usercode.load_object(entry)):
        raise PromptliftError(f"{entry} is not a function. Name one that scores a reply.")
    return [_marked(module).get(name) or _of_callable(function, name)]


def _of_callable(function: Any, name: str) -> Grader:
    if marked := mark_of(function):
        return marked
    name = name or usercode.definition_of(function).__name__
    function = usercode.instance_of(function, name)
    name = name if name.isidentifier() else "metric"
    is_taken = name in GRADERS or name in LABEL_METRICS
    return as_grader(function, f"own_{name}" if is_taken else name, marked=False)


def _graders_of(module: ModuleType, path: str | Path) -> dict[str, Grader]:
    if graders := _marked(module):
        return graders
    raise PromptliftError(
        f"{path} has no grader. Put @promptlift.grader above a function, or write {path}:NAME."
    )


def _marked(module: ModuleType) -> dict[str, Grader]:
    """A file's graders. Each one's code is the whole file, for the sake of its helpers."""
    code, graders = _text_of(module), {}
    for name, each in marked_in(vars(module)).items():
        if each.built_in:
            continue
        function = each.run.function
        is_defined_here = function.__module__ == module.__name__
        imported = imported_code_of(function) + ("" if is_defined_here else code_of(function))
        graders[name] = replace(each, code=code, imported_code=imported)
        if is_defined_here:
            setattr(function, MARK, graders[name])
    return graders


def _text_of(module: ModuleType) -> str:
    return decode_source(Path(module.__file__ or "").read_bytes())
