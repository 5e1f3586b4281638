"""The application, and the options that its commands share."""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any

import typer
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

app = typer.Typer(
    help="Is this prompt really better, on your data and your model, and what does it cost?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost only.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead with a costly run without asking.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or `latest`.")]

FLAGS = {"schema_file": ["--schema"], "technique": ["--technique", "--techniques"]}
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
    metavar = "<str>" if field.annotation == list[str] else None
    option = typer.Option(
        default, *names, help=field.description, metavar=metavar, show_default=bool(default)
    )
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=option, annotation=field.annotation)


def print_json(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value)))
