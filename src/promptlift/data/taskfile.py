"""Task files: a YAML file that names its rows and gives any part of the task."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from promptlift.data.task import About, Task
from promptlift.files import errors_about, read_text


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
    from promptlift.yaml_dialect import load, load_as_typed

    text = read_text(path)
    with errors_about(path):
        fields = load(text)
        if isinstance(fields, dict) and fields.get("labels"):
            fields["labels"] = load_as_typed(text)["labels"]
        file = TaskFile.model_validate(fields)
        Task.model_validate({"instruction": "", **file.task})
        return file
