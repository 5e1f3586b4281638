"""The routes that list runs, name them, and delete a run or an upload."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from promptlift.errors import PromptliftError
from promptlift.running.background import is_live
from promptlift.web import run_names, uploads
from promptlift.web.history import History, Search
from promptlift.web.rendering import NamedRun, Queue, Stored, page, redirect

router = APIRouter()


@router.get("/")
def runs(store: Stored, queue: Queue, search: Annotated[Search, Query()]) -> Response:
    return page("runs.html", history=History(store, search), queue=queue)


@router.post("/runs/{run_id}/name")
def rename(
    run: NamedRun, name: Annotated[str, Form(max_length=run_names.LONGEST)] = ""
) -> Response:
    run_names.rename(run.run_id, name)
    return redirect(f"/runs/{run.run_id}")


@router.get("/runs/{run_id}/delete")
def confirm_run(run: NamedRun) -> Response:
    return page("delete_run.html", run=run)


@router.post("/runs/{run_id}/delete")
def delete_run(run: NamedRun, store: Stored) -> Response:
    if is_live(run.run_id):
        raise PromptliftError("This run is under way. Stop it first.")
    store.delete(run.run_id)
    run_names.rename(run.run_id, "")
    return redirect("/")


@router.get("/uploads/{key}/delete")
def confirm_upload(key: str) -> Response:
    return page("delete_upload.html", upload=uploads.find(key))


@router.post("/uploads/{key}/delete")
def delete_upload(key: str, queue: Queue) -> Response:
    upload = uploads.find(key)
    if any(each.experiment.job.dataset == str(upload.path) for each in queue.active):
        raise PromptliftError("A run on this file is under way. Stop it first.")
    upload.delete()
    return redirect("/new")
