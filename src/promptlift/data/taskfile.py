"""Task files: a YAML file that names its rows and gives any part of the task."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from promptlift.data.dataset import About, Task
from promptlift.data.readers import read_text
from promptlift.errors import PromptliftError
from promptlift.yaml_files import Loader

SUFFIXES = (".yaml", ".yml")


class TaskFile(BaseModel):
    """The keys beside these are the task's."""

    model_config = ConfigDict(extra="allow")

    rows: str | None = None
    input: list[str] | str = []
    expected: list[str] | str = []
    group: str | None = None
    about: About = About()
    private: bool = False
    hub: dict[str, Any] | None = None
    """In a preset, in place of rows: how to import them."""

    @property
    def task(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def read_task_file(path: Path) -> TaskFile:
    with blaming(path):
        text = read_text(path)
        fields = yaml.load(text, Loader)
        if isinstance(fields, dict) and fields.get("labels"):
            # Labels stay as typed: YAML would make `no` a boolean and `007` a number.
            fields["labels"] = yaml.load(text, yaml.CBaseLoader)["labels"]
        file = TaskFile.model_validate(fields)
        Task.model_validate({"instruction": "", **file.task})
        return file


@contextmanager
def blaming(subject: Path | str) -> Iterator[None]:
    """Report what goes wrong inside as one message about a file."""
    try:
        yield
    except PromptliftError as error:
        raise PromptliftError(f"{subject}: {error}") from None
    except yaml.YAMLError as error:
        raise PromptliftError(f"{subject}: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "the top level"
        raise PromptliftError(f"{subject}: {key}: {first['msg']}. Correct or remove it.") from None
