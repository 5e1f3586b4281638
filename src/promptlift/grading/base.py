"""What a grader is, and how a function is marked as one."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, get_args

from promptlift.grading.values import in_nfc
from promptlift.text import fold

Kind = Literal["meaning", "support", "form"]
KINDS = get_args(Kind)
"""In the order in which they may lead a result."""

Expects = Literal[
    "anything",
    "phrase",
    "label",
    "labels",
    "number",
    "data",
    "calls",
    "text",
    "prose",
    "code",
    "project",
]
Values = Mapping[str, Any]
"""All that a grader may ask for by name: the reply, the gold, the input and the options.

A name that starts with `_` is for scoring itself, and is not offered to a user's grader.
"""

MARK = "_promptlift_grader"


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

    def __call__(self, values: Values) -> Any:
        """The function's result, or None if the row lacks something that it requires."""
        names = values if self.takes_all else self.names
        given = {name: in_nfc(values[name]) for name in names if values.get(name) is not None}
        return self.function(**given) if self.required <= given.keys() else None


def _folded_text(output: str) -> str:
    return fold(output)


def _no_gold(gold: Any) -> bool:
    return False


def any_gold(gold: Any) -> bool:
    return gold is not None


@dataclass(frozen=True)
class Grader:
    """A function that scores a reply, and what the rest of a run needs to know about it."""

    name: str
    help: str
    run: ByName
    kind: Kind = "meaning"
    read: ByName = ByName(_folded_text)  # noqa: RUF009
    """Gives the answer in a form that is equal for equal answers, or None if it is unreadable."""
    expects: Expects = "anything"
    """The sort of answer that it grades. `prose` is `text` that may be written in any layout."""
    surely_takes: Callable[[Any], bool] = _no_gold
    """Tells the usual gold, to which the grader is known to apply without being run."""
    version: int = 1
    """Raised when the same reply would score differently, so that old scores are not compared."""
    code: str = ""
    """A user's grader's source, which serves as its version."""
    imported_code: str = ""
    """The source of what it uses from the user's other modules."""

    built_in: ClassVar[bool] = True

    @property
    def reads_label(self) -> bool:
        return self.expects == "label"

    @property
    def reads_number(self) -> bool:
        return self.expects == "number"

    @property
    def runs_code(self) -> bool:
        return self.expects in ("code", "project")

    @property
    def reads_spelling(self) -> bool:
        """Whether it may see the reply's very characters, and not only what they mean."""
        return not self.built_in or "output" in self.run.names

    @property
    def needs_gold(self) -> bool:
        return "expected" in self.run.required

    @property
    def may_call_model(self) -> bool:
        return False

    @property
    def takes_prediction(self) -> bool:
        return False

    def takes(self, name: str) -> bool:
        return any(each.takes_all or name in each.names for each in (self.run, self.read))

    def applies(self, values: Values) -> bool:
        """Whether it grades this row. Only the row decides that, so any reply will tell."""
        return self.run(values) is not None

    def score(self, values: Values) -> Score | None:
        return self.run(values)


def built_in(
    function: Callable[..., Any] | None = None,
    *,
    reads: Callable[..., str | None] = _folded_text,
    **traits: Any,
) -> Any:
    """Mark one of our own functions as a grader. The traits are fields of `Grader`."""
    if function is None:
        return partial(built_in, reads=reads, **traits)
    help = inspect.getdoc(function) or ""
    marked = Grader(function.__name__, help, ByName(function), read=ByName(reads), **traits)
    setattr(function, MARK, marked)
    return function


def mark_of(value: Any) -> Grader | None:
    """The grader that a function is marked as. Any object may be asked, and none of it is run."""
    marked = inspect.getattr_static(value, MARK, None) if callable(value) else None
    return marked if isinstance(marked, Grader) else None


def marked_in(namespace: Mapping[str, Any]) -> dict[str, Grader]:
    return {each.name: each for each in map(mark_of, namespace.values()) if each}
