"""The command for a team's CI."""

from pathlib import Path
from typing import Annotated, Any

import typer

from promptlift.cli.app import AsJson, DryRun, Yes, app, print_json, takes
from promptlift.cli.measuring import SHARED, announce


def file_option(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


@app.command()
@takes(*SHARED, without=("dataset", "cache", "develop"))
def check(
    call: typer.Context,
    dataset: Annotated[
        str | None, typer.Option(help="A dataset's name or path. Default: the run's.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="A run's id, `latest`, or a --save file.")
    ] = None,
    arm: Annotated[str | None, typer.Option(help="Which of its arms. Default: the winner.")] = None,
    floor: Annotated[float | None, typer.Option(help="The lowest quality that passes.")] = None,
    save: Annotated[Path | None, file_option("If it passes, write its scores to commit.")] = None,
    junit: Annotated[Path | None, file_option("Write JUnit XML.")] = None,
    summary: Annotated[Path | None, file_option("Add a Markdown summary to this file.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Measure a program afresh, and fail if it is worse than a saved run or under a floor."""
    from promptlift.checking.check import Check
    from promptlift.report.check import Outputs, as_record, show_check
    from promptlift.report.console import Screen
    from promptlift.report.progress import progress

    screen = Screen(stderr=as_json)
    typed = {name: value for name, value in options.items() if was_typed(call, name)}
    with Check({"dataset": dataset, **typed}, against=against, arm=arm, floor=floor) as planned:
        announce(screen, planned, dry_run, yes, as_json)
        outputs = Outputs(junit, summary, save)
        with progress() as watcher:
            result = planned.result(watcher)
    outputs.write(result)
    show_check(screen, result)
    if as_json:
        print_json(as_record(result))
    raise typer.Exit(0 if result.passed else 1)


def was_typed(call: typer.Context, name: str) -> bool:
    """A flag's default must not hide the run's setting, and the same value typed must."""
    source = call.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"
