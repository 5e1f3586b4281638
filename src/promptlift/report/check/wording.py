"""The lines of a check's result that the terminal and the files share."""

from promptlift.checking.check import CheckResult, Regression
from promptlift.history.results import whose_figures
from promptlift.report.console import excerpt
from promptlift.report.wording import interval


def title(result: CheckResult) -> str:
    run, arm = result.run, result.run.results[0]
    outcome = "passed" if result.passed else "failed"
    return f"Check {outcome}: {arm.name} on {run.dataset.name}, with {arm.model.name}"


def regression_line(row: Regression) -> str:
    return f"{excerpt(row.id, 80)}: {row.before:.2f} → {row.now:.2f}. {excerpt(row.reason)}"


def quality_line(result: CheckResult) -> str:
    run = result.run
    quality = interval(run.results[0].quality)
    return f"Quality by {run.dataset.metric_name}: {quality}, {run.n:,} rows{whose_figures(run)}"
