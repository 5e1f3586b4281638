"""The calls that a run's servers have not yet answered."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from threading import Lock, Thread
from typing import Any

from promptlift.models import Model, Reply, Request
from promptlift.models.failures import TimedOutError


class InFlight:
    """A thread that waits on a socket cannot be interrupted, so each call is sent on its own."""

    def __init__(self) -> None:
        self._sent_at: dict[Future[Reply], float] = {}
        self._given_up: Future[Any] = Future()
        self._giving_up = Lock()

    def open_model(self, *arguments: Any, **options: Any) -> Model:
        model = Model(*arguments, **options)
        if model.kind != "embedded":  # It ends its own calls when it is cancelled.
            model.provider.send = partial(self._send, model.provider.send)  # type: ignore[method-assign]
        return model

    @property
    def count(self) -> int:
        return len(self._sent_at)

    @property
    def longest_wait(self) -> float:
        """In seconds."""
        now = time.monotonic()
        return now - min(self._sent_at.copy().values(), default=now)

    def give_up(self) -> None:
        """Stop waiting. Like calls that time out, they count as possibly billed."""
        if self._giving_up.acquire(blocking=False):
            self._given_up.set_result(None)

    def _send(self, send: Callable[[Request], Reply], request: Request) -> Reply:
        reply: Future[Reply] = Future()

        def fetch() -> None:
            try:
                reply.set_result(send(request))
            except BaseException as error:
                reply.set_exception(error)

        self._sent_at[reply] = time.monotonic()
        Thread(target=fetch, daemon=True).start()
        wait([reply, self._given_up], return_when=FIRST_COMPLETED)
        del self._sent_at[reply]
        if not reply.done():
            raise TimedOutError("The server had not answered when the run was stopped.")
        return reply.result()
