"""A check's result: in the terminal, as JSON, as JUnit XML and as Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from promptlift.checking.check import CheckResult, Regression
from promptlift.checking.reference import load_reference
from promptlift.errors import PromptliftError
from promptlift.history.results import whose_figures
from promptlift.report.console import Screen, excerpt, plain
from promptlift.report.document import escaped
from promptlift.report.wording import interval, spending

MARKDOWN = ("", ".md", ".markdown")
NOT_IN_XML = re.compile("[\ufffe\uffff]")


@dataclass
class Outputs:
    """The files that a check is to write. Making it finds a bad path before any call is paid."""

    junit: Path | None = None
    summary: Path | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        paths = list(filter(None, (self.junit, self.summary, self.save)))
        if len({path.resolve() for path in paths}) < len(paths):
            raise PromptliftError("--junit, --summary and --save each need a file of their own.")
        for path, is_own, kind in (
            (self.junit, is_junit, "JUnit XML"),
            (self.summary, lambda path: path.suffix.lower() in MARKDOWN, "Markdown"),
            (self.save, is_reference, "a reference"),
        ):
            if path and path.is_dir():
                raise PromptliftError(f"{path} is a folder. Give the name of a file to write.")
            if path and has_text(path) and not is_own(path):
                raise PromptliftError(
                    f"{path} exists and is not {kind}, so it is left as it is. Give another name."
                )
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, result: CheckResult) -> None:
        if self.save and result.passed:
            result.save(self.save)
        elif self.save:
            result.run.notes.append(f"{self.save} was not written: a failed check is no reference.")
        if self.junit:
            self.junit.write_bytes(junit(result))
        if self.summary:
            # Other steps of a CI job write to the same summary.
            gap = "\n\n" * has_text(self.summary)
            with self.summary.open("a", encoding="utf-8") as file:
                file.write(gap + markdown(result))


def has_text(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def is_junit(path: Path) -> bool:
    try:
        return ElementTree.parse(path).getroot().tag in ("testsuites", "testsuite")
    except ElementTree.ParseError:
        return False


def is_reference(path: Path) -> bool:
    try:
        return bool(load_reference(path))
    except PromptliftError:
        return False


def title(result: CheckResult) -> str:
    run, arm = result.run, result.run.results[0]
    outcome = "passed" if result.passed else "failed"
    return f"Check {outcome}: {arm.name} on {run.dataset.name}, with {arm.model.name}"


def fall(row: Regression) -> str:
    return f"{excerpt(row.id, 80)}: {row.before:.2f} → {row.now:.2f}. {excerpt(row.reason)}"


def quality_line(result: CheckResult) -> str:
    run = result.run
    metric = run.dataset.task.metric or run.dataset.headline
    quality = interval(run.results[0].quality)
    return f"Quality by {metric}: {quality}, {run.n:,} rows{whose_figures(run)}"


def show_check(screen: Screen, result: CheckResult) -> None:
    screen.line()
    screen.line(quality_line(result))
    for criterion in result.criteria:
        mark, style = ("PASS", "green") if criterion.passed else ("FAIL", "red")
        screen.line(f"{mark} {criterion.message}", style)
    for row in result.regressions:
        screen.line(f"  {fall(row)}")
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


def junit(result: CheckResult) -> bytes:
    """One test for each criterion. A single row that fell is noise, and fails nothing."""
    run, fault = result.run, "failure" if result.run.status == "complete" else "error"
    counts = {"tests": str(len(result.criteria)), "failures": "0", "errors": "0"}
    counts[f"{fault}s"] = str(sum(not criterion.passed for criterion in result.criteria))
    name = in_xml(f"promptlift.{run.dataset.name}")
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=name, time=f"{run.seconds:.3f}")
    for criterion in result.criteria:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=criterion.name)
        message = in_xml(criterion.message)
        if criterion.passed:
            ElementTree.SubElement(case, "system-out").text = message
        else:
            details = in_xml("\n".join([message, *map(fall, result.regressions)]))
            ElementTree.SubElement(case, fault, message=message).text = details
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def in_xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", plain(text))


def markdown(result: CheckResult) -> str:
    run = result.run
    criteria = (
        f"| {each.name} | {'pass' if each.passed else '**fail**'} | {escaped(each.message)} |"
        for each in result.criteria
    )
    falls = [f"- {escaped(fall(row))}" for row in result.regressions]
    blocks = [
        f"## {escaped(title(result))}",
        escaped(quality_line(result)),
        "\n".join(["| Criterion | Result | Why |", "|---|---|---|", *criteria]),
        *(["The rows that fell most:", "\n".join(falls)] if falls else []),
        *(f"Note: {escaped(note)}" for note in run.notes),
        escaped(f"Run {run.run_id}: {spending(run)}."),
    ]
    return "\n\n".join(blocks) + "\n"
