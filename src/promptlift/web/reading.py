"""The routes that show stored runs, and hand them out."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from promptlift.export import export_files
from promptlift.history.pairing import Pairing, against_baseline, compare_runs, every_arm
from promptlift.records.store import Store
from promptlift.report.html import STYLESHEET, Result, report
from promptlift.web import downloads
from promptlift.web.boards import rankings
from promptlift.web.neighbours import Neighbours
from promptlift.web.rendering import NamedRun, Queue, Stored, named_run, page
from promptlift.web.running import show_stopped

router = APIRouter()
Number = Annotated[int, Query(alias="page")]
Runs = Annotated[list[str], Query(alias="run", default_factory=list)]


@router.get("/runs/{run_id}")
def result(run_id: str, store: Stored, queue: Queue, arm: str | None = None) -> Response:
    # In this order, or a run that ends in between would be shown as stopped.
    progress, run = queue.progress(run_id), named_run(run_id, store)
    if run.status == "complete":
        return page("run.html", run=run, result=Result.of(store, run, arm), chosen=arm)
    if progress:
        return page("live.html", run=run, progress=progress, queue=queue)
    return show_stopped(run)


@router.get("/runs/{run_id}/rows")
def rows(
    run: NamedRun, store: Stored, arm: str | None = None, show: str = "all", number: Number = 1
) -> Response:
    pairing = against_baseline(store, run, arm)
    return page("rows.html", run=run, pairing=pairing, page=pairing.page(show, number), chosen=arm)


@router.get("/runs/{run_id}/rows/{position}")
def row(
    run: NamedRun,
    store: Stored,
    position: int,
    compared: Runs,
    arm: str | None = None,
    show: str = "all",
) -> Response:
    shown = next(every_arm(store, run, position))
    pairing = two_runs(store, compared) if compared else against_baseline(store, run, arm)
    neighbours = Neighbours.of(pairing, show, position)
    return page(
        "row.html", run=run, row=shown, neighbours=neighbours, chosen=arm, compared=compared
    )


@router.get("/runs/{run_id}/export")
def export(run: NamedRun, arm: str | None = None, form: str | None = None) -> Response:
    return page("export.html", run=run, offer=downloads.offer(run, arm, form), chosen=arm)


@router.get("/runs/{run_id}/export/{form}.zip")
def export_archive(run: NamedRun, form: str, arm: str | None = None) -> Response:
    archive = downloads.archive(export_files(run, form, arm))
    return downloads.attachment(f"{run.run_id}-{run.arm(arm).name}-{form}.zip", archive)


@router.get("/runs/{run_id}/rows.csv")
def rows_file(run: NamedRun, store: Stored) -> Response:
    return downloads.attachment(f"{run.run_id}.csv", downloads.replies_csv(store, run))


@router.get("/runs/{run_id}/report.html")
def report_file(run: NamedRun, store: Stored) -> Response:
    return downloads.attachment(f"{run.run_id}.html", report(store, run).encode())


@router.get("/compare")
def compare(store: Stored, runs: Runs, show: str = "all", number: Number = 1) -> Response:
    pairing = two_runs(store, runs)
    return page("compare.html", pairing=pairing, page=pairing.page(show, number))


@router.get("/leaderboard")
def boards(store: Stored) -> Response:
    return page("leaderboard.html", rankings=rankings(store))


@router.get("/help")
def glossary() -> Response:
    return page("help.html")


@router.get("/style.css")
def stylesheet() -> Response:
    return FileResponse(STYLESHEET)


def two_runs(store: Store, names: list[str]) -> Pairing:
    """`latest` and an id may name the same run."""
    return compare_runs(store, [store.load(name).run_id for name in names])
