"""The datasets that the page may read: those with a name, and the files sent to it."""

import hashlib
import re
import shutil
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from promptlift.data import Listing, list_datasets, preview
from promptlift.data.readers import READERS
from promptlift.data.table import MAX_BYTES
from promptlift.errors import PromptliftError
from promptlift.paths import home, make_folder

MOST_BYTES = MAX_BYTES
SUFFIXES = list(READERS)
"""Rows only. A task file could point at any other file, and run Python as a grader."""
LONGEST_STEM = 50


def folder() -> Path:
    return (home() / "uploads").absolute()


def keep(file_name: str, content: Any) -> str:
    """Store an open file if it can be read as rows, and give the key by which forms name it."""
    given = PureWindowsPath(file_name)  # It knows both kinds of slash.
    if (suffix := given.suffix.lower()) not in SUFFIXES:
        raise PromptliftError(f"Choose a file of rows, saved as one of: {', '.join(SUFFIXES)}.")
    name = (re.sub(r"[^\w-]+", "-", given.stem).strip("-")[:LONGEST_STEM] or "rows") + suffix
    digest = hashlib.file_digest(content, lambda: hashlib.sha256(name.encode())).hexdigest()
    key = f"upload-{digest[:16]}"
    make_folder(folder())
    with TemporaryDirectory(dir=folder()) as scratch:
        path = Path(scratch, name)
        with path.open("wb") as file:
            content.seek(0)
            shutil.copyfileobj(content, file)
        preview(path)
        (folder() / key).mkdir(exist_ok=True)
        path.replace(folder() / key / name)
    return key


def uploaded() -> dict[str, Path]:
    """Each upload's key and file, the newest first."""
    files = sorted(folder().glob("upload-*/*"), key=lambda path: -path.stat().st_mtime)
    return {path.parent.name: path for path in files if path.suffix in SUFFIXES}


def named() -> list[Listing]:
    """A preset is left out until it has been imported, so no request starts a download."""
    return [listing for listing in list_datasets() if listing.kind != "preset"]


def locate(key: str) -> str:
    """What a job calls the dataset with this key or name. No request is read as a path."""
    if path := uploaded().get(key):
        return str(path)
    if key in (listing.name for listing in named()):
        return key
    raise PromptliftError("There is no such dataset. Choose one from the list, or upload a file.")
