"""The routes that choose data, fill in the form, and start a run."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response, UploadFile

from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.web import uploads
from promptlift.web.draft import Draft
from promptlift.web.form import RunForm
from promptlift.web.rendering import NamedRun, Queue, page, redirect
from promptlift.web.rerun import Rerun

router = APIRouter()
Posted = Annotated[RunForm, Form()]


def carried(entries: Annotated[str, Form()] = "") -> RunForm | None:
    """A form that waits, as JSON in a hidden field, while other data is chosen."""
    with errors_about("The form"):
        return RunForm.model_validate_json(entries) if entries else None


Carried = Annotated[RunForm | None, Depends(carried)]


@router.get("/new")
def choose_data() -> Response:
    return show_datasets(None)


@router.post("/new")
def choose_other_data(form: Posted) -> Response:
    return show_datasets(form)


@router.post("/uploads")
def upload(file: UploadFile, form: Carried, private: Annotated[bool, Form()] = False) -> Response:
    try:
        key = uploads.keep(file.filename or "", file.file, private=private)
    except PromptliftError as error:
        return show_datasets(form, error=str(error), private=private)
    return set_up_again(key, form) if form else redirect(f"/new/{key}")


@router.get("/new/{dataset}")
def set_up(dataset: str) -> Response:
    return set_up_again(dataset, None)


@router.post("/new/{dataset}")
def set_up_again(dataset: str, form: Carried) -> Response:
    return show(Draft((form or RunForm.blank()).on(dataset), guess_columns=True))


@router.get("/runs/{run_id}/edit")
def edit(run: NamedRun) -> Response:
    rerun = Rerun(run)
    if not rerun.form.dataset:
        return show_datasets(rerun.form, left_out=["its rows", *rerun.left_out])
    return show(Draft(rerun.form, guess_columns=True), left_out=rerun.left_out)


@router.post("/check")
def check(form: Posted) -> Response:
    return show(Draft(form))


@router.post("/try")
def try_out(form: Posted) -> Response:
    draft = Draft(form)
    draft.try_out()
    return show(draft, 200 if draft.trial else 400)


@router.post("/estimate")
def estimate(form: Posted) -> Response:
    draft = Draft(form)
    draft.estimate()
    return show(draft, 200 if draft.plan else 400)


@router.post("/runs")
def start(form: Posted, queue: Queue) -> Response:
    draft = Draft(form)
    run_id = draft.start(queue)
    return redirect(f"/runs/{run_id}") if run_id else show(draft, 400)


@router.get("/check")
@router.get("/try")
@router.get("/estimate")
@router.get("/runs")
@router.get("/uploads")
def opened_without_its_form() -> Response:
    return redirect("/new")


def show_datasets(
    form: RunForm | None, error: str = "", private: bool = False, left_out: Sequence[str] = ()
) -> Response:
    entries = form.model_dump_json() if form else ""
    ticked = {"private": private or bool(form and form.private)}
    values = {"entries": entries, "ticked": ticked, "error": error, "left_out": left_out}
    return page("datasets.html", 400 if error else 200, uploads=uploads, **values)


def show(draft: Draft, status: int = 200, left_out: Sequence[str] = ()) -> Response:
    return page("new.html", status, draft=draft, left_out=left_out)
