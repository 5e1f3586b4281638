"""The command line. A command parses, calls the library and prints.

Commands import the library inside their bodies, so that `--help` does not wait for it.
"""

import sys

from promptlift.cli import (
    check,
    datasets,
    export,
    grid,
    leaderboard,
    measuring,
    runs,
    techniques,
    web,
)
from promptlift.cli.app import app
from promptlift.errors import PromptliftError

__all__ = [
    "app",
    "check",
    "datasets",
    "export",
    "grid",
    "leaderboard",
    "main",
    "measuring",
    "runs",
    "techniques",
    "web",
]


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="promptlift")
    except (PromptliftError, OSError) as error:
        from promptlift.report.console import Screen

        Screen(stderr=True).line(f"Error: {error}", "red")
        sys.exit(2)
