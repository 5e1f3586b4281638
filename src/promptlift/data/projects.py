"""A folder of Python projects, each with a bug, as the rows of a repair task."""

import os
import re
from pathlib import Path
from typing import Any

from promptlift import paths
from promptlift.data.readers import text_of
from promptlift.data.table import Table, check_size, table_of
from promptlift.data.taskfile import TaskFile, read_task_file
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.grading.graders.code import MAX_CODE_CHARS
from promptlift.grading.projects import Project, as_blocks

REPORT, FIX = "issue.md", "fix"
CANNOT_RUN = re.compile(
    r"ModuleNotFoundError|FileNotFoundError|SkipTest|ImportError: attempted relative"
    r"|TypeError: \S*test\w*\(\) missing"
)


def as_repair_task(file: TaskFile) -> TaskFile:
    """The task file, with the bundled repair task's keys where it gives none."""
    defaults = read_task_file(paths.bundled("datasets") / "repair.yaml").task
    if "instruction" in file.task:
        del defaults["paraphrases"]
    return TaskFile.model_validate(defaults | file.model_dump(exclude_unset=True))


def read_projects(folder: Path) -> Table:
    """A row for each folder with a report. Those under one subfolder form a group."""
    reports = sorted(path for up in ("", "*/", "*/*/") for path in folder.glob(up + REPORT))
    if not reports:
        raise PromptliftError(
            f"it is a folder, and no project in it has an {REPORT}. Name the dataset file in "
            f"it, or describe each project's bug in its own {REPORT}."
        )
    rows = []
    for report in reports:
        place = report.parent.relative_to(folder).parts or (folder.resolve().name,)
        with errors_about(name := "/".join(place)):
            rows.append({"id": name, "group": place[0], **_row(report.parent)})
    return table_of(enumerate(rows, 1), is_json=True)


def _row(folder: Path) -> dict[str, Any]:
    with errors_about(REPORT):
        report = text_of(folder / REPORT).strip()
    text = Project(report, _sources(folder)).text
    project, fix = Project.read(text), as_blocks(_sources(folder / FIX))
    failures = project.failures({})
    if not failures:
        raise PromptliftError(
            f"none of its {len(project.tests)} tests fails. Add a test that shows the bug."
        )
    if any(map(CANNOT_RUN.match, failures.values())):
        _refuse_unrunnable(project.failures(project.edits_in(fix)))
    options = {"fail_to_pass": list(failures)}
    return {"input": text, "expected": fix or None, "grader_options": options}


def _refuse_unrunnable(failures: dict[str, str]) -> None:
    for name, why in failures.items():
        if CANNOT_RUN.match(why):
            raise PromptliftError(
                f"{name} cannot run ({why}). The sandbox has only the standard library and the "
                ".py files: use `assert` or unittest, absolute imports, and no fixtures or skips."
            )


def _sources(folder: Path) -> dict[str, str]:
    sources, size = {}, 0
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if _is_source(Path(root, name), folder))
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("."):
                path = Path(root, name)
                relative = path.relative_to(folder).as_posix()
                with errors_about(relative):
                    sources[relative] = text_of(path)
                size += len(sources[relative])
                check_size(size, MAX_CODE_CHARS, "characters of code")
    return sources


def _is_source(subfolder: Path, project: Path) -> bool:
    is_environment = (subfolder / "pyvenv.cfg").exists()
    return not (subfolder.name.startswith(".") or subfolder == project / FIX or is_environment)
