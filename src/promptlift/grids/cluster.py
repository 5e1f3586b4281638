"""Spreads a grid's cells over a Dask cluster. The cache, the cap and the store stay here."""

import os
import pickle
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker, Queue

from promptlift.errors import PromptliftError
from promptlift.grids.cell import Cell, Engines, Finished
from promptlift.grids.job_files import with_files
from promptlift.grids.shared_cap import SharedCap
from promptlift.grids.worker import Payload, run_cell
from promptlift.models import NoReplyError
from promptlift.models.cache import Cache
from promptlift.programs.tools import BUILT_IN, find_tools
from promptlift.records.privacy import shown_run
from promptlift.records.run import Run
from promptlift.records.store import Rows, Store
from promptlift.running import recording
from promptlift.running.forecast import Usage
from promptlift.usercode import imported_beside, own_module

CONNECT_SECONDS, WORKER_SECONDS = 10, 60
STOP = pickle.dumps(NoReplyError("The cell was stopped."))


def run_on_cluster(address: str, cells: list[Cell], shared_cap: SharedCap) -> Iterator[Finished]:
    with (
        connect(address) as client,
        closing(Coordinator(client, cells, shared_cap)) as coordinator,
        suppress(KeyboardInterrupt),
    ):
        yield from coordinator.serve()


def connect(address: str) -> Client:
    with ExitStack() as stack:
        try:
            client = stack.enter_context(
                Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise PromptliftError(
                f"There is no Dask cluster with a worker at {address}. Start `dask scheduler` "
                "and `dask worker ADDRESS`, and give the scheduler's address."
            ) from error
        stack.pop_all()
    return client


class Coordinator:
    """Answers the workers' messages, one at a time. Dask starts a dead worker's cell again."""

    def __init__(self, client: Client, cells: list[Cell], shared_cap: SharedCap) -> None:
        self.client, self.cells, self.shared_cap = client, cells, shared_cap
        self.inbox = Queue(f"promptlift-{secrets.token_hex(8)}", client)
        self.cache = Cache("", on_disk=True)
        self.attempts: dict[int, Queue] = {}
        """Where the latest attempt at each cell gets its answers."""
        self.futures: dict[int, Future] = {}

    def serve(self) -> Iterator[Finished]:
        for number in range(len(self.cells)):
            future = self.client.submit(run_cell, self.inbox.name, number, priority=-number)
            future.add_done_callback(self._report_failure)
            self.futures[number] = future
        while self.futures:
            topic, number, attempt, details = pickle.loads(self.inbox.get())
            if topic == "failed":
                raise details
            if topic == "begin" and number in self.futures:
                self.attempts[number] = Queue(attempt, self.client)
            is_latest = number in self.attempts and self.attempts[number].name == attempt
            if topic == "keep":
                self.cache.put(*details, lasting=True)  # Even a stopped attempt has paid for it.
            if topic == "spend":
                self.shared_cap.spend(number, *details)
            elif not is_latest:
                Queue(attempt, self.client).put(STOP)
            elif topic == "finish":
                yield self._store_run(number, *details)
            else:
                self.attempts[number].put(self._answer(topic, number, *details[:1]))

    def close(self) -> None:
        """Dask cannot stop a running task, so each is told at its next call."""
        self.cache.close()
        with suppress(OSError):
            self.client.cancel(list(self.futures.values()))
            for answers in self.attempts.values():
                answers.put(STOP)

    def _answer(self, topic: str, number: int, detail: Any = None) -> bytes:
        if topic == "begin":
            return self._payload(number)
        if topic == "reserve":
            self.shared_cap.spend(number, Usage(1, 0, detail))
            return pickle.dumps(None)
        return pickle.dumps(self.cache.get(detail))

    def _payload(self, number: int) -> bytes:
        cell, files = self.cells[number], {}

        def read(name: str) -> str:
            files[name] = Path(name).read_bytes()
            return name

        with_files(cell.job, read, os.path.isfile)
        tools = [
            each.function for each in find_tools([], {}).values() if each not in BUILT_IN.values()
        ]
        functions = tools + [each.run.function for each in cell.dataset.own_graders.values()]
        for path in [Path(name) for name in files if name.endswith(".py")]:
            files |= {str(each): each.read_bytes() for each in imported_beside(path)}
        with ExitStack() as stack:
            # A user's own modules are not on the workers, so their code travels too.
            for module in set(filter(None, map(own_module, functions))):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            caps = self.shared_cap.allow(number, 1 / len(self.futures))
            return cloudpickle.dumps(Payload(cell, caps, files, tools))

    def _store_run(self, number: int, run: Run, rows: Rows) -> Finished:
        """Make a worker's run the one that this machine would have stored."""
        cell, spent = self.cells[number], self.shared_cap.close(number)
        del self.futures[number], self.attempts[number]
        run.calls, run.tokens = int(spent.calls), int(spent.tokens)
        run.cost = None if run.cost is None else spent.cost
        with Engines() as engines, cell.open(engines) as experiment, Store() as store:
            here = experiment.blank_run()
            run.job, run.cell, run.ran_by = here.job, here.cell, here.ran_by
            store.restore_rows(rows)
            if run.status == "complete":
                recording.finish(run, experiment.dataset, experiment.rows, store)
            store.save(run)
        return cell, shown_run(run)

    def _report_failure(self, future: Future) -> None:
        if future.status != "error":
            return
        error = future.exception()
        if isinstance(error, KilledWorker | ImportError | NoReplyError):
            error = PromptliftError(
                f"A cell cannot run on the cluster: {error} Give each worker this version of "
                "promptlift and enough memory. The same command resumes the grid."
            )
        self.inbox.put(cloudpickle.dumps(("failed", None, None, error)))
