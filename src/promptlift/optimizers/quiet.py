"""Keeps what DSPy's optimizers print out of a command's output."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class Hushed:
    """A stream that drops what a compiling thread writes, and passes on all else."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        import dspy

        return len(text) if dspy.settings.get("begin_attempt") else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def quiet() -> Iterator[None]:
    """The streams are global, so one thread swaps them for all the searches that it starts."""
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    except KeyboardInterrupt:
        # Ctrl-C does not wait for the searches, which go on until their calls in flight end.
        sys.stdout = Hushed(sys.stdout)
        raise
