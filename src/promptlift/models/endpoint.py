"""JSON over HTTP to one server, with its credentials kept out of everything that is shown."""

import json
import os
import re
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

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
    import urllib3

CONNECT_SECONDS = 10
MAX_RESPONSE_BYTES = 64 * 2**20
MAX_CONNECTIONS = 1024


class Endpoint:
    """A pool of connections to the server under one base address. It never follows a redirect."""

    def __init__(self, url: str, key: str | None = None) -> None:
        import urllib3

        self.url = without_credentials(url)
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            urllib3.util.parse_url(url)
        except ValueError:
            raise ModelError(
                f"{self.url!r} is not a server's address. Give one like http://localhost:8000/v1."
            ) from None
        self.loopback = _is_loopback(parts.hostname)
        self.query = f"?{parts.query}" if parts.query else ""
        self._headers = {"Content-Type": "application/json", "User-Agent": "promptlift"}
        if parts.username:
            self._headers["Authorization"] = _basic_authorization(url)
        elif key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._secrets = [
            self._headers.get("Authorization", "").partition(" ")[2],
            unquote(parts.password or ""),
            *(value for _, value in parse_qsl(parts.query) if len(value) > 12),
        ]
        proxy = None if self.loopback else _proxy_manager(self.url)
        self._manager = proxy or urllib3.PoolManager(maxsize=MAX_CONNECTIONS)
        # Going to the pool itself saves parsing the address on every call.
        self._pool: Any = proxy or self._manager.connection_from_url(self.url)
        self._prefix = self.url if proxy else urlsplit(self.url).path

    def call(self, path: str, body: dict[str, Any] | None, timeout: float) -> dict[str, Any]:
        """POST a body, or GET without one, and return the JSON object that comes back."""
        response, content = self._exchange(path, body, timeout)
        text = content.decode(errors="replace")
        document = parse_json(text)
        if response.status < 300 and isinstance(document, dict) and not document.get("error"):
            return document
        raise StatusError.read(response.status, text, response.headers, self._secrets)

    def close(self) -> None:
        self._manager.clear()
        if self._pool is not self._manager:
            self._pool.close()

    def _exchange(
        self, path: str, body: dict[str, Any] | None, timeout: float
    ) -> tuple["urllib3.BaseHTTPResponse", bytes]:
        from urllib3 import Timeout, exceptions

        try:
            response = self._pool.urlopen(
                "GET" if body is None else "POST",
                self._prefix + path + self.query,
                body=None if body is None else json.dumps(body).encode(),
                headers=self._headers,
                timeout=Timeout(connect=min(CONNECT_SECONDS, timeout), read=timeout),
                retries=False,
                redirect=False,
                preload_content=False,
            )
            content = response.read(MAX_RESPONSE_BYTES)
        except (
            exceptions.ConnectTimeoutError,
            exceptions.ProxyError,
            exceptions.SSLError,
        ) as error:
            cause = scrub(str(error.__cause__ or error), self._secrets)
            raise UnreachableError(f"Cannot reach {self.url} ({cause}).") from None
        except exceptions.ReadTimeoutError:
            raise TimedOutError(f"{self.url} gave no reply in {timeout:g} seconds.") from None
        except exceptions.HTTPError:
            raise AttemptError(f"{self.url} dropped the connection.") from None
        if len(content) == MAX_RESPONSE_BYTES:
            response.close()
            raise ModelError(f"{self.url} sent a reply of over 64 MB. Check the address.")
        response.release_conn()
        return response, content


def read_key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{variable} holds a character that no key has. Copy the key again.")
    return key or None


def without_credentials(url: str) -> str:
    """The address with no user, password or query, any of which may hold a key."""
    return re.sub(r"^(\w+://)?[^/]*@", r"\1", re.split(r"[?#]", url.strip())[0]).rstrip("/")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _basic_authorization(url: str) -> str:
    from urllib3 import make_headers

    parts = urlsplit(url)
    login = unquote(f"{parts.username}:{parts.password or ''}")
    return make_headers(basic_auth=login, basic_auth_encoding="utf-8")["authorization"]


def _proxy_manager(url: str) -> "urllib3.ProxyManager | None":
    from urllib.request import getproxies, proxy_bypass

    from urllib3 import ProxyManager

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.startswith("http"):
        raise ModelError(f"Only HTTP proxies work. Set HTTPS_PROXY to one, or NO_PROXY for {url}.")
    login = {"Proxy-Authorization": _basic_authorization(proxy)} if "@" in proxy else {}
    return ProxyManager(without_credentials(proxy), proxy_headers=login, maxsize=MAX_CONNECTIONS)
