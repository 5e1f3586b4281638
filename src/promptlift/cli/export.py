"""The command that hands a measured program to other tools."""

from pathlib import Path
from typing import Annotated

import typer

from promptlift.cli.app import AsJson, RunId, app, print_json


@app.command()
def export(
    run_id: RunId,
    to: Annotated[str, typer.Option(help="promptfoo, text, messages, python or dspy.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    arm: Annotated[str | None, typer.Option(help="Which arm. Default: the winner.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a run's winner, exactly as it was measured, for another tool."""
    from promptlift import api
    from promptlift.report.console import Screen

    exported = api.export_run(run_id, to, out, arm=arm, force=force)
    paths = [str(out / name) for name in exported.files]
    if as_json:
        print_json({"files": paths, "notes": exported.notes})
        return
    screen = Screen()
    for note in exported.notes:
        screen.line(note)
    screen.line(f"Wrote {', '.join(paths)}", "dim")
