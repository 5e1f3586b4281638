"""Keeps what DSPy's optimizers print out of the output, and lets all else through."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

QUIET = "promptlift_quiet"
"""The DSPy setting that marks the threads of a compilation."""


class FilteredStream:
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        import dspy

        return len(text) if dspy.settings.get(QUIET) else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def quiet() -> Iterator[None]:
    """They print and draw bars with no switch, so the streams are wrapped while they run."""
    wrapped = {name: FilteredStream(getattr(sys, name)) for name in ("stdout", "stderr")}
    vars(sys).update(wrapped)
    try:
        yield
    except KeyboardInterrupt:
        wrapped.clear()  # Ctrl-C does not wait for the searches, whose last calls are in flight.
        raise
    finally:
        for name, wrapper in wrapped.items():
            if getattr(sys, name) is wrapper:
                setattr(sys, name, wrapper.stream)
