"""The routes that show stored runs, and hand them out."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from promptlift.export import export_files
from promptlift.history.leaderboard import leaderboard
from promptlift.history.pairing import against_baseline, compare_runs, every_arm
from promptlift.report.html import STYLESHEET, Result, report
from promptlift.web import downloads
from promptlift.web.rendering import NamedRun, Queue, Stored, named_run, page

router = APIRouter()
Number = Annotated[int, Query(alias="page")]


@router.get("/")
def runs(store: Stored, queue: Queue) -> Response:
    return page("runs.html", runs=store.runs(), queue=queue)


@router.get("/runs/{run_id}")
def result(run_id: str, store: Stored, queue: Queue, arm: str | None = None) -> Response:
    # In this order, or a run that ends in between would be shown as stopped.
    progress, run = queue.progress(run_id), named_run(run_id, store)
    if run.status == "complete":
        return page("run.html", run=run, result=Result.of(store, run, arm))
    return page("unfinished.html", run=run, progress=progress, caps={}, error=None)


@router.get("/runs/{run_id}/rows")
def rows(
    run: NamedRun, store: Stored, arm: str | None = None, show: str = "all", number: Number = 1
) -> Response:
    pairing = against_baseline(store, run, arm)
    return page("rows.html", run=run, pairing=pairing, page=pairing.page(show, number))


@router.get("/runs/{run_id}/rows/{position}")
def row(run: NamedRun, store: Stored, position: int) -> Response:
    return page("row.html", run=run, row=next(every_arm(store, run, position)))


@router.get("/runs/{run_id}/export")
def export(run: NamedRun, arm: str | None = None, form: str | None = None) -> Response:
    return page("export.html", run=run, offer=downloads.offer(run, arm, form))


@router.get("/runs/{run_id}/export/{form}.zip")
def export_archive(run: NamedRun, form: str, arm: str | None = None) -> Response:
    archive = downloads.archive(export_files(run, form, arm))
    return downloads.attachment(f"{run.run_id}-{form}.zip", archive)


@router.get("/runs/{run_id}/rows.csv")
def rows_file(run: NamedRun, store: Stored) -> Response:
    return downloads.attachment(f"{run.run_id}.csv", downloads.as_csv(every_arm(store, run)))


@router.get("/runs/{run_id}/report.html")
def report_file(run: NamedRun, store: Stored) -> Response:
    return downloads.attachment(f"{run.run_id}.html", report(store, run).encode())


@router.get("/compare")
def compare(
    store: Stored,
    run: Annotated[list[str], Query(default_factory=list)],
    show: str = "all",
    number: Number = 1,
) -> Response:
    pairing = compare_runs(store, run)
    return page("compare.html", pairing=pairing, page=pairing.page(show, number))


@router.get("/leaderboard")
def boards() -> Response:
    return page("leaderboard.html", boards=leaderboard())


@router.get("/help")
def glossary() -> Response:
    return page("help.html")


@router.get("/style.css")
def stylesheet() -> Response:
    return FileResponse(STYLESHEET)
