"""The datasets that have a name: bundled, imported, or a preset that can be imported."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from promptlift import paths
from promptlift.data.taskfile import read_task_file
from promptlift.errors import PromptliftError


@dataclass(frozen=True)
class Listing:
    name: str
    description: str
    kind: Literal["bundled", "imported", "preset"]


def imported_folder() -> Path:
    return paths.home() / "datasets"


def task_files() -> dict[str, Path]:
    """Each name's task file. An import takes the place of its preset."""
    folders = (paths.bundled("datasets"), imported_folder())
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}


def list_datasets() -> list[Listing]:
    return [_listing(name, path) for name, path in sorted(task_files().items())]


def _listing(name: str, path: Path) -> Listing:
    file = read_task_file(path)
    if path.parent == imported_folder():
        return Listing(name, file.about.description, "imported")
    return Listing(name, file.about.description, "preset" if file.hub else "bundled")


def locate(dataset: str) -> Path:
    """The file behind a name or a path, or a folder of projects to repair."""
    named = task_files()
    if dataset in named:
        return named[dataset]
    path = Path(dataset).expanduser()
    if path.is_file():
        return path
    if dataset and path.is_dir():
        return path.resolve()
    close = get_close_matches(dataset, named, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"The datasets are: {', '.join(named)}."
    raise PromptliftError(f"There is no dataset or file named {dataset!r}. {advice}")
