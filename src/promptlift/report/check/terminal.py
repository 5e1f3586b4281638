"""A check's result as the command prints it: as text, or as JSON."""

from typing import Any

from promptlift.checking.check import CheckResult
from promptlift.report.check.wording import quality_line, regression_line, title
from promptlift.report.console import Screen
from promptlift.report.wording import spending


def show_check(screen: Screen, result: CheckResult) -> None:
    screen.line()
    screen.line(quality_line(result))
    for criterion in result.criteria:
        mark, style = ("PASS", "green") if criterion.passed else ("FAIL", "red")
        screen.line(f"{mark} {criterion.message}", style)
    for row in result.regressions:
        screen.line(f"  {regression_line(row)}")
    for note in result.run.notes:
        screen.line(f"Note: {note}", "yellow")
    screen.line(f"Spent: {spending(result.run)}")
    screen.line()
    screen.line(title(result), "bold")
    screen.line(f"Saved as run {result.run.run_id}", "dim")


def as_record(result: CheckResult) -> dict[str, Any]:
    """The run's own JSON, with what the check made of it."""
    change = result.comparison or dict.fromkeys(["gain", "threshold", "verdict"])
    found = {"criteria": result.criteria, "regressions": result.regressions}
    return {**result.run.model_dump(mode="json"), "passed": result.passed, **dict(change), **found}
