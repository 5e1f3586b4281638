"""The files that the page hands out."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from mimetypes import guess_type
from typing import Any

from fastapi import Response

from promptlift.data.example import as_text
from promptlift.errors import PromptliftError
from promptlift.export import FORMS, Export, export_files
from promptlift.history.replies import reply_lines
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store

FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"-?\d+(\.\d+)?")
EASIEST_FIRST = sorted(FORMS, key=lambda form: (form != "text", form == "promptfoo"))


@dataclass
class Offer:
    """An arm in one form: its files, or why that form cannot hold it."""

    arm: Arm
    form: str
    export: Export | None = None
    refusal: str | None = None
    forms = EASIEST_FIRST


def offer(run: Run, arm_name: str | None, form: str | None) -> Offer:
    """With no form chosen, the easiest that can hold the arm."""
    arm, refusals = run.arm(arm_name), []
    for each in [form] if form else EASIEST_FIRST:
        try:
            return Offer(arm, each, export_files(run, each, arm.name))
        except PromptliftError as error:
            refusals.append(Offer(arm, each, refusal=str(error)))
    return refusals[0]


def archive(export: Export) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
        for name, text in export.files.items():
            files.writestr(name, text)
    return buffer.getvalue()


def replies_csv(store: Store, run: Run) -> bytes:
    if run.dataset.private:
        raise PromptliftError(f"{run.dataset.name} is private, so its rows are not shown.")
    return as_csv(line | {"tags": ", ".join(line["tags"])} for line in reply_lines(store, run))


def as_csv(lines: Iterable[dict[str, Any]]) -> bytes:
    """The mark at the start tells Excel that it is UTF-8."""
    text = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at `;` could start a cell inside a value.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for number, line in enumerate(lines):
        writer.writerows([line] * (number == 0))
        writer.writerow(map(inert, line.values()))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def inert(value: object) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    text = "" if value is None else as_text(value)
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def attachment(name: str, content: bytes) -> Response:
    name = re.sub(r"[^\w.@-]+", "_", name, flags=re.ASCII)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=guess_type(name)[0] or "text/plain")
