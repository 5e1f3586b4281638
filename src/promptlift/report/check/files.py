"""The files that a check writes: JUnit XML, a Markdown summary and a new reference."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from promptlift.checking.check import CheckResult
from promptlift.checking.reference import load_reference
from promptlift.errors import PromptliftError
from promptlift.report.check.wording import quality_line, regression_line, title
from promptlift.report.console import plain
from promptlift.report.document import escaped
from promptlift.report.wording import spending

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
            details = in_xml("\n".join([message, *map(regression_line, result.regressions)]))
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
    regressions = [f"- {escaped(regression_line(row))}" for row in result.regressions]
    blocks = [
        f"## {escaped(title(result))}",
        escaped(quality_line(result)),
        "\n".join(["| Criterion | Result | Why |", "|---|---|---|", *criteria]),
        *(["The rows that fell most:", "\n".join(regressions)] if regressions else []),
        *(f"Note: {escaped(note)}" for note in run.notes),
        escaped(f"Run {run.run_id}: {spending(run)}."),
    ]
    return "\n\n".join(blocks) + "\n"
