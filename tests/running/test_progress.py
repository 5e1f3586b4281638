"""The time left that a log shows."""

from types import SimpleNamespace

from promptlift.report import progress
from promptlift.running import watcher


def test_rows_from_the_cache_do_not_shorten_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    clock.monotonic = lambda: clock.now
    for module in (progress, watcher):
        monkeypatch.setattr(module, "time", clock)
    with progress.progress() as log:
        log.begin("Scoring", 300)
        for step in range(153):
            clock.now += 10 * (step >= 150)
            log.advance()
    assert capsys.readouterr().err == "Scoring: 153 of 300, about 0:24:30 left\n"
