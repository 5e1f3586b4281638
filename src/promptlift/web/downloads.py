"""The files that the page hands out."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fastapi import Response

from promptlift.data.example import as_text
from promptlift.errors import PromptliftError
from promptlift.export import FORMS, Export, export_files
from promptlift.history.pairing import RowAnswers
from promptlift.records.run import Arm, Run

TYPES = {".csv": "text/csv", ".html": "text/html", ".zip": "application/zip"}
COLUMNS = (
    "id",
    "input",
    "expected",
    "tags",
    "arm",
    "repeat",
    "quality",
    "error",
    "reply",
    "reason",
)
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


def as_csv(rows: Iterable[RowAnswers]) -> bytes:
    """A line for each reply. The mark at the start tells Excel that it is UTF-8."""
    text = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at `;` could start a cell inside a value.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for row in rows:
        example = row.example
        gold = "" if example.expected is None else as_text(example.expected)
        given = (example.id, example.input, gold, ", ".join(example.tags))
        for answer in row.answers:
            for repeat, seen in enumerate(answer.repeats, 1):
                graded = (seen.quality, seen.error or "", seen.output, seen.reason)
                writer.writerow(map(inert, (*given, answer.arm.name, repeat, *graded)))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def inert(value: object) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    text = str(value)
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def attachment(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=TYPES[Path(name).suffix])
