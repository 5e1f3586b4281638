"""Puts the application together, and serves it to this machine alone."""

import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Thread
from types import FrameType

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from promptlift.errors import PromptliftError
from promptlift.phrasing import counted
from promptlift.running.background import PATIENCE_SECONDS, JobQueue
from promptlift.web import corrections, managing, reading, review, running, setting_up, uploads
from promptlift.web.guard import HOST, guard
from promptlift.web.rendering import TEMPLATES, page


def create_app() -> FastAPI:
    app = FastAPI(
        lifespan=closing_queue,
        openapi_url=None,
        max_body_size=uploads.MOST_BYTES,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.middleware("http")(explain_crashes)
    app.middleware("http")(guard)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.state.queue = JobQueue()
    for routes in (setting_up, running, reading, managing, review, corrections):
        app.include_router(routes.router)
    for kind in (PromptliftError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, show_error)
    return app


@asynccontextmanager
async def closing_queue(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.queue.close()


def show_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return page("error.html", error.status_code, message=error.detail)
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors()[:3])
        return page("error.html", 400, message=" ".join(faults))
    return page("error.html", 400, message=str(error))


async def explain_crashes(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    """The error's own words stay off the page, as they may quote a private row."""
    try:
        return await call_next(request)
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", request.url.path)
        cause = (isinstance(error, OSError) and error.strerror) or type(error).__name__
        message = (
            f"promptlift could not do that ({cause}). Your stored runs are kept. The terminal in "
            "which it was started has the details."
        )
        return page("error.html", 500, message=message)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise PromptliftError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from error


class Server(uvicorn.Server):
    """A first interrupt waits for the replies in flight, and a second does not."""

    def __init__(self) -> None:
        for name in TEMPLATES.list_templates():  # So that no page is slow on its first visit.
            TEMPLATES.get_template(name)
        app = create_app()
        self.queue: JobQueue = app.state.queue
        super().__init__(
            uvicorn.Config(
                app,
                log_level="warning",
                proxy_headers=False,
                ws="none",
                timeout_graceful_shutdown=3,
            )
        )

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        is_second, self.should_exit = self.should_exit, True
        if is_second:  # On a thread, as this handler may have interrupted the holder of a lock.
            Thread(target=self.queue.close, kwargs={"at_once": True}).start()
        elif count := sum(progress.in_flight.count for progress in self.queue.active):
            print(
                f"Waiting up to {PATIENCE_SECONDS} s for the replies to {counted(count, 'call')}, "
                "which are paid for. Press Ctrl+C again to stop now.",
                flush=True,
            )


def serve(listener: socket.socket) -> None:
    """Until interrupted. A run under way is stopped, and can be resumed later."""
    Server().run([listener])
