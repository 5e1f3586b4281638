"""Jobs that run in the background, one at a time, and that can be stopped and resumed."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from filelock import FileLock, Timeout

from promptlift.errors import PromptliftError
from promptlift.models import Ledger
from promptlift.options import Job
from promptlift.paths import home, make_folder
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.running.experiment import Experiment, Watcher, new_run_id

CAPS = ("max_calls", "max_cost")
LOCK_SECONDS = 0.1
"""Long enough to outwait a page that is only looking whether the lock is free."""


class RecordedLedger(Ledger):
    """Notes each call in the run's record before it is sent, so a killed process forgets none."""

    store: Store | None = None
    run_id = ""
    earlier_seconds = 0.0

    def open(self, store: Store, run_id: str) -> None:
        self.store, self.run_id, self.opened = store, run_id, time.monotonic()

    def reserve(self, *arguments: Any, **options: Any) -> None:
        super().reserve(*arguments, **options)
        self.record()

    def record(self) -> None:
        with self._changed:
            if self.store:
                seconds = self.earlier_seconds + time.monotonic() - self.opened
                spent = {"calls": self.calls, "tokens": self.tokens, "cost": self.cost_at_most}
                self.store.amend(self.run_id, seconds=seconds, **spent)

    def close(self) -> None:
        with self._changed:
            self.record()
            self.store = None


class Progress(Watcher):
    """A job in the queue, and how far it has got."""

    future: Future[None]

    def __init__(self, experiment: Experiment, ledger: RecordedLedger) -> None:
        self.experiment, self.ledger = experiment, ledger
        self.is_stopping = False
        self.lock = threading.Lock()
        self.begin("Waiting for its turn", 0)

    def begin(self, phase: str, total: int) -> None:
        self.phase, self.total, self.done, self.began = phase, total, 0, time.monotonic()

    def advance(self) -> None:
        with self.lock:
            self.done += 1

    @property
    def state(self) -> str:
        return "stopping" if self.is_stopping else "running" if self.future.running() else "queued"

    @property
    def seconds_left(self) -> float | None:
        """Of the present phase."""
        done = self.done
        return (time.monotonic() - self.began) / done * (self.total - done) if done else None


class JobQueue:
    """Runs take turns, as the embedded model takes every core."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._active: dict[str, Progress] = {}
        self._admitting = threading.Lock()

    def start(self, job: Job, *, confirmed: bool = False) -> str:
        """Queue a job, and give its run's id. Its address, if it has one, is sent no key."""
        run_id = new_run_id()
        with self._admitting, self._holding(run_id) as held:
            self._admit(held, run_id, job.model_copy(update={"send_key": False}), confirmed)
        return run_id

    def resume(self, run_id: str, **caps: str | None) -> None:
        """Queue a stopped run again. It keeps its caps, but for those that are given anew."""
        with self._admitting, Store() as store:
            if (run_id := store.load(run_id).run_id) in self._active:
                return
            with self._holding(run_id) as held:
                run = store.load(run_id)  # Only now is it certain to hold all that was spent.
                if not is_unfinished_job(run):
                    raise PromptliftError(
                        "Only a stopped run that was started here can be resumed."
                    )
                changes = {name: caps[name] for name in CAPS if caps.get(name)}
                self._admit(held, run_id, Job.of(**run.job.model_dump() | changes), True, run)

    def progress(self, run_id: str) -> Progress | None:
        """None, unless the run is queued or under way."""
        return self._active.get(run_id)

    def stop(self, run_id: str) -> None:
        with self._admitting:
            if progress := self.progress(run_id):
                progress.is_stopping = True
                progress.experiment.cancel()
                progress.future.cancel()

    def close(self) -> None:
        """Stop every run, and wait for the replies in flight, which are paid for."""
        for run_id in reversed(list(self._active)):
            self.stop(run_id)
        self._worker.shutdown()

    @contextmanager
    def _holding(self, run_id: str) -> Iterator[ExitStack]:
        """A run's place in this queue and its lock, which are given up unless it is admitted."""
        with ExitStack() as held:
            held.callback(self._active.pop, run_id, None)
            try:
                held.enter_context(run_lock(run_id))
            except Timeout:
                raise PromptliftError("This run is under way on another server.") from None
            yield held

    def _admit(
        self, held: ExitStack, run_id: str, job: Job, confirmed: bool, earlier: Run | None = None
    ) -> None:
        ledger = RecordedLedger(job.max_calls, job.max_cost)
        if earlier:
            ledger.carry_over(earlier.calls, earlier.tokens, earlier.cost)
            ledger.earlier_seconds = earlier.seconds
        experiment = held.enter_context(Experiment(job, ledger=ledger, run_id=run_id))
        if experiment.plan.needs_confirmation and not confirmed:
            raise PromptliftError("This is a large run. Set a cap, or confirm the estimate.")
        experiment.is_confirmed = confirmed
        if experiment.missing_key:
            raise experiment.missing_key
        with Store() as store:
            store.save(experiment.blank_run())
        progress = Progress(experiment, ledger)
        progress.future = self._worker.submit(run_queued, progress)
        self._active[run_id] = progress
        resources = held.pop_all()
        progress.future.add_done_callback(lambda _: resources.close())


def run_lock(run_id: str) -> FileLock:
    """Held while a run is queued or under way. The system frees it if the server is killed."""
    return FileLock(make_folder(home() / "locks") / run_id, LOCK_SECONDS, thread_local=False)


def is_unfinished_job(run: Run) -> bool:
    """Only a queue's own runs: a command's may still be under way, and holds no lock."""
    return run.status == "incomplete" and not run.job.send_key


def can_resume(run: Run) -> bool:
    if not is_unfinished_job(run):
        return False
    with suppress(Timeout), run_lock(run.run_id):
        return True
    return False


def run_queued(progress: Progress) -> None:
    experiment = progress.experiment
    progress.begin("Starting", 0)
    with Store() as store:
        progress.ledger.open(store, experiment.run_id)
        try:
            if experiment.run(progress).status == "incomplete" and progress.is_stopping:
                raise PromptliftError("You stopped it.")
        except Exception as error:
            if not isinstance(error, PromptliftError):
                logging.getLogger(__name__).exception("Run %s failed", experiment.run_id)
            store.amend(experiment.run_id, conclusion=f"Incomplete, so no verdict. {error}")
        finally:
            progress.ledger.close()
