"""Task files: a YAML file that names its rows and gives any part of the task."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict

from promptlift.data.task import About, Task
from promptlift.files import errors_about, read_text
from promptlift.yaml_files import Loader


class TaskFile(BaseModel):
    """The keys beside these are the task's."""

    model_config = ConfigDict(extra="allow")

    rows: str | None = None
    input: list[str] | str = []
    expected: list[str] | str = []
    group: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    about: About = About()
    private: bool = False
    hub: dict[str, Any] | None = None
    """In a preset, in place of rows: how to import them."""

    @property
    def task(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def read_task_file(path: Path) -> TaskFile:
    text = read_text(path)
    with errors_about(path):
        fields = yaml.load(text, Loader)
        if isinstance(fields, dict) and fields.get("labels"):
            # Labels stay as typed: YAML would make `no` a boolean and `007` a number.
            fields["labels"] = yaml.load(text, yaml.CBaseLoader)["labels"]
        file = TaskFile.model_validate(fields)
        Task.model_validate({"instruction": "", **file.task})
        return file
