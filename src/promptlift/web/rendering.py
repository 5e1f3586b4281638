"""What every route needs: the store, the queue, and a way to answer with a page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from promptlift.errors import PromptliftError
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.report.html import environment
from promptlift.running.background import JobQueue, is_live
from promptlift.web.run_names import name_of

TEMPLATES = environment(Path(__file__).parent / "templates")
TEMPLATES.globals |= {"is_live": is_live, "name_of": name_of}


def page(template: str, status: int = 200, /, **values: Any) -> Response:
    html = TEMPLATES.get_template(template).render(values)
    return HTMLResponse(html.encode(errors="replace"), status)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def open_store() -> Iterator[Store]:
    with Store() as store:
        yield store


def job_queue(request: Request) -> JobQueue:
    return request.app.state.queue


Stored = Annotated[Store, Depends(open_store)]
Queue = Annotated[JobQueue, Depends(job_queue)]


def named_run(run_id: str, store: Stored) -> Run:
    try:
        return store.load(run_id)
    except PromptliftError as error:
        raise HTTPException(404, str(error)) from error


NamedRun = Annotated[Run, Depends(named_run)]
