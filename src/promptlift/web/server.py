"""Puts the application together, and serves it to this machine alone."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from promptlift.errors import PromptliftError
from promptlift.running.background import JobQueue
from promptlift.web import reading, running, uploads
from promptlift.web.guard import HOST, guard
from promptlift.web.rendering import page


def create_app() -> FastAPI:
    app = FastAPI(
        lifespan=with_queue,
        openapi_url=None,
        max_body_size=uploads.MOST_BYTES,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.middleware("http")(guard)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.include_router(running.router)
    app.include_router(reading.router)
    for kind in (PromptliftError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, show_error)
    return app


@asynccontextmanager
async def with_queue(app: FastAPI) -> AsyncIterator[None]:
    app.state.queue = JobQueue()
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


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise PromptliftError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from error


def serve(listener: socket.socket) -> None:
    """Until interrupted. A run under way is stopped, and can be resumed later."""
    config = uvicorn.Config(create_app(), log_level="warning", proxy_headers=False, ws="none")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
