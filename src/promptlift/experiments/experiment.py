"""Carries a job out: search on train rows, measure once, and record the run."""

import getpass
import secrets
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from typing import Self

from promptlift.data import Dataset, Example
from promptlift.data.example import digest
from promptlift.experiments import findings, setting
from promptlift.experiments.entries import Entry, entries_for
from promptlift.experiments.job import Job
from promptlift.experiments.plan import make_plan
from promptlift.experiments.run import Arm, DatasetRecord, ModelRecord, Run
from promptlift.experiments.store import Recorder, Store
from promptlift.measure.outcome import Outcome
from promptlift.measure.runner import Runner, for_each
from promptlift.measure.summary import Figures, row_scores, summarize
from promptlift.models import Ledger, Model
from promptlift.models.call import CapReachedError, NoReplyError
from promptlift.models.endpoint import without_credentials
from promptlift.optimizers import Search, run_search

LIBRARIES = ("promptlift", "dspy", "gepa", "litellm", "openvino-genai")
Grid = list[list[Outcome]]
"""One arm's outcomes, by row and then by repeat."""


class Watcher:
    """Hears how a run is going. `advance` is called from many threads."""

    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None: ...


class Experiment:
    """A job, checked and planned. Making one sends nothing; `run` does."""

    def __init__(
        self,
        job: Job,
        dataset: Dataset | None = None,
        *,
        ledger: Ledger | None = None,
        run_id: str | None = None,
    ) -> None:
        self.job = job
        self.run_id = run_id or f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self.dataset = setting.load_data(job) if dataset is None else dataset
        if job.develop:
            self.dataset = setting.split_again(self.dataset)
        self.ledger = ledger or Ledger(job.max_calls, job.max_cost)
        with ExitStack() as stack:
            specs = [setting.model_spec(job, name) for name in job.model or [""]]
            specs += [setting.proposer_spec(job)] if job.proposer_model else []
            self.models = [stack.enter_context(Model(spec, self.ledger)) for spec in specs]
            self.proposer = self.models[-1] if job.proposer_model else None
            answering = self.models[:-1] if self.proposer else self.models
            self.entries = entries_for(job, self.dataset, answering)
            self.rows = self._rows()
            self.plan = make_plan(job, self.dataset, self.rows, self.entries, self.proposer)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def cancel(self) -> None:
        """Stop from another thread. The run ends incomplete, and its replies stay cached."""
        for model in self.models:
            model.cancel()

    def run(self, watcher: Watcher | None = None) -> Run:
        watcher, started = watcher or Watcher(), time.monotonic()
        run = self.blank_run()
        with Store() as store:
            store.save(run)
            try:
                for entry in self.entries:
                    if entry.needs_train_rows:
                        self._search(entry, watcher)
                grids = self._measure(Recorder(store, self.run_id, self.rows), watcher)
                self._conclude(run, grids, store)
            except (NoReplyError, CapReachedError, KeyboardInterrupt) as error:
                self.cancel()
                cause = str(error).rstrip(".") or "It was interrupted"
                run.conclusion = f"Incomplete, so no verdict. {cause}. The same command resumes it."
                run.results = [self._arm(entry, Figures()) for entry in self.entries]
            finally:
                ledger = self.ledger
                run.calls, run.cached, run.tokens = ledger.calls, ledger.cached, ledger.tokens
                run.cost, run.seconds = ledger.cost, time.monotonic() - started
                store.save(run)
        return run

    def _rows(self) -> list[Example]:
        # A program that is about to learn from the train rows cannot be scored on them.
        will_fit = any(entry.needs_train_rows for entry in self.entries)
        job = self.job.model_copy(update={"kind": "compare"}) if will_fit else self.job
        self.train = setting.train_side(self.dataset) if will_fit else None
        return setting.rows_to_score(job, self.dataset, [entry.program for entry in self.entries])

    def _search(self, entry: Entry, watcher: Watcher) -> None:
        assert self.train is not None
        budget = entry.search_calls(self.plan.budget)
        watcher.begin(f"Searching: {entry.name}", budget)
        search = Search(
            self.train,
            entry.model,
            self.proposer or entry.model,
            budget,
            seed=self.job.seed,
            demos=self.job.demos,
            static=self.job.static,
            must_stop=self._reserve_is_reached,
            on_call=watcher.advance,
        )
        if entry.optimizer and budget < self.job.budget:
            search.note(f"Its budget shrank from {self.job.budget} to {budget} to fit the cap.")
        entry.account = search.account
        entry.program = run_search(entry.program, search, entry.optimizer)

    def _reserve_is_reached(self) -> bool:
        job, plan, ledger = self.job, self.plan, self.ledger
        if job.max_calls is not None and ledger.calls + plan.scoring_calls >= job.max_calls:
            return True
        return job.max_cost is not None and (ledger.cost or 0) + plan.scoring_cost > job.max_cost

    def _measure(self, recorder: Recorder, watcher: Watcher) -> list[Grid]:
        """Every arm on every row. A row with no reply does not keep the others from theirs."""
        rows, repeats = self.rows, range(self.job.repeats)
        runners = [Runner(each.program, each.model.complete, self.dataset) for each in self.entries]
        done: dict[tuple[int, int, int], Outcome] = {}
        unanswered: list[NoReplyError] = []

        def work(cell: tuple[int, int, int]) -> None:
            arm, position, repeat = cell
            try:
                done[cell] = outcome = runners[arm](rows[position], repeat)
            except NoReplyError as error:
                unanswered.append(error)
            else:
                recorder.add(*cell, outcome)
                outcome.calls = []  # They are in the store now, and are most of a run's memory.
            watcher.advance()

        arms, positions = range(len(runners)), range(len(rows))
        watcher.begin(f"Scoring {len(rows):,} rows", len(arms) * len(rows) * len(repeats))
        try:
            for model, own in groupby(arms, key=lambda arm: self.entries[arm].model):
                cells = ((arm, at, repeat) for arm in own for at in positions for repeat in repeats)
                for_each(cells, work, model.concurrency)
        finally:
            recorder.flush()
        if unanswered:
            raise NoReplyError(f"{len(unanswered):,} calls got no reply. {unanswered[0]}")
        return [[[done[arm, at, repeat] for repeat in repeats] for at in positions] for arm in arms]

    def _conclude(self, run: Run, grids: list[Grid], store: Store) -> None:
        has_labels = self.dataset.headline == "label_accuracy"
        run.results = []
        for entry, grid in zip(self.entries, grids, strict=True):
            figures = summarize(self.rows, grid, has_labels, entry.model.price)
            run.results.append(self._arm(entry, figures))
        findings.judge(run, [row_scores(grid) for grid in grids], [row.group for row in self.rows])
        picks = 0
        if run.kind != "benchmark":
            held_out = "".join(sorted(row.fingerprint for row in self.dataset.held_out))
            contest = ascii([(arm.model.name, arm.program) for arm in run.results])
            picks = store.count_pick(digest(held_out), digest(contest))
        run.notes = list(findings.caveats(run, self.dataset, self.rows, picks))
        run.status = "complete"
        for arm in run.results:
            if arm.search:
                path = run.program_path(arm)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(arm.program.to_yaml(), encoding="utf-8")

    def _arm(self, entry: Entry, figures: Figures) -> Arm:
        return Arm(
            name=entry.name,
            origin=entry.origin,
            model=ModelRecord.model_validate(entry.model, from_attributes=True),
            program=entry.program,
            search=entry.account,
            **dict(figures),
        )

    def blank_run(self) -> Run:
        """The record of the run before anything is measured."""
        dataset = self.dataset
        run = Run(
            run_id=self.run_id,
            kind=self.job.kind,
            created=datetime.now(UTC),
            calls=self.ledger.calls,
            tokens=self.ledger.tokens,
            cost=self.ledger.cost,
            n=len(self.rows),
            groups=len({row.group for row in self.rows}),
            results=[self._arm(entry, Figures()) for entry in self.entries],
            dataset=DatasetRecord(
                name=dataset.name,
                content_hash=dataset.content_hash,
                rows=len(dataset),
                train=len(dataset.train),
                held_out=len(dataset.held_out),
                headline=dataset.headline or "",
                task=dataset.task,
                about=dataset.about,
                private=dataset.private,
            ),
            job=self.job.model_copy(
                update={"base_url": list(map(without_credentials, self.job.base_url))}
            ),
            versions={library: version(library) for library in LIBRARIES},
        )
        with suppress(OSError, KeyError):  # A container's user may have no name.
            run.ran_by = getpass.getuser()
        return run
