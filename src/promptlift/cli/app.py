"""The application, and the options that its commands share."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Any, TextIO

import typer
from pydantic import BaseModel, JsonValue
from pydantic_core import to_jsonable_python

app = typer.Typer(
    help="Is this prompt really better, on your data and your model, and what does it cost?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_json_stream: ContextVar[TextIO] = ContextVar("json_stream")


@contextmanager
def _prints_to_stderr() -> Iterator[None]:
    """After Ctrl-C, searches may still print, so the filter that they left in place stays."""
    stdout, stderr = sys.stdout, sys.stderr
    sys.stdout = stderr
    try:
        yield
    finally:
        if sys.stdout is stderr:
            sys.stdout = stdout


def keep_output_for_json(context: typer.Context, as_json: bool) -> bool:
    """Whatever else is printed, by a user's own code too, then goes to standard error."""
    if as_json:
        _json_stream.set(sys.stdout)
        context.with_resource(_prints_to_stderr())
    return as_json


AsJson = Annotated[
    bool,
    typer.Option(
        "--json", help="Print one JSON value and nothing else.", callback=keep_output_for_json
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost only.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead with a costly run without asking.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or `latest`.")]

FLAGS = {"schema_file": ["--schema"], "technique": ["--technique", "--techniques"]}
TYPED_AS = {Any: str | None, list[Any]: list[str], dict[str, JsonValue]: list[str]}
"""Options that take objects in Python take text here."""
NOT_FLAGS = {"send_key", "prompt_text"}
Command = Callable[..., None]


def takes(*groups: type[BaseModel], without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command a flag for each field of the groups. It receives them as `**options`."""

    def add_flags(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        fields = {name: field for group in groups for name, field in group.model_fields.items()}
        flags = [flag(name, fields[name]) for name in fields if name not in {*NOT_FLAGS, *without}]
        own = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own]
        command.__signature__ = inspect.Signature(flags + own)  # type: ignore[attr-defined]
        return command

    return add_flags


def flag(name: str, field: Any) -> inspect.Parameter:
    spelling = name.replace("_", "-")
    names = FLAGS.get(name, [f"--{spelling}"])
    if field.default is True:
        names = [f"--{spelling}/--no-{spelling}"]
    default = ... if field.is_required() else field.default
    annotation = TYPED_AS.get(field.annotation, field.annotation)
    default = [] if annotation == list[str] and not default else default
    shown: bool | str = bool(default)
    if name == "budget":  # Left unset, it gives way to a budget in tokens or dollars.
        default, shown = None, str(default)
    metavar = "<str>" if annotation == list[str] else None
    option = typer.Option(
        default, *names, help=field.description, metavar=metavar, show_default=shown
    )
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=option, annotation=annotation)


def print_json(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value)), file=_json_stream.get())
