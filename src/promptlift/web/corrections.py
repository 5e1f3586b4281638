"""The routes on which a person settles the rows whose gold is suspect, and takes the file away."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from promptlift.data import preview
from promptlift.data.example import folded_text, to_json
from promptlift.data.inputs import cell_text
from promptlift.data.read_options import ReadOptions
from promptlift.data.readers import READERS, read_table
from promptlift.data.table import Record, Table
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.measure.doubtful import DoubtfulGold
from promptlift.models.failures import parse_json
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.web import downloads
from promptlift.web.rendering import NamedRun, Stored, page

router = APIRouter()
Corrections = list[tuple[DoubtfulGold, str]]


async def posted(request: Request) -> Mapping[str, Any]:
    return await request.form(max_fields=100_000)


@router.get("/runs/{run_id}/gold")
def suspect_gold(run: NamedRun) -> Response:
    return show(run, {})


@router.post("/runs/{run_id}/gold")
def download(
    run: NamedRun, store: Stored, form: Annotated[Mapping[str, Any], Depends(posted)]
) -> Response:
    try:
        corrections = corrections_in(form, run)
        if form.get("download") == "list":
            return downloads.attachment(f"{run.run_id}-corrections.csv", as_list(corrections))
        return downloads.attachment(*corrected_file(store, run, corrections))
    except PromptliftError as error:
        return show(run, form, str(error))


def show(run: Run, form: Mapping[str, Any], error: str = "") -> Response:
    values = {"form": form, "error": error, "has_file": file_of(run) is not None}
    return page("gold.html", 400 if error else 200, run=run, **values)


def corrections_in(form: Mapping[str, Any], run: Run) -> Corrections:
    """A typed answer comes before the ticked one."""
    answers = (
        str(form.get(f"other-{doubt.position}", "")).strip()
        or doubt.suggested * (form.get(f"gold-{doubt.position}") == "suggested")
        for doubt in run.doubtful_gold
    )
    if found := [each for each in zip(run.doubtful_gold, answers, strict=True) if each[1]]:
        return found
    raise PromptliftError("No gold is changed yet. Choose or type the right answer of a row.")


def as_list(corrections: Corrections) -> bytes:
    named = {"id", "line", "input", "gold"}
    lines = (doubt.model_dump(include=named) | {"correction": new} for doubt, new in corrections)
    return downloads.as_csv(lines)


def file_of(run: Run) -> Path | None:
    path = Path(run.job.dataset)
    is_readable = path.suffix.lower() in READERS and path.is_file()
    return path if is_readable and not run.dataset.private else None


def corrected_file(store: Store, run: Run, corrections: Corrections) -> tuple[str, bytes]:
    """Its name and its content. The file itself is left as it is."""
    if not (path := file_of(run)):
        raise PromptliftError("This run's file is not at hand. Download the list of corrections.")
    place = run.job.model_dump(include={"sheet", "header_row", "input", "expected"})
    with errors_about(path.name):
        table = read_table(path, ReadOptions(**place))
    column = "".join(run.job.expected or preview(path, **place).guessed["expected"])
    records = dict(table.rows)
    for doubt, answer in corrections:
        (scored,), record = (
            store.examples(run.run_id, [doubt.position]),
            records.get(doubt.line, {}),
        )
        if record != scored.columns or not holds(record, column, doubt.gold):
            raise PromptliftError(
                f"Line {doubt.line} of {path.name} has changed since the run, or its gold is not "
                "one plain cell. Download the list of corrections, and make them by hand."
            )
        record[column] = typed_like(
            record[column], answer, is_for_spreadsheet=bool(table.delimiter)
        )
    if table.delimiter:
        return f"{path.stem}-corrected{path.suffix.lower()}", as_delimited(table, table.delimiter)
    lines = (to_json(record) + "\n" for _, record in table.rows)
    return f"{path.stem}-corrected.jsonl", "".join(lines).encode(errors="replace")


def holds(record: Record, column: str, gold: str) -> bool:
    return column in record and folded_text(cell_text(record[column])) == folded_text(gold)


def typed_like(old: Any, answer: str, *, is_for_spreadsheet: bool) -> Any:
    """The answer in the type of the cell that it replaces."""
    if isinstance(old, str):
        return downloads.inert(answer) if is_for_spreadsheet else answer
    return answer if (value := parse_json(answer)) is None else value


def as_delimited(table: Table, delimiter: str) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, table.columns, delimiter=delimiter, extrasaction="ignore")
    if table.header_line:
        writer.writeheader()
    writer.writerows(record for _, record in table.rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
