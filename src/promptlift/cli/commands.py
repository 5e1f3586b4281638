"""The application with all of its commands: importing a command's module adds it."""

from copy import copy

from typer import Typer

from promptlift.cli import (  # noqa: F401
    check,
    datasets,
    export,
    grid,
    judge,
    leaderboard,
    measuring,
    runs,
    techniques,
    web,
)
from promptlift.cli.app import app


def app_for(arguments: list[str]) -> Typer:
    """With only the command that is named, if one is, as Typer builds the options of every one."""
    chosen = copy(app)
    chosen.registered_commands = [
        each
        for each in app.registered_commands
        if each.callback and [each.name or each.callback.__name__] == arguments[:1]
    ] or app.registered_commands
    return chosen
