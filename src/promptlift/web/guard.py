"""Keeps other sites from reading runs or spending money through the user's browser."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

HOST = "127.0.0.1"
OWN_NAME = re.compile(rf"({re.escape(HOST)}|localhost)(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    response: Response
    if not OWN_NAME.fullmatch(request.headers.get("host", "")):
        response = PlainTextResponse(f"This page answers only at {HOST} and localhost.", 400)
    elif is_foreign(request) and not is_followed_link(request):
        response = PlainTextResponse("Requests from other sites are refused.", 403)
    else:
        response = await call_next(request)
    response.headers.update(HEADERS)
    return response


def is_foreign(request: Request) -> bool:
    """Another port of this machine is another site too. Only browsers send these headers."""
    own = f"http://{request.headers['host']}"
    site = request.headers.get("sec-fetch-site", "none")
    return site not in ("same-origin", "none") or request.headers.get("origin", own) != own


def is_followed_link(request: Request) -> bool:
    return request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
