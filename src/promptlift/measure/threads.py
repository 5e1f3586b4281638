"""Works through items on threads, so that a model's batch is kept full."""

import threading
from collections.abc import Callable, Iterable
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")

QUICK_SECONDS = 0.0003
"""An item that takes no longer has waited for nothing, as when its reply was cached."""
FIRST_LOOK_SECONDS, LONGEST_LOOK_SECONDS = 0.002, 0.1
MOST_SLACK_SECONDS = 0.5
"""Quick items excuse a pause this long, such as a write to the store."""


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

    # Each thread inherits the caller's context, which holds DSPy's settings.
    first, *others = (
        threading.Thread(target=copy_context().run, args=(drain,), daemon=True)
        for _ in range(max(1, threads))
    )
    try:
        first.start()
        # While no item waits, more threads would only contend for the interpreter.
        if _falls_behind(first, lambda: taken):
            for worker in others:
                worker.start()
            for worker in (first, *others):
                while worker.is_alive():  # A wait with no end can miss Ctrl-C.
                    worker.join(LONGEST_LOOK_SECONDS)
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
