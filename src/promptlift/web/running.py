"""The routes that watch a run, stop it and resume it."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from promptlift.errors import PromptliftError
from promptlift.models.private import SERVERS_WORDS
from promptlift.records.run import Run
from promptlift.running.background import can_resume
from promptlift.web.rendering import NamedRun, Queue, page, redirect

router = APIRouter()
Field = Annotated[str, Form()]


@router.get("/runs/{run_id}/progress")
def progress(run_id: str, queue: Queue) -> Response:
    if live := queue.progress(run_id):
        return page("progress.html", progress=live, queue=queue)
    return Response(status_code=204)


@router.post("/runs/{run_id}/stop")
def stop(run: NamedRun, queue: Queue, at_once: Annotated[bool, Form()] = False) -> Response:
    queue.stop(run.run_id, at_once=at_once)
    return redirect(f"/runs/{run.run_id}")


@router.post("/runs/{run_id}/resume")
def resume(run: NamedRun, queue: Queue, max_calls: Field = "", max_cost: Field = "") -> Response:
    caps = {"max_calls": max_calls, "max_cost": max_cost}
    try:
        queue.resume(run.run_id, **caps)
    except PromptliftError as error:
        return show_stopped(run, caps, str(error))
    return redirect(f"/runs/{run.run_id}")


def show_stopped(run: Run, caps: dict[str, str] | None = None, error: str = "") -> Response:
    has_ended = run.conclusion != Run.model_fields["conclusion"].default
    caps = caps or run.job.model_dump(include={"max_calls", "max_cost"}, exclude_none=True)
    values = {"caps": {"max_calls": "", "max_cost": ""} | caps, "has_ended": has_ended}
    values |= {"can_resume": can_resume(run), "remedy": remedy(run), "error": error}
    return page("stopped.html", 400 if error else 200, run=run, **values)


def remedy(run: Run) -> Literal["caps", "resume", "edit"]:
    """What the user should do next, by the reason that the run stopped."""
    cause = SERVERS_WORDS.sub("", run.conclusion)
    if re.search("--max-(calls|cost)", cause):
        return "caps"
    if re.search("You stopped|has not finished|rate limit|asks to wait|credit", cause):
        return "resume"
    has_worked = run.tokens or run.cached
    return "resume" if has_worked and "resume" in cause and "--" not in cause else "edit"
