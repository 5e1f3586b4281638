"""Reads and writes text files, and says which file a fault is in."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from promptlift.errors import PromptliftError, explain


@contextmanager
def errors_about(subject: Path | str) -> Iterator[None]:
    """Report what goes wrong inside as one message about a file, or a part of one."""
    try:
        yield
    except PromptliftError as error:
        error.args = (f"{subject}: {error}",)
        raise
    except ValidationError as error:
        raise PromptliftError(f"{subject}: {explain(error)} Correct or remove it.") from None


def read_text(path: Path) -> str:
    try:
        with errors_about(path):
            return decoded(path.read_bytes())
    except OSError as error:
        raise PromptliftError(f"Cannot read {path}: {error.strerror}.") from None


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 as text, with every line ending made a newline."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PromptliftError(
            f'line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel: "CSV UTF-8").'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, text: str) -> None:
    """Write all of a file or none, so that a kill or a full disk leaves the old one as it was."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
