"""The command that ranks stored runs."""

from typing import Annotated

import typer

from promptlift.cli.app import AsJson, app, print_json


@app.command()
def leaderboard(
    dataset: Annotated[str | None, typer.Option(help="Only this dataset's boards.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank the stored runs by model and program."""
    from promptlift.history.leaderboard import leaderboard
    from promptlift.report.boards import show_boards
    from promptlift.report.console import Screen

    if as_json:
        print_json(leaderboard(dataset))
    else:
        show_boards(Screen(), leaderboard(dataset))
