"""The application with all of its commands: importing a command's module adds it."""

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

__all__ = ["app"]
