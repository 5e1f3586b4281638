"""JSON over HTTP to one server, with its credentials kept out of everything that is shown."""

import json
import os
import re
import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from ipaddress import ip_address
from string import punctuation
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from promptlift.models.call import ModelError
from promptlift.models.failures import (
    AttemptError,
    StatusError,
    TimedOutError,
    UnreachableError,
    parse_json,
    scrub,
)

if TYPE_CHECKING:
    from promptlift.models.connection import Connection, Response

FILES_PER_CONNECTION = 8
"""libcurl holds up to 3, and a second model and the host program need their share."""


class Endpoint:
    """The connections to the server under one base address. Safe to call from many threads."""

    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        key_header: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """The key goes as a bearer token, unless the server wants it in a header of its own."""
        self.url = without_credentials(url)
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise ModelError(
                f"{self.url!r} is not a server's address. Give one like http://localhost:8000/v1."
            ) from None
        self.loopback = _is_loopback(parts.hostname)
        self.query = f"?{parts.query}" if parts.query else ""
        self._is_secure = parts.scheme == "https"
        self._proxy = "" if self.loopback else _proxy_for(self.url)
        self._headers = {"Content-Type": "application/json", "User-Agent": "promptlift"}
        self._headers |= headers or {}
        if key and key_header:
            self._headers[key_header] = key
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            self._headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        elif key and not key_header:
            self._headers["Authorization"] = f"Bearer {key}"
        self._secrets = [
            self._headers.get("Authorization", "").partition(" ")[2],
            key or "",
            unquote(parts.password or parts.username or ""),
            self._proxy.rpartition("@")[0],
            *_query_values(parts.query),
        ]
        self._idle: list[Connection] = []

    def call(self, path: str, body: dict[str, Any] | None, timeout: float) -> dict[str, Any]:
        """POST a body, or GET without one, and return the JSON object that comes back."""
        response = self.exchange(path, None if body is None else json.dumps(body).encode(), timeout)
        text = response.content.decode(errors="replace")
        document = parse_json(text)
        if response.status < 300 and isinstance(document, dict) and not document.get("error"):
            return document
        raise StatusError.read(response.status, text, response.headers, self._secrets)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def exchange(self, path: str, body: bytes | None, timeout: float) -> "Response":
        import pycurl

        url = quote(self.url + path + self.query, safe=punctuation)
        connection = self._connection()
        try:
            return connection.exchange(url, body, timeout)
        except pycurl.error as error:
            code, cause = error.args
            if not connection.was_sent:
                cause = scrub(cause, self._secrets)
                raise UnreachableError(f"Cannot reach {self.url} ({cause}).") from None
            if code == pycurl.E_OPERATION_TIMEDOUT:
                raise TimedOutError(f"{self.url} gave no reply in {timeout:g} seconds.") from None
            if code == pycurl.E_FILESIZE_EXCEEDED:
                raise ModelError(f"{self.url} sent over 64 MB. Check the address.") from None
            raise AttemptError(f"{self.url} dropped the connection.") from None
        finally:
            self._idle.append(connection)

    def _connection(self) -> "Connection":
        try:
            return self._idle.pop()
        except IndexError:
            from promptlift.models.connection import Connection

            return Connection(self._headers, self._proxy, is_secure=self._is_secure)


def read_key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{variable} holds a character that no key has. Copy the key again.")
    return key or None


def without_credentials(url: str) -> str:
    """The address with no user, password or query, any of which may hold a key."""
    return re.sub(r"^(\w+://)?[^/]*@", r"\1", re.split(r"[?#]", url.strip())[0]).rstrip("/")


def most_connections() -> int:
    """How many connections a model may open, and leave files for the rest of the process."""
    if sys.platform == "win32":
        return sys.maxsize
    from resource import RLIM_INFINITY, RLIMIT_NOFILE, getrlimit

    files = getrlimit(RLIMIT_NOFILE)[0]
    return sys.maxsize if files == RLIM_INFINITY else max(1, files // FILES_PER_CONNECTION)


def _query_values(query: str) -> Iterator[str]:
    """Any of them may be a key, which a server may echo as it was written or as it was read."""
    for pair in query.split("&"):
        written = pair.partition("=")[2] or pair
        yield from (written, unquote(written), unquote_plus(written))


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _proxy_for(url: str) -> str:
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy if proxy and not proxy_bypass(parts.netloc) else ""
