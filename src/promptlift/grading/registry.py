"""What a grader is, and the table of all of them."""

import difflib
import inspect
import sys
import types
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, SupportsFloat, get_args

from promptlift.errors import PromptliftError
from promptlift.grading.values import in_nfc
from promptlift.phrasing import clip, described
from promptlift.text import fold

Kind = Literal["meaning", "support", "form"]
KINDS = get_args(Kind)
"""In the order in which they may lead a result."""


@dataclass(frozen=True, slots=True)
class Score:
    """A value from 0 to 1, and one line that says why."""

    value: float
    reason: str = ""


class ByName:
    """A function that is handed those of a row's values that its parameters name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        parameters = inspect.signature(function).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        self.names = [p.name for p in named]
        self.required = {p.name for p in named if p.default is p.empty}
        self.takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)

    def __call__(self, row: Mapping[str, Any]) -> Any:
        """The function's result, or None if the row lacks something that it requires."""
        names = row if self.takes_all else self.names
        given = {name: in_nfc(row[name]) for name in names if row.get(name) is not None}
        return self.function(**given) if self.required <= given.keys() else None


@dataclass(frozen=True)
class Grader:
    name: str
    help: str
    kind: Kind
    run: ByName
    read: ByName
    """Gives the answer in a form that is equal for equal answers, or None if it is unreadable."""
    code: str = ""
    """A user's grader's source, as scores from before an edit do not compare with later ones."""

    @property
    def built_in(self) -> bool:
        return self.run.function.__module__.startswith("promptlift.grading.")

    def takes(self, name: str) -> bool:
        return any(each.takes_all or name in each.names for each in (self.run, self.read))

    def score(self, row: Mapping[str, Any]) -> Score | None:
        return self.run(row) if self.built_in else self._users_score(row)

    def _users_score(self, row: Mapping[str, Any]) -> Score | None:
        try:
            result = self.run(row)
        except (Exception, SystemExit) as error:
            if not row["output"]:
                return Score(0.0)  # An empty reply scores 0 anyway, and must not end the run.
            raise PromptliftError(
                f"The grader {self.name} raised {described(error)} on the reply "
                f"{clip(row['output'])!r}. Make it return a score for every reply."
            ) from error
        if result is None:
            return None
        value, reason = (result.value, result.reason) if isinstance(result, Score) else (result, "")
        if not (isinstance(value, SupportsFloat) and 0 <= float(value) <= 1):
            raise PromptliftError(
                f"The grader {self.name} returned {clip(repr(value))}. Return a number from 0 "
                "to 1, a bool, a Score, or None where it does not apply."
            )
        return Score(
            float(value), clip(str(reason), 500) or f"{self.name} gave {float(value):.3g}."
        )


GRADERS: dict[str, Grader] = {}


def _folded_text(output: str) -> str:
    return fold(output)


def grader(
    function: Callable[..., Any] | Kind | None = None,
    *,
    kind: Kind = "meaning",
    reads: Callable[..., str | None] = _folded_text,
) -> Any:
    """Register a function as a grader: its name is the key, and its docstring the help.

    Its parameters are filled by name: `reply`, `output`, `expected`, `input` or any option.
    """
    if not callable(function):
        return partial(grader, kind=function or kind, reads=reads)
    name = function.__name__
    if kind not in KINDS:
        raise PromptliftError(f"The grader {name} has kind {kind!r}. Use {', '.join(KINDS)}.")
    if name in GRADERS and GRADERS[name].built_in:
        raise PromptliftError(f"{name} is a built-in grader. Give your function another name.")
    help = inspect.getdoc(function) or ""
    entry = GRADERS[name] = Grader(name, help, kind, ByName(function), ByName(reads))
    if not entry.built_in:
        with suppress(OSError, TypeError):  # One typed at a prompt has no source.
            GRADERS[name] = replace(entry, code=inspect.getsource(function))
    return function


def find_grader(name: str) -> Grader:
    if isinstance(name, str) and name in GRADERS:
        return GRADERS[name]
    close = difflib.get_close_matches(clip(str(name)).lower(), GRADERS, n=1)
    fix = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(sorted(GRADERS))}."
    raise PromptliftError(f"Unknown grader {clip(repr(name))}. {fix}")


def run_file(path: Path, contents: str) -> None:
    """Run a user's Python file, for the graders or the tools that it registers."""
    module = types.ModuleType(f"promptlift_{contents}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise PromptliftError(f"Cannot load {contents} from {path}: {described(error)}") from error


def load_graders(path: str | Path) -> list[str]:
    """Run a user's Python file, and give the names of the graders that it registers."""
    before = dict(GRADERS)
    run_file(Path(path), "graders")
    names = [name for name, entry in GRADERS.items() if entry is not before.get(name)]
    if not names:
        raise PromptliftError(f"{path} has no grader. Put @promptlift.grader above a function.")
    code = decode_source(Path(path).read_bytes())  # The whole file, for its helpers.
    GRADERS.update({name: replace(GRADERS[name], code=code) for name in names})
    return names
