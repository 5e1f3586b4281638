"""One kept-alive HTTP connection, on libcurl: a call costs a tenth of what urllib3's does."""

import os
from collections.abc import Mapping
from io import BytesIO
from threading import current_thread, main_thread
from typing import NamedTuple

import pycurl

CONNECT_SECONDS = 10
MAX_RESPONSE_BYTES = 64 * 2**20
BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class Response(NamedTuple):
    status: int
    head: list[bytes]
    content: bytes

    @property
    def headers(self) -> dict[str, str]:
        lines = (line.decode("latin-1").partition(":") for line in self.head)
        return {name.lower(): value.strip() for name, _, value in lines}


class Connection:
    """For one thread at a time. It never follows a redirect, nor sends a request twice."""

    def __init__(self, headers: Mapping[str, str], proxy: str, *, is_secure: bool) -> None:
        self.was_sent = False
        """Whether the latest request left, and so may be billed."""
        self._curl = curl = pycurl.Curl()
        lines = [f"{name}: {value}" for name, value in headers.items()]
        curl.setopt(pycurl.HTTPHEADER, [*lines, "Expect:"])
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.PROXY, proxy.encode())
        curl.setopt(pycurl.NOPROXY, "")
        curl.setopt(pycurl.CONNECTTIMEOUT, CONNECT_SECONDS)
        curl.setopt(pycurl.MAXFILESIZE_LARGE, MAX_RESPONSE_BYTES)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.PREREQFUNCTION, self._allow_once)
        curl.setopt(pycurl.XFERINFOFUNCTION, lambda *_: None)
        if is_secure:
            self._trust_what_python_trusts()

    def exchange(self, url: str, body: bytes | None, timeout: float) -> Response:
        """POST a body, or GET without one. Raises `pycurl.error`."""
        curl, content = self._curl, BytesIO()
        head: list[bytes] = []
        self.was_sent = False
        curl.setopt(pycurl.URL, url)
        curl.setopt(*((pycurl.HTTPGET, True) if body is None else (pycurl.POSTFIELDS, body)))
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(1000 * timeout)))
        curl.setopt(pycurl.HEADERFUNCTION, head.append)
        curl.setopt(pycurl.WRITEDATA, content)
        # Python hears Ctrl-C only in a callback, and only on its main thread.
        curl.setopt(pycurl.NOPROGRESS, current_thread() is not main_thread())
        curl.perform()
        return Response(curl.getinfo(pycurl.RESPONSE_CODE), head, content.getvalue())

    def close(self) -> None:
        self._curl.close()

    def _allow_once(self, *_: object) -> int:
        # When a connection drops, libcurl would send the request again, past the run's caps.
        was_sent, self.was_sent = self.was_sent, True
        return pycurl.PREREQFUNC_ABORT if was_sent else pycurl.PREREQFUNC_OK

    def _trust_what_python_trusts(self) -> None:
        from ssl import get_default_verify_paths

        import certifi

        paths = get_default_verify_paths()
        self._curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NATIVE_CA)
        named = (os.environ.get(variable) for variable in BUNDLE_VARIABLES)
        bundle = next(filter(None, [*named, paths.cafile]), None) or certifi.where()
        self._curl.setopt(pycurl.CAINFO, os.fsencode(bundle))
        if paths.capath:
            self._curl.setopt(pycurl.CAPATH, os.fsencode(paths.capath))
