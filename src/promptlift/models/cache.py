"""Replies that were already paid for."""

import json
from hashlib import blake2b
from threading import Lock
from typing import Any

from promptlift.database import connect
from promptlift.models.call import Reply, Request
from promptlift.models.failures import BAD_PROMPT, is_transient, parse_json
from promptlift.paths import home

MIGRATIONS = ["CREATE TABLE replies (key BLOB PRIMARY KEY, reply TEXT NOT NULL) WITHOUT ROWID"]
KEEP = """INSERT INTO replies VALUES (?, ?) ON CONFLICT DO UPDATE SET reply = excluded.reply
    WHERE NOT json_valid(reply)
    OR json_extract(reply, '$.model') IS NOT json_extract(excluded.reply, '$.model')"""
"""A stored reply is replaced only if it is damaged, or names another model or none."""
TUPLES = ("quirks", "tool_calls")


class Cache:
    """One model's replies: in the project's cache file, or just for as long as this object."""

    def __init__(self, identity: str, *, on_disk: bool) -> None:
        self._identity = identity
        self._memory: dict[bytes, Reply] = {}
        self._database = connect(home() / "cache.db", MIGRATIONS) if on_disk else None
        self._lock = Lock()

    def key(self, request: Request) -> bytes:
        # Keys stay unsorted: a schema's order is the order in which a model must answer.
        temperature = None if request.temperature is None else float(request.temperature)
        settings: list[Any] = [request.schema, temperature, request.max_tokens, request.sample]
        if request.tools or request.params:
            settings += [request.tools or None, sorted((request.params or {}).items())]
        text = json.dumps([self._identity, request.messages, settings])
        return blake2b(text.encode(), digest_size=16).digest()

    def get(self, key: bytes) -> Reply | None:
        with self._lock:
            if key in self._memory or self._database is None:
                return self._memory.get(key)
            found = self._database.execute("SELECT reply FROM replies WHERE key = ?", (key,))
            row = found.fetchone()
        return row and _read(row[0])

    def put(self, key: bytes, reply: Reply, *, lasting: bool) -> Reply:
        """Keep a reply, and return the one to use."""
        row = (key, json.dumps(_fields(reply)))
        with self._lock:
            if self._database is None or not lasting:
                self._memory[key] = reply
            else:
                self._database.execute(KEEP, row)
        return reply

    def close(self) -> None:
        with self._lock:
            if self._database is not None:
                self._database.close()
                self._database = None


def _fields(reply: Reply) -> dict[str, Any]:
    """Most are at their defaults, and are left out."""
    fields = {name: value for name, value in zip(reply._fields, reply, strict=True) if value}
    return fields | {"text": reply.text, "model": reply.model}


def _read(stored: str) -> Reply | None:
    if not isinstance(fields := parse_json(stored), dict):
        return None
    fields |= {name: tuple(fields[name]) for name in TUPLES if name in fields}
    reply = Reply(**fields)
    # The first release named no model, and stored any 400 as a rejection.
    is_doubtful = reply.finish == "rejected" and "model" not in fields
    return None if is_doubtful and not _blames_prompt(reply) else reply


def _blames_prompt(reply: Reply) -> bool:
    was_cut_by_ollama = reply.input_tokens > 0
    return was_cut_by_ollama or bool(
        BAD_PROMPT.search(reply.detail) and not is_transient(reply.detail)
    )
