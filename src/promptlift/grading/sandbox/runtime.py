"""Calling the guest under a time and a memory limit, with nothing of the host granted."""

import math
import os
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from wasmtime import Config, Engine, Store, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

from promptlift.errors import PromptliftError
from promptlift.grading.sandbox.build import compiled_guest
from promptlift.grading.sandbox.errors import Stopped

MEMORY_BYTES = 256 << 20
STACK_BYTES = 2_000_000  # Above 2 MiB, deep recursion crashes the host.
TICK_SECONDS = 0.05
CLOCK_MARGIN = 1.25
"""A guest's first try gets so many times its limit by the clock, which covers a light load."""
_INTERRUPT = "wasm trap: interrupt"
_REFUSAL = "tried to wait or to use the network"


def _refuse(*arguments: object) -> NoReturn:
    raise WasmtimeError(_REFUSAL)


_REPLACED: dict[str, dict[str, Callable[..., object]]] = {
    "wasi:clocks/monotonic-clock": {
        "now": lambda store: time.monotonic_ns(),
        "resolution": lambda store: 1,
        "subscribe-duration": _refuse,
        "subscribe-instant": _refuse,
    },
    "wasi:sockets/tcp-create-socket": {"create-tcp-socket": _refuse},
    "wasi:sockets/udp-create-socket": {"create-udp-socket": _refuse},
}


class Runtime:
    """Shared by all threads. Each call gets an interpreter of its own."""

    def __init__(self) -> None:
        config = Config()
        config.epoch_interruption = True
        config.max_wasm_stack = STACK_BYTES
        self.engine = Engine(config)
        self.component = self._load()
        self.linker = self._link()
        # Guests that crowd each other off the cores would have to start again.
        self.cores = threading.Semaphore(os.cpu_count() or 1)
        threading.Thread(target=self._tick, name="sandbox-clock", daemon=True).start()

    def call(self, function: str, arguments: list[str], timeout: float) -> str:
        """`timeout` is in seconds of processor time, so that a busy machine fails no right code.

        Wasmtime interrupts by the clock. A guest that had less of the processor than it is due by
        then starts again with twice as long, which is safe as it can change nothing outside it.
        """
        allowed = timeout * CLOCK_MARGIN
        with self.cores:
            while True:
                started = time.thread_time()
                try:
                    return self._call_within(allowed, function, arguments)
                except WasmtimeError as trap:
                    if _INTERRUPT not in str(trap) or time.thread_time() - started >= timeout:
                        raise Stopped(_cause(str(trap), timeout)) from None
                allowed *= 2

    def _call_within(self, seconds: float, function: str, arguments: list[str]) -> str:
        with Store(self.engine) as store:
            store.set_wasi(WasiConfig())
            store.set_limits(memory_size=MEMORY_BYTES)
            store.set_epoch_deadline(math.ceil(seconds / TICK_SECONDS) + 1)
            export = self.linker.instantiate(store, self.component).get_func(store, function)
            assert export
            return export(store, *arguments)

    def _load(self) -> Component:
        path = compiled_guest(self.engine)
        try:
            return Component.deserialize_file(self.engine, str(path))
        except WasmtimeError as error:
            raise PromptliftError(
                f"The code sandbox at {path} is damaged or was built for another machine. "
                "Delete that file, and it will be built again."
            ) from error

    def _link(self) -> Linker:
        """WASI, except that making a socket or waiting on a timer ends the guest.

        A wait happens in the host, where the time limit could not interrupt it.
        """
        linker = Linker(self.engine)
        linker.add_wasip2()
        linker.allow_shadowing = True
        with linker.root() as root:
            for name in self.component.type.imports(self.engine):
                if functions := _REPLACED.get(name.partition("@")[0]):
                    with root.add_instance(name) as interface:
                        for key, function in functions.items():
                            interface.add_func(key, function)
        return linker

    def _tick(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self.engine.increment_epoch()


def _cause(trap: str, timeout: float) -> str:
    if _INTERRUPT in trap:
        return f"timed out after {timeout:g} s"
    if "call stack exhausted" in trap:
        return "recursed too deeply"
    return _REFUSAL if _REFUSAL in trap else "exited or crashed the interpreter"
