"""The queue in which jobs take turns."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile

from filelock import FileLock, Timeout

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.options import Job
from promptlift.paths import home, make_folder
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.running.background.in_flight import InFlight
from promptlift.running.background.ledger import RecordedLedger
from promptlift.running.background.progress import Progress
from promptlift.running.experiment import Experiment, new_run_id

CAPS = ("max_calls", "max_cost")
PATIENCE_SECONDS = 30
"""How long a stopped run waits for the replies in flight, which are paid for."""
LOCK_SECONDS = 0.1
"""Long enough to outwait a page that is only looking whether the lock is free."""


class JobQueue:
    """Runs take turns, as the embedded model takes every core."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._active: dict[str, Progress] = {}
        self._admitting = threading.Lock()

    def start(self, job: Job, dataset: Dataset | None = None, *, confirmed: bool = False) -> str:
        """Queue a job, unless it is in the queue, and give its run's id. No address gets a key."""
        run_id, job = new_run_id(), job.model_copy(update={"send_key": False})
        with self._admitting:
            for each in self.active:
                if each.experiment.job == job and not each.is_stopping:
                    return each.experiment.run_id
            with self._holding(run_id) as held:
                self._admit(held, run_id, job, confirmed, dataset)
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
                self._admit(
                    held, run_id, Job.of(**run.job.model_dump() | changes), True, earlier=run
                )

    def progress(self, run_id: str) -> Progress | None:
        """None, unless the run is queued or under way."""
        return self._active.get(run_id)

    @property
    def active(self) -> list[Progress]:
        """In the order of their turns."""
        return list(self._active.copy().values())

    def ahead_of(self, progress: Progress) -> list[Progress]:
        return list(takewhile(lambda other: other is not progress, self.active))

    def stop(self, run_id: str, *, at_once: bool = False) -> None:
        with self._admitting:
            if progress := self.progress(run_id):
                progress.stop(0 if at_once else PATIENCE_SECONDS)

    def close(self, *, at_once: bool = False) -> None:
        """Stop every run, and wait until they have ended."""
        for progress in reversed(self.active):
            self.stop(progress.experiment.run_id, at_once=at_once)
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
        self,
        held: ExitStack,
        run_id: str,
        job: Job,
        confirmed: bool,
        dataset: Dataset | None = None,
        earlier: Run | None = None,
    ) -> None:
        ledger = RecordedLedger(job.max_calls, job.max_cost)
        if earlier:
            ledger.carry_over(earlier.calls, earlier.tokens, earlier.cost)
            ledger.earlier_seconds = earlier.seconds
        in_flight = InFlight()
        experiment = Experiment(
            job, dataset, ledger=ledger, run_id=run_id, open_model=in_flight.open_model
        )
        held.enter_context(experiment)
        if experiment.plan.needs_confirmation and not confirmed:
            raise PromptliftError("This is a large run. Set a cap, or confirm the estimate.")
        experiment.is_confirmed = confirmed
        if experiment.missing_key:
            raise experiment.missing_key
        with Store() as store:
            store.save(experiment.blank_run())
        progress = Progress(experiment, ledger, in_flight)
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


def is_live(run_id: str) -> bool:
    """Whether a queue has the run, on this server or on another."""
    with suppress(Timeout), run_lock(run_id):
        return False
    return True


def can_resume(run: Run) -> bool:
    return is_unfinished_job(run) and not is_live(run.run_id)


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
