"""A cell on a Dask worker. It keeps nothing: replies and spending go to the coordinator at once."""

import pickle
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from distributed import Queue, get_client

from promptlift.grids.cell import Cell, Engines
from promptlift.grids.job_files import with_files
from promptlift.grids.shared_cap import Caps
from promptlift.models import Ledger, NoReplyError, Reply
from promptlift.models.cache import Cache
from promptlift.programs import UserProgram
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.running.forecast import Usage
from promptlift.usercode import split_reference

PATIENCE_SECONDS = 300
ENGINES = Engines()
ONE_CELL = threading.Lock()
"""DSPy's optimizers and the embedded engine each take a whole process."""


@dataclass
class Payload:
    """All that a worker with no shared disk needs."""

    cell: Cell
    caps: Caps
    files: dict[str, bytes]
    tools: list[Callable[..., Any]]
    """Those that no file of the job holds."""

    def places(self, folder: Path) -> dict[str, Path]:
        """Files of one folder stay together, as a user's code may import its neighbours."""
        parents = dict.fromkeys(Path(name).parent for name in self.files)
        folders = {parent: folder.resolve() / str(number) for number, parent in enumerate(parents)}
        return {name: folders[Path(name).parent] / Path(name).name for name in self.files}

    def unpack(self, folder: Path) -> Cell:
        places = self.places(folder)
        for name, place in places.items():
            place.parent.mkdir(exist_ok=True)
            place.write_bytes(self.files[name])
        job = with_files(self.cell.job, lambda name: str(places[name]), places.__contains__)
        return replace(self.cell, job=job.model_copy(update={"tools": job.tools + self.tools}))

    def with_original_paths(self, run: Run, folder: Path) -> Run:
        """The run, with each of the user's programs naming its own file and not our copy."""
        originals = {str(place): name for name, place in self.places(folder).items()}
        for arm in run.results:
            if isinstance(arm.program, UserProgram):
                file, name = split_reference(arm.program.source)
                if file in originals:
                    arm.program = arm.program.changed(source=f"{originals[file]}:{name}")
        return run


class Channel:
    """One attempt's channel to the coordinator, through the scheduler's queues."""

    def __init__(self, inbox: str, cell: int) -> None:
        self.sender = (cell, f"{inbox}-{secrets.token_hex(8)}")
        self.inbox, self.answers = (Queue(name, get_client()) for name in (inbox, self.sender[1]))
        self.turn = threading.Lock()

    def tell(self, topic: str, *details: Any) -> None:
        self.inbox.put(pickle.dumps((topic, *self.sender, details)))

    def ask(self, topic: str, *details: Any) -> Any:
        with self.turn:
            self.tell(topic, *details)
            try:
                answer = pickle.loads(self.answers.get(timeout=PATIENCE_SECONDS))
            except TimeoutError:
                answer = NoReplyError("The command that started this cell is gone.")
            if isinstance(answer, NoReplyError):
                self.answers.put(pickle.dumps(answer))  # For the calls that wait behind this one.
                raise answer
        return answer


class RemoteCache(Cache):
    def __init__(self, channel: Channel, identity: str, *, on_disk: bool) -> None:
        super().__init__(identity, on_disk=False)
        self.channel, self.is_shared = channel, on_disk

    def get(self, key: bytes) -> Reply | None:
        return super().get(key) or (self.channel.ask("look_up", key) if self.is_shared else None)

    def put(self, key: bytes, reply: Reply, *, lasting: bool) -> Reply:
        if self.is_shared and lasting:
            # Where two cells sent one request, both go on with the first reply, as a rerun will.
            reply = self.channel.ask("keep", key, reply)
        return super().put(key, reply, lasting=lasting)


class RemoteLedger(Ledger):
    """A call is counted by the coordinator before it is sent, so a retry cannot spend it again."""

    def __init__(self, channel: Channel, caps: Caps) -> None:
        super().__init__(*caps)
        self.channel = channel

    def reserve(self, bound: float, check_stopped: Callable[[], None]) -> None:
        super().reserve(bound, check_stopped)
        self.channel.ask("reserve", bound)

    def settle(self, bound: float, reply: Reply, cost: float) -> None:
        self.channel.tell("spend", Usage(0, reply.input_tokens + reply.output_tokens, cost))
        super().settle(bound, reply, cost)

    def release(self, bound: float, *, sent: bool = True, maybe_billed: bool = False) -> None:
        if bound or not sent:
            self.channel.tell("spend", Usage(-(not sent), 0, -bound * (not maybe_billed)))
        super().release(bound, sent=sent, maybe_billed=maybe_billed)


def run_cell(inbox: str, number: int) -> None:
    with ONE_CELL, TemporaryDirectory() as scratch:
        channel, folder = Channel(inbox, number), Path(scratch)
        payload: Payload = channel.ask("begin")
        ledger, cache = RemoteLedger(channel, payload.caps), partial(RemoteCache, channel)
        with payload.unpack(folder).open(ENGINES, ledger, cache) as experiment:
            run = experiment.run(folder=folder)
        with Store(folder, reveal=True) as store:
            whole = payload.with_original_paths(store.load(run.run_id), folder)
            channel.tell("finish", whole, store.dump_rows(run.run_id))
