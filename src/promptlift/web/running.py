"""The routes that set a run up, start it, stop it and resume it."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from promptlift.errors import PromptliftError
from promptlift.web import uploads
from promptlift.web.draft import Draft
from promptlift.web.form import RunForm
from promptlift.web.rendering import NamedRun, Queue, page, see

router = APIRouter()
Posted = Annotated[RunForm, Form()]
Field = Annotated[str, Form()]


@router.get("/new")
def choose_data() -> Response:
    return page("datasets.html", uploads=uploads, error=None)


@router.post("/uploads")
def upload(file: UploadFile) -> Response:
    try:
        return see(f"/new/{uploads.keep(file.filename or '', file.file)}")
    except PromptliftError as error:
        return page("datasets.html", 400, uploads=uploads, error=str(error))


@router.get("/new/{dataset}")
def set_up(dataset: str) -> Response:
    return show(Draft.begin(dataset))


@router.post("/check")
def check(form: Posted) -> Response:
    return show(Draft(form))


@router.post("/estimate")
def estimate(form: Posted) -> Response:
    draft = Draft(form)
    draft.estimate()
    return show(draft)


@router.post("/runs")
def start(form: Posted, queue: Queue) -> Response:
    draft = Draft(form)
    run_id = draft.start(queue)
    return see(f"/runs/{run_id}") if run_id else show(draft)


@router.get("/runs/{run_id}/progress")
def progress(run_id: str, queue: Queue) -> Response:
    live = queue.progress(run_id)
    return page("progress.html", progress=live) if live else Response(status_code=204)


@router.post("/runs/{run_id}/stop")
def stop(run: NamedRun, queue: Queue) -> Response:
    queue.stop(run.run_id)
    return see(f"/runs/{run.run_id}")


@router.post("/runs/{run_id}/resume")
def resume(run: NamedRun, queue: Queue, max_calls: Field = "", max_cost: Field = "") -> Response:
    caps = {"max_calls": max_calls, "max_cost": max_cost}
    try:
        queue.resume(run.run_id, **caps)
    except PromptliftError as error:
        return page("unfinished.html", 400, run=run, progress=None, caps=caps, error=str(error))
    return see(f"/runs/{run.run_id}")


def show(draft: Draft) -> Response:
    return page("new.html", 400 if draft.error else 200, draft=draft)
