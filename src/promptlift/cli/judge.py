"""The commands that check a judge against people: judge and verdicts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from promptlift.cli.app import AsJson, DryRun, RunId, Yes, app, print_json, takes
from promptlift.cli.measuring import announce
from promptlift.options import JudgeOptions, MeasureOptions, ModelOptions, SearchOptions

TAKEN = {"limit", "seed", "develop", "algo", "budget", "proposer_model", "demos"}
LEFT_OUT = {*MeasureOptions.model_fields, *SearchOptions.model_fields} - TAKEN


@app.command()
@takes(
    *(MeasureOptions, SearchOptions, ModelOptions, JudgeOptions),
    without=tuple(LEFT_OUT - JudgeOptions.model_fields.keys()),
)
def judge(
    dry_run: DryRun = False, yes: Yes = False, as_json: AsJson = False, **options: Any
) -> None:
    """Measure a judge against people's verdicts, and tune it."""
    from promptlift.report.console import Screen
    from promptlift.report.judge import show_agreement
    from promptlift.report.progress import progress
    from promptlift.report.searches import show_searches
    from promptlift.report.wording import spending
    from promptlift.running.calibration import Calibration

    screen = Screen(stderr=as_json)
    with Calibration(options) as planned:
        announce(screen, planned, dry_run, yes, as_json)
        with progress() as watcher:
            check = planned.result(watcher)
    if check.agreement:
        show_agreement(screen, check.agreement)
        show_searches(screen, check.run)
    screen.line()
    screen.line(check.run.conclusion, "bold")
    for note in check.notes:
        screen.line(f"Note: {note}", "yellow")
    screen.line(f"Spent: {spending(check.run)}")
    if check.saved_as:
        screen.line(f"Saved {check.run.winner}. Use it with --judge {check.saved_as}")
    if as_json:
        print_json(check)
    raise typer.Exit(0 if check.agreement else 1)


@app.command()
def verdicts(
    run_id: RunId = "latest",
    out: Annotated[Path, typer.Option(help="The new CSV file to write the sample to.")] = Path(
        "verdicts.csv"
    ),
    size: Annotated[int, typer.Option(min=1, help="The most replies to draw.")] = 100,
    filled: Annotated[
        Path | None, typer.Option("--verdicts", help="Correct the run by this filled-in file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw a blind sample of a judged run's replies, or correct the run by people's verdicts."""
    from promptlift import api, judge_api
    from promptlift.phrasing import counted
    from promptlift.report.console import Screen
    from promptlift.report.terminal import show_run

    run = api.load_run(run_id)
    if filled:
        run = judge_api.add_verdicts(run, filled)
        return print_json(run) if as_json else show_run(Screen(), run)
    cases = judge_api.sample_replies(run, out, size)
    if as_json:
        return print_json({"run_id": run.run_id, "file": out, "replies": len(cases)})
    return Screen().line(
        f"Wrote {counted(len(cases), 'reply', 'replies')} to {out}. From the top down, write pass "
        f"or fail in the column `verdict`. Then run:\n"
        f"  promptlift verdicts {run.run_id} --verdicts {out}"
    )
