"""Notices when the model behind a name is swapped, so that no run mixes two models' replies."""

import re
from threading import Lock

from promptlift.models.cache import Cache
from promptlift.models.call import NoReplyError, Reply, Request

ROUTER = re.compile(r"(^|[/-])(auto|router)\b", re.IGNORECASE)
"""The name of a service that picks a model for each prompt, and is measured as a whole."""
RECORD = Request([], sample=-1)
"""No real request has this key, so the cache keeps the latest model's name under it."""


class SwapGuard:
    """Goes by the model that each reply names. Safe to use from many threads."""

    def __init__(self, name: str, cache: Cache) -> None:
        self._name, self._cache = name, cache
        self._is_router = bool(ROUTER.search(name))
        self._record = cache.get(cache.key(RECORD)) or Reply("")
        """Its `model` is the one that answers now, and its `detail` the one before, if any."""
        self._in_use = self._has_stopped = False
        self._lock = Lock()

    def admits(self, cached: Reply, *, using: bool) -> bool:
        """Whether a stored reply comes from the model that answers now, as far as is known."""
        with self._lock:
            record = self._record
            admitted = cached.model == record.model if cached.model else not record.detail
            admitted = admitted or not record.model or self._is_router
            self._in_use |= admitted and using
            return admitted

    def named(self, fresh: Reply) -> Reply:
        """A reply that names no model is taken to come from the latest."""
        return fresh if fresh.model else fresh._replace(model=self._record.model)

    def check(self, fresh: Reply) -> None:
        """Raise a NoReplyError if this run has used replies of another model."""
        with self._lock:
            earlier, was_in_use, self._in_use = self._record.model, self._in_use, True
            is_other = fresh.model not in ("", earlier)
            if is_other and not (self._is_router or self._has_stopped):
                self._record = Reply("", detail=earlier, model=fresh.model)
                self._cache.put(self._cache.key(RECORD), self._record, lasting=True)
                self._has_stopped = bool(earlier) and was_in_use
            if self._has_stopped:
                raise NoReplyError(
                    f"The model behind {self._name} has changed from {self._record.detail} to "
                    f"{self._record.model}, and replies of two models cannot be compared. Run the "
                    "same command again to measure all on the new one. If it changes again, the "
                    "server mixes models: name one of them."
                )
