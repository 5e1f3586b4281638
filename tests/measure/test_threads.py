"""Items are shared out among threads as soon as one has to wait."""

import threading

import pytest

from promptlift.measure.threads import for_each


@pytest.mark.parametrize("quick", [0, 50_000])
def test_every_thread_joins_in_once_items_wait(quick):
    all_waiting, done = threading.Barrier(8), []

    def work(item):
        if item >= quick:
            all_waiting.wait(30)
        done.append(item)

    for_each(range(quick + 8), work, 8)
    assert sorted(done) == list(range(quick + 8))


def test_the_first_error_is_raised_and_not_those_that_stopping_causes():
    stopped = threading.Event()

    def work(item):
        if item == 3:
            raise KeyError(item)
        stopped.wait(30)
        raise ValueError(item)

    with pytest.raises(KeyError):
        for_each(range(100), work, 4, stopped.set)
