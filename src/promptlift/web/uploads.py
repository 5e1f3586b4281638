"""The datasets that the page may read: those with a name, and the files sent to it."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from promptlift.data import Listing, list_datasets, preview
from promptlift.data.readers import READERS
from promptlift.data.table import MAX_BYTES
from promptlift.errors import PromptliftError
from promptlift.paths import home, make_folder
from promptlift.records.store import Store

MOST_BYTES = MAX_BYTES
SUFFIXES = list(READERS)
"""Rows only. A task file could point at any other file, and run Python as a grader."""
LONGEST_STEM = 50
PRIVATE_MARK = "private"
PRIVATE_FILES = """
SELECT DISTINCT json_extract(record, '$.job.dataset') FROM runs
WHERE json_extract(record, '$.dataset.private')
"""


@dataclass
class Upload:
    path: Path

    @property
    def key(self) -> str:
        return self.path.parent.name

    @property
    def sent(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime).astimezone()

    @property
    def is_marked_private(self) -> bool:
        return self.path.with_name(PRIVATE_MARK).exists()

    def keep_private(self, asked: bool) -> bool:
        """Whether the file is private: it is once that has been asked, or a run on it was."""
        if not self.is_marked_private and (asked or str(self.path) in private_files()):
            self.path.with_name(PRIVATE_MARK).touch()
        return self.is_marked_private

    def delete(self) -> None:
        shutil.rmtree(self.path.parent)


def private_files() -> list[str]:
    with Store() as store:
        return [path for (path,) in store.db.execute(PRIVATE_FILES)]


def folder() -> Path:
    return (home() / "uploads").absolute()


def keep(file_name: str, content: Any, *, private: bool = False) -> str:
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
        preview(path, private=private)
        (folder() / key).mkdir(exist_ok=True)
        if private:
            (folder() / key / PRIVATE_MARK).touch()
        path.replace(folder() / key / name)
    return key


def uploaded() -> list[Upload]:
    """The newest first."""
    files = (Upload(path) for path in folder().glob("upload-*/*") if path.suffix in SUFFIXES)
    return sorted(files, key=lambda upload: upload.sent, reverse=True)


def find(key: str) -> Upload:
    for upload in uploaded():
        if upload.key == key:
            return upload
    raise PromptliftError("There is no such dataset. Choose one from the list, or upload a file.")


def key_of(source: str) -> str | None:
    return next((upload.key for upload in uploaded() if str(upload.path) == source), None)


def named() -> list[Listing]:
    """A preset is left out until it has been imported, so no request starts a download."""
    return [listing for listing in list_datasets() if listing.kind != "preset"]


def is_named(key: str) -> bool:
    return not key.startswith("upload-") and key in (listing.name for listing in named())


def locate(key: str) -> str:
    """What a job calls the dataset with this key or name. No request is read as a path."""
    return key if is_named(key) else str(find(key).path)
