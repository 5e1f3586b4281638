"""Running model-written Python in CPython on WebAssembly, never in the host interpreter."""

import json
import threading
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from promptlift.grading.sandbox.errors import Stopped
from promptlift.phrasing import clip
from promptlift.text import storable

if TYPE_CHECKING:
    from promptlift.grading.sandbox.runtime import Runtime

_STARTING = threading.Lock()


class Outcome(NamedTuple):
    output: str
    """What the code printed, up to 10,000 characters."""
    error: str | None


def run_tests(
    code: str,
    tests: Iterable[str],
    setup: str = "",
    timeout: float = 10,
    modules: Mapping[str, str] | None = None,
) -> list[str | None]:
    """For each test, None if it passes or else why not. Each runs afresh: code, setup, test.

    `modules` maps relative paths, such as `pkg/a.py`, to sources that the guest can import.
    """
    project = _packed(modules)
    return [_run_test([code, setup, test, project], timeout) for test in tests]


def run_code(code: str, timeout: float = 10, modules: Mapping[str, str] | None = None) -> Outcome:
    """Run a script as `__main__`, and give what it printed and why it failed, if it did."""
    try:
        output, error = json.loads(_call("run-code", [code, _packed(modules)], timeout))
    except Stopped as stop:
        return Outcome("", str(stop))
    except (ValueError, TypeError):
        return Outcome("", "interfered with the sandbox")
    return Outcome(storable(str(output)), clip(str(error), 400) if error else None)


def _run_test(arguments: list[str], timeout: float) -> str | None:
    try:
        verdict = _call("run-test", arguments, timeout)
    except Stopped as stop:
        return str(stop)
    return (clip(verdict[1:], 400) or "failed") if verdict else None


def _packed(modules: Mapping[str, str] | None) -> str:
    return json.dumps(dict(modules)) if modules else ""


def _call(function: str, arguments: list[str], timeout: float) -> str:
    with _STARTING:
        runtime = _runtime()
    return runtime.call(function, list(map(storable, arguments)), timeout)


@cache
def _runtime() -> "Runtime":
    from promptlift.grading.sandbox.runtime import Runtime

    return Runtime()
