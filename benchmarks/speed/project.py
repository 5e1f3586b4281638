"""A user's folder, and the three ways to work in it: the command line, Python and the page."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.speed.bench import PROMPTLIFT, Bench, Timing

POLL_SECONDS = 0.25


class Project:
    """No timing is spared a call by an earlier one."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.home = bench, bench.fresh_home()

    def command(self, *words: object) -> Timing:
        self.forget_replies()
        return self.bench.time([PROMPTLIFT, *words], self.home)

    def python(self, code: str) -> Timing:
        self.forget_replies()
        return self.bench.time([sys.executable, "-c", f"import promptlift\n{code}"], self.home)

    def forget_replies(self) -> None:
        for path in self.home.glob("cache.db*"):
            path.unlink()

    @contextmanager
    def page(self) -> Iterator["Page"]:
        with subprocess.Popen(
            [PROMPTLIFT, "serve", "--port", "0"],
            cwd=self.home,
            env=self.bench.environment(self.home),
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            try:
                with httpx.Client(base_url=url, follow_redirects=True, timeout=600) as client:
                    client.get("/help")
                    yield Page(client, server.pid)
            finally:
                server.terminate()


class Page:
    """What a browser asks of a running `promptlift serve`."""

    def __init__(self, client: httpx.Client, pid: int) -> None:
        self.client, self.pid = client, pid

    def cpu(self, visit: Callable[[], object]) -> float:
        """The seconds that the server spends on a visit."""
        began = self._ticks()
        visit()
        return (self._ticks() - began) / os.sysconf("SC_CLK_TCK")

    def get(self, path: str) -> httpx.Response:
        return self.client.get(path).raise_for_status()

    def upload(self, file: Path) -> str:
        sent = self.client.post("/uploads", files={"file": (file.name, file.read_bytes())})
        return sent.raise_for_status().url.path.removeprefix("/new/")

    def run(self, form: Mapping[str, Any]) -> None:
        """Ask for the estimate, start the run, watch it, and open its result."""
        estimate = self.client.post("/estimate", data=form).raise_for_status().text
        agreed = re.findall(r'name="confirmed" value="([^"]*)"', estimate)
        started = self.client.post("/runs", data={**form, "confirmed": agreed})
        path = started.raise_for_status().url.path
        while self.get(f"{path}/progress").status_code != httpx.codes.NO_CONTENT:
            time.sleep(POLL_SECONDS)
        self.get(path)
        self.get(f"{path}/rows/0")  # Only a run that has scored has rows.

    def _ticks(self) -> int:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return int(user) + int(system)


def flags(options: Mapping[str, Any]) -> list[str]:
    """Python's keywords, as the command line takes them."""
    return [
        word
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
        for word in (f"--{name.replace('_', '-')}", str(value))
    ]


def call(function: str, options: Mapping[str, Any]) -> str:
    return f"promptlift.{function}(**{json.dumps(options)}, yes=True)"
