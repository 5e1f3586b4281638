"""Runs programs over rows, with the model's batch kept full."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from promptlift.data import Dataset, Example
from promptlift.measure.outcome import Outcome, begin, conclude
from promptlift.programs import Complete, Program, solver

Item = TypeVar("Item")


@dataclass
class Runner:
    """One program, ready to be run on a dataset's rows."""

    program: Program
    complete: Complete
    dataset: Dataset

    def __post_init__(self) -> None:
        self.solve = solver(self.program)

    def __call__(self, example: Example, repeat: int = 0) -> Outcome:
        attempt = begin(self.program, self.complete, self.dataset, example, repeat)
        return conclude(attempt, self.solve(attempt), self.dataset, example)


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

    def drain() -> None:
        try:
            while not errors:
                with turn:
                    item = next(queue)
                work(item)
        except StopIteration:
            pass
        except BaseException as error:
            errors.append(error)
            on_error()

    workers = [threading.Thread(target=drain, daemon=True) for _ in range(threads)]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    except KeyboardInterrupt as interrupt:
        errors.insert(0, interrupt)
    if errors:
        raise errors[0]
