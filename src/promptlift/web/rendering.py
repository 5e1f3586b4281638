"""What every route needs: the store, the queue, and a way to answer with a page."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from promptlift.errors import PromptliftError
from promptlift.records.run import HOW_TO_RESUME, Run
from promptlift.records.store import Store
from promptlift.report.html import environment, prompt_lines
from promptlift.running.background import JobQueue, can_resume

FIELDS = {
    "--base-url": "Server address",
    "--budget": "Search budget",
    "--expected": "Gold columns",
    "--grader": "Grader",
    "--group": "Group column",
    "--input": "Input columns",
    "--labels": "Labels",
    "--limit": "Rows to score",
    "--max-calls": "Cap on calls",
    "--max-cost": "Cap on cost",
    "--max-tokens": "Longest reply",
    "--model": "Model",
    "--price": "Price",
    "--prompt": "Your prompt",
    "--proposer-model": "Proposer model",
    "--repeats": "Repeats",
    "--task": "Instruction",
    "--technique": "Technique",
    "--techniques": "Techniques",
}
"""What the form calls the options that the library's messages name."""


def in_page_words(message: str) -> str:
    message = message.replace(HOW_TO_RESUME, "")
    return re.sub(r"--[a-z-]+", lambda flag: quoted_field(flag[0]), message)


def quoted_field(flag: str) -> str:
    return f"“{FIELDS[flag]}”" if flag in FIELDS else flag


TEMPLATES = environment(Path(__file__).parent / "templates")
TEMPLATES.filters["in_page_words"] = in_page_words
TEMPLATES.globals |= {"can_resume": can_resume, "prompt_lines": prompt_lines}


def page(template: str, status: int = 200, /, **values: Any) -> Response:
    html = TEMPLATES.get_template(template).render(values)
    return HTMLResponse(html.encode(errors="replace"), status)


def see(address: str) -> Response:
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
