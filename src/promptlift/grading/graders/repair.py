"""Graders of a repair: whether the project's tests pass, and how an agent got there."""

from itertools import pairwise
from typing import Any

from promptlift.grading.base import Score, built_in
from promptlift.grading.graders.code import MAX_CODE_CHARS
from promptlift.grading.projects import Project, as_blocks
from promptlift.phrasing import listings

START, PROGRESS, SPINNING = 0.5, 0.5, 0.25
EACH_REGRESSION, MOST_REGRESSIONS, LEFT_BROKEN = 0.1, 2, 0.3


def _read_edits(output: str, input: str) -> str | None:
    return as_blocks(dict(sorted(Project.read(input).edits_in(output).items()))) or None


@built_in(reads=_read_edits, expects="project")
def project_tests(output: str, input: str, fail_to_pass: list[str]) -> Score:
    """1 if, with the reply's files in place, every test of the input's project passes."""
    project = Project.read(input)
    edits = project.edits_in(output)
    if not edits:
        return Score(0.0, "No source file is changed. Tests cannot be edited, nor files added.")
    if sum(map(len, edits.values())) > MAX_CODE_CHARS:
        return Score(0.0, f"The files are longer than {MAX_CODE_CHARS:,} characters.")
    failures = project.failures(edits, also=fail_to_pass)
    still = [f"{name} ({why})" for name, why in failures.items() if name in fail_to_pass]
    broken = [f"{name} ({why})" for name, why in failures.items() if name not in fail_to_pass]
    reason = listings({"Still fails": still, "Breaks": broken}, 3)
    return Score(float(not failures), reason or "Passes every test.")


@built_in(kind="support")
def iteration_score(iterations: list[dict[str, Any]], fail_to_pass: list[str]) -> Score | None:
    """How an agent worked: a capped reward for progress, less spinning and regressions."""
    if not iterations or not fail_to_pass:
        return None
    targets = set(fail_to_pass)
    states = [targets, *(set(step.get("failing", targets)) for step in iterations)]
    fixed, broken = len(targets - states[-1]), len(states[-1] - targets)
    regressions = sum(bool(after - before) for before, after in pairwise(states))
    wasted = sum(bool(step.get("wasted")) for step in iterations)
    # Only the last state earns, so fixing a test twice earns no more than fixing it once.
    value = START + (-LEFT_BROKEN if broken else PROGRESS * fixed / len(targets))
    value -= SPINNING * wasted / len(iterations)
    value -= EACH_REGRESSION * min(regressions, MOST_REGRESSIONS)
    reason = (
        f"Tests fixed: {fixed} of {len(targets)}; left broken: {broken}. "
        f"Steps wasted: {wasted} of {len(iterations)}; regressions: {regressions}."
    )
    return Score(max(0.0, value), reason)
