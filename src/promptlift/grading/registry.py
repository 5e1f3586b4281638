"""Names that have moved. This file goes once nothing imports it."""

from pathlib import Path

from promptlift.grading.base import Grader as Grader
from promptlift.grading.graders import GRADERS as GRADERS
from promptlift.usercode import load_file


def run_file(path: Path, contents: str) -> None:
    exec(compile(path.read_bytes(), path, "exec"), vars(load_file(path)))
