"""Shows a run's progress and the time left, on standard error."""

import time
from datetime import timedelta
from typing import Self

from promptlift.report.console import Screen
from promptlift.running.watcher import Pace, Watcher

SECONDS_BETWEEN_LINES = 30


class ProgressBar(Watcher):
    """A live bar, for a terminal."""

    def __init__(self, screen: Screen) -> None:
        from rich import progress

        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=screen.console,
            transient=True,
            redirect_stdout=False,
        )
        self.task = self.bar.add_task("Starting", total=None)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.stop()

    def begin(self, phase: str, total: int) -> None:
        self.bar.reset(self.task, description=phase, total=total)

    def advance(self) -> None:
        self.bar.advance(self.task)

    def note(self, line: str) -> None:
        self.bar.console.out(line, highlight=False)


class ProgressLines(Pace):
    """A line now and then, for a log."""

    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.screen, self.shown = screen, time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None: ...

    def advance(self) -> None:
        super().advance()
        now, seconds = time.monotonic(), self.seconds_left
        if seconds is not None and now - self.shown >= SECONDS_BETWEEN_LINES:
            self.shown, left = now, timedelta(seconds=round(seconds))
            self.screen.line(f"{self.phase}: {self.done:,} of {self.total:,}, about {left} left")

    def note(self, line: str) -> None:
        self.screen.line(line)


def progress() -> ProgressBar | ProgressLines:
    screen = Screen(stderr=True)
    return ProgressBar(screen) if screen.is_terminal else ProgressLines(screen)
