"""Carries a job out: search on train rows, measure once, and record the run."""

import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Self

from promptlift.data import Dataset, Example
from promptlift.measure.summary import row_scores
from promptlift.models import Ledger, Model, ModelSpec
from promptlift.models.call import CapReachedError, ModelError, NoReplyError
from promptlift.optimizers import Fitting, Search, fit_together
from promptlift.options import Job
from promptlift.records import findings
from promptlift.records.recorder import Recorder
from promptlift.records.run import HOW_TO_RESUME, Run
from promptlift.records.store import Store
from promptlift.running import loading, recording
from promptlift.running.arms import PlannedArm, entries_for
from promptlift.running.forecast import make_forecast
from promptlift.running.plan import fit_budgets, make_plan
from promptlift.running.scoring import Outcomes, Scoring

RETRY_MARGIN = 2


def new_run_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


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
        open_model: Callable[[ModelSpec, Ledger], Model] = Model,
    ) -> None:
        self.job = job
        self.cell: str | None = None
        """Set by an experiment file, which knows its runs by it."""
        self.was_interrupted = False
        self.run_id = run_id or new_run_id()
        self.dataset = loading.load_data(job) if dataset is None else dataset
        if job.develop:
            self.dataset = loading.split_again(self.dataset)
        self.ledger = ledger or Ledger(job.max_calls, job.max_cost)
        with ExitStack() as stack:
            specs = [loading.model_spec(job, name) for name in job.model or [""]]
            specs += [loading.proposer_spec(job)] if job.proposer_model else []
            self.models = [stack.enter_context(open_model(spec, self.ledger)) for spec in specs]
            self.proposer = self.models[-1] if job.proposer_model else None
            answering = self.models[:-1] if self.proposer else self.models
            self.entries = entries_for(job, self.dataset, answering)
            self.rows = self._rows()
            self.scoring = Scoring(job, self.dataset, self.rows, self.entries)
            self.forecast = make_forecast(job, self.dataset, self.rows, self.entries, self.proposer)
            self.plan = make_plan(
                [self.forecast],
                fit_budgets([self.forecast], job),
                job,
                model=", ".join(dict.fromkeys(entry.model.name for entry in self.entries)),
                arms=[entry.name for entry in self.entries],
                n=len(self.rows),
            )
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @cached_property
    def missing_key(self) -> ModelError | None:
        """What would stop the run halfway. A dry run needs no key, nor does one that is cached."""
        try:
            for model in self.models if self.plan.calls else ():
                model.check()
        except ModelError as error:
            return error
        return None

    def cancel(self) -> None:
        """Stop from another thread. The run ends incomplete, and its replies stay cached."""
        for model in self.models:
            model.cancel()

    def run(self, watcher: Watcher | None = None, folder: Path | None = None) -> Run:
        """Search, measure, and store the run in `folder`, by default the project's."""
        watcher, started = watcher or Watcher(), time.monotonic()
        if self.missing_key:
            raise self.missing_key
        run = self.blank_run()
        with Store(folder) as store:
            store.save(run)
            try:
                for entries in self._searches():
                    self._search(entries, watcher)
                attempts = len(self.entries) * len(self.rows) * self.job.repeats
                watcher.begin(f"Scoring {len(self.rows):,} rows", attempts)
                recorder = Recorder(store, self.run_id, self.rows)
                run = self._concluded(run, self.scoring.measure(recorder, watcher.advance), store)
            except (NoReplyError, CapReachedError, KeyboardInterrupt) as error:
                self.cancel()
                self.was_interrupted = isinstance(error, KeyboardInterrupt)
                cause = str(error).rstrip(".") or "It was interrupted"
                how = "" if cause.endswith("resume") else HOW_TO_RESUME
                run.conclusion = f"Incomplete, so no verdict. {cause}.{how}"
                run.results = list(map(recording.arm_of, self.entries))
            finally:
                ledger = self.ledger
                run.calls, run.cached, run.tokens = ledger.calls, ledger.cached, ledger.tokens
                run.cost, run.seconds = ledger.cost, time.monotonic() - started
                store.save(run)
        return run

    def blank_run(self) -> Run:
        """The record of the run before anything is measured."""
        run, ledger = (
            recording.blank_run(self.run_id, self.job, self.dataset, self.rows),
            self.ledger,
        )
        run.calls, run.tokens, run.cost = ledger.calls, ledger.tokens, ledger.cost
        run.cell, run.results = self.cell, list(map(recording.arm_of, self.entries))
        return run

    def _rows(self) -> list[Example]:
        # A program that is about to learn from the train rows cannot be scored on them.
        will_fit = any(entry.needs_train_rows for entry in self.entries)
        job = self.job.model_copy(update={"kind": "compare"}) if will_fit else self.job
        self.train = loading.train_side(self.dataset) if will_fit else None
        return loading.rows_to_score(job, self.dataset, [entry.program for entry in self.entries])

    def _searches(self) -> list[list[PlannedArm]]:
        """The arms that learn from the train rows, in the sets that do so side by side."""
        entries, ledger = [each for each in self.entries if each.needs_train_rows], self.ledger
        may_retry = any(model.remote for model in self.models)
        if ledger.max_cost is not None or (may_retry and ledger.max_calls is not None):
            # A cap may cut a search short, and which one must not depend on timing.
            return [[entry] for entry in entries]
        return [list(own) for _, own in groupby(entries, key=lambda entry: entry.model)]

    def _search(self, entries: list[PlannedArm], watcher: Watcher) -> None:
        fittings = [self._fitting(entry, watcher) for entry in entries]
        names = ", ".join(entry.name for entry in entries)
        watcher.begin(f"Searching: {names}", sum(each.search.budget for each in fittings))
        fit_together(fittings, self.cancel)
        for entry, fitting in zip(entries, fittings, strict=True):
            entry.program = fitting.result

    def _fitting(self, entry: PlannedArm, watcher: Watcher) -> Fitting:
        assert self.train is not None
        budget = entry.search_calls(self.plan.budget)
        search = Search(
            self.train,
            entry.model,
            self.proposer or entry.model,
            budget,
            seed=self.job.seed,
            demos=entry.demos,
            static=entry.static,
            must_stop=self._reserve_is_reached,
            on_call=watcher.advance,
        )
        if entry.optimizer and budget < self.job.budget:
            search.note(f"Its budget shrank from {self.job.budget} to {budget} to fit the cap.")
        entry.log = search.log
        return Fitting(entry.program, search, entry.optimizer)

    def _reserve_is_reached(self) -> bool:
        plan, ledger = self.plan, self.ledger
        # A server that has failed some calls will fail more, and each retry counts.
        failure_rate = ledger.failed / max(1, ledger.calls - ledger.failed)
        in_flight = self.models[0].concurrency if ledger.failed else 0
        reserve = plan.scoring_calls * (1 + RETRY_MARGIN * failure_rate) + in_flight
        if ledger.max_calls is not None and ledger.calls + reserve >= ledger.max_calls:
            return True
        return (
            ledger.max_cost is not None and (ledger.cost or 0) + plan.scoring_cost > ledger.max_cost
        )

    def _concluded(self, blank: Run, outcomes: list[Outcomes], store: Store) -> Run:
        """A copy, so that a run which is stopped in here is not stored with half a verdict."""
        run = blank.model_copy()
        run.results = list(map(self.scoring.arm_of, self.entries, outcomes))
        findings.judge(run, list(map(row_scores, outcomes)), [row.group for row in self.rows])
        recording.finish(run, self.dataset, self.rows, store)
        return run
