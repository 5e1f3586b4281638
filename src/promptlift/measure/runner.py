"""Runs programs over rows, with the model's batch kept full."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from promptlift.data import Dataset, Example
from promptlift.grading import Assessment
from promptlift.measure.outcome import Outcome, begin, conclude
from promptlift.programs import Complete, Program, solver

Item = TypeVar("Item")

GRADES_KEPT = 1024
QUICK_SECONDS = 0.0003
"""An item that takes no longer has waited for nothing, as when its reply was cached."""
FIRST_LOOK_SECONDS, LONGEST_LOOK_SECONDS = 0.002, 0.1
MOST_SLACK_SECONDS = 0.5
"""Quick items excuse a pause this long, such as a write to the store."""


@dataclass
class Runner:
    """One program, ready to be run on a dataset's rows."""

    program: Program
    complete: Complete
    dataset: Dataset

    def __post_init__(self) -> None:
        self.solve = solver(self.program)
        # It reads every row, which inside the first item would look like a wait for the model.
        self._case_of = self.dataset.case_of
        self._graded: dict[tuple[str, str], Assessment] = {}

    def __call__(self, example: Example, repeat: int = 0) -> Outcome:
        attempt = begin(self.program, self.complete, self.dataset, example, repeat)
        output = self.solve(attempt)
        return conclude(attempt, output, self._assess(example, output, attempt.trace))

    def _assess(self, example: Example, output: str, trace: dict[str, Any]) -> Assessment:
        """Repeats often agree, and labels have few replies, so a recent grade may serve again."""
        if trace or self._case_of is None:
            return self.dataset.assess(example, output, **trace)
        key = self._case_of(example), output
        if (graded := self._graded.get(key)) is None:
            if len(self._graded) >= GRADES_KEPT:
                self._graded.clear()
            graded = self._graded[key] = self.dataset.assess(example, output)
        return graded


def for_each(
    items: Iterable[Item],
    work: Callable[[Item], None],
    threads: int,
    on_error: Callable[[], None] = lambda: None,
) -> None:
    """Work through the items in order, on several threads. The first error stops them all.

    `on_error` may cut short the items that are under way.
    An executor would queue a future for every item first, which a large run cannot afford.
    """
    queue, turn = iter(items), threading.Lock()
    errors: list[BaseException] = []
    taken = 0

    def drain() -> None:
        nonlocal taken
        try:
            while not errors:
                with turn:
                    item, taken = next(queue), taken + 1
                work(item)
        except StopIteration:
            pass
        except BaseException as error:
            errors.append(error)
            on_error()

    first, *others = (threading.Thread(target=drain, daemon=True) for _ in range(max(1, threads)))
    try:
        first.start()
        # While no item waits, more threads would only contend for the interpreter.
        if _falls_behind(first, lambda: taken):
            for worker in others:
                worker.start()
            for worker in (first, *others):
                worker.join()
    except KeyboardInterrupt as interrupt:
        errors.insert(0, interrupt)
    if errors:
        raise errors[0]


def _falls_behind(worker: threading.Thread, taken: Callable[[], int]) -> bool:
    """Watch a lone worker until it ends, or until its items stop being quick."""
    seconds, slack = FIRST_LOOK_SECONDS, 0.0
    while worker.is_alive():
        before = taken()
        worker.join(seconds)
        slack = min(slack + (taken() - before) * QUICK_SECONDS - seconds, MOST_SLACK_SECONDS)
        if worker.is_alive() and slack < 0:
            return True
        seconds = min(2 * seconds, LONGEST_LOOK_SECONDS)
    return False
