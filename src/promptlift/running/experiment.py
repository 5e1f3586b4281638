"""Carries a job out: load and plan, search on train rows, measure once, and record the run."""

import secrets
import time
from contextlib import ExitStack
from datetime import datetime
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from promptlift.data import Dataset, Example, sample
from promptlift.errors import PromptliftError
from promptlift.judging.grader import graded_by
from promptlift.measure.doubtful import doubtful_gold
from promptlift.models import Ledger, Model, Reply, Request
from promptlift.models.call import CapReachedError, ModelError, NoReplyError
from promptlift.models.pool import Client, ModelPool, OpenModel
from promptlift.optimizers import Search, Start, fit_together
from promptlift.options import Job
from promptlift.phrasing import counted
from promptlift.programs.prompts import with_named_columns
from promptlift.records import findings
from promptlift.records.privacy import shown_run
from promptlift.records.recorder import Recorder
from promptlift.records.run import HOW_TO_RESUME, Run
from promptlift.records.store import Store
from promptlift.records.verdicts import Verification
from promptlift.running import agreement, loading, recording
from promptlift.running.arms import PlannedArm, plan_arms
from promptlift.running.forecast import is_capped, make_forecast
from promptlift.running.given import Given
from promptlift.running.judging import Judging
from promptlift.running.models import answering_models, assisting_model, shared_spec
from promptlift.running.monitor import Monitor
from promptlift.running.plan import fit_budgets, make_plan, rows_for_goal
from promptlift.running.scoring import Outcomes, Scoring
from promptlift.running.watcher import Watcher
from promptlift.yaml_files import is_yaml

RETRY_MARGIN = 2


def new_run_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


class Experiment:
    """A job, checked and planned. Making one sends nothing; `run` does."""

    def __init__(
        self,
        job: Job,
        dataset: Dataset | Any = None,
        *,
        ledger: Ledger | None = None,
        run_id: str | None = None,
        open_model: OpenModel = Model,
    ) -> None:
        """`dataset` is a loaded one, rows in memory, or None for the one that the job names."""
        self.job, self.run_id = job, run_id or new_run_id()
        self.cell: str | None = None
        """Set by an experiment file, which knows its runs by it."""
        self.is_confirmed = self.was_interrupted = False

        given = Given.of(job)
        if not isinstance(dataset, Dataset):
            dataset = loading.load_data(job, dataset, given.code)
        dataset = with_named_columns(dataset, given.placeholders)
        self.unlabelled = dataset if agreement.lacks_gold(job, dataset) else None
        """The rows as they were given, if the baseline's replies are to stand in for their gold."""
        if self.unlabelled:
            dataset = agreement.before_replies(job, dataset)
        self.dataset: Dataset = loading.split_again(dataset) if job.develop else dataset

        self.ledger = ledger or Ledger(job.max_calls, job.max_cost)
        spec = shared_spec(job, self.dataset.private)
        self.pool = ModelPool(self.ledger, spec.model_copy(update={"base_urls": []}), open_model)
        with ExitStack() as stack:
            stack.callback(self.pool.close)
            answering = answering_models(job, self.pool, spec, given.code)
            self.proposer = job.proposer_model and assisting_model(
                job, self.pool, spec, job.proposer_model
            )
            self.judging = Judging(
                job, self.dataset, answering, self.pool, spec, open_model, self._send
            )
            self.dataset, self.judge = self.judging.dataset, self.judging.client
            self.arms = plan_arms(job, given, self.dataset, answering)
            self.rows = self._rows()
            self.scoring = Scoring(job, self.dataset, self.rows, self.arms)
            helpers = self.proposer, self.judging.grader
            self.forecast = make_forecast(
                job, self.dataset, self.rows, self.arms, *helpers, len(self._rows_to_label())
            )
            self.plan = make_plan(
                [self.forecast],
                fit_budgets([self.forecast], job),
                job,
                model=", ".join(dict.fromkeys(arm.model.name for arm in self.arms)),
                arms=[arm.name for arm in self.arms],
                n=len(self.rows),
                **rows_for_goal(job, self.rows, len(self.arms) - 1),
            )
            for program in given.code:
                open_own_models(program.attached, self.pool)
            stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    @property
    def models(self) -> list[Model]:
        return self.pool.models

    @property
    def last_error(self) -> str | None:
        """The latest error of the first model that has had one."""
        return next(filter(None, (model.last_error for model in self.models)), None)

    @cached_property
    def missing_key(self) -> ModelError | None:
        """The error of a model that lacks its key. A dry run or a cached one needs no key."""
        try:
            for model in self.models if self.plan.calls else ():
                model.check()
        except ModelError as error:
            return error
        return None

    def cancel(self) -> None:
        """Stop from another thread. The run ends incomplete, and its replies stay cached."""
        self.pool.cancel()

    def run(self, watcher: Watcher | None = None, folder: Path | None = None) -> Run:
        """Search, measure, and store the run in `folder`, by default the project's."""
        watcher, started = watcher or Watcher(), time.monotonic()
        if self.missing_key:
            raise self.missing_key
        may_overspend = self.is_confirmed or is_capped(self.ledger)
        self.monitor = Monitor(
            self.plan, self.arms, self.judging.model, may_overspend=may_overspend
        )
        self.monitor.on_correction = watcher.note
        run = self.blank_run()
        with Store(folder) as store:
            store.save(run)
            try:
                if self.unlabelled:
                    self._label_by_baseline(self.unlabelled, watcher)
                    store.save(run := self.blank_run())
                for arms in self._searches():
                    self._search(arms, watcher)
                run = self._concluded(run, self._score(store, watcher), store)
            except (NoReplyError, CapReachedError, KeyboardInterrupt, PromptliftError) as error:
                self.cancel()
                self.was_interrupted = isinstance(error, KeyboardInterrupt)
                cause = str(error).rstrip(".") or "It was interrupted"
                can_resume = not (cause.endswith("resume") or isinstance(error, PromptliftError))
                run.conclusion = f"Incomplete, so no verdict. {cause}.{HOW_TO_RESUME * can_resume}"
                run.results = list(map(recording.arm_of, self.arms))
                if isinstance(error, PromptliftError):
                    raise
            finally:
                self._note_spending(run)
                run.seconds = time.monotonic() - started
                store.save(run)
            if run.winner and self.judging.verdicts:
                self._apply_verdicts(run, store)
        return shown_run(run)

    def blank_run(self) -> Run:
        """The record of the run before anything is measured."""
        run = recording.blank_run(self.run_id, self.job, self.dataset, self.rows)
        self._note_spending(run)
        if run.judge and run.judge.model.kind != "dspy":
            # So that a check of another model keeps this judge.
            run.job.judge_model = run.job.judge_model or run.judge.model.name
        run.dataset.labelled_by = self.arms[0].model.name if self.unlabelled else None
        run.cell, run.results = self.cell, list(map(recording.arm_of, self.arms))
        return run

    def _note_spending(self, run: Run) -> None:
        recording.note_spending(run, self.ledger)
        run.judge = self.judging.record()

    def _apply_verdicts(self, run: Run, store: Store) -> None:
        """Verdicts that do not fit must not cost the user a run that is paid for."""
        try:
            Verification(store, run).add_file(self.judging.verdicts)
        except PromptliftError as error:
            run.notes.insert(0, f"--verdicts was not used. {error}")
            store.save(run)

    def _rows(self) -> list[Example]:
        # A run that learns from the train rows, or that claims a gain, scores held-out ones.
        will_fit = any(arm.needs_train_rows for arm in self.arms)
        self.train = loading.train_side(self.dataset) if will_fit else None
        programs, held_out = [arm.program for arm in self.arms], self.job.kind != "benchmark"
        rows, self.left_out = loading.rows_to_score(
            self.job, self.dataset, programs, held_out=held_out or will_fit
        )
        return rows

    def _rows_to_label(self) -> list[Example]:
        train = sample(self.train or (), agreement.MOST_TRAIN_ROWS)
        return self.rows + train if self.unlabelled else []

    def _label_by_baseline(self, unlabelled: Dataset, watcher: Watcher) -> None:
        rows, baseline = self._rows_to_label(), self.arms[0]
        watcher.begin("Asking the baseline for the replies to agree with", len(rows))
        shipped = baseline.program, self._client(baseline)
        self.dataset = agreement.with_replies(
            self.dataset, unlabelled.task, rows, shipped, self.job.repeats, watcher.advance
        )
        if self.judging.grader:
            self.dataset = graded_by(self.dataset, self.judging.grader)
        self.rows = self._rows()
        self.scoring = Scoring(self.job, self.dataset, self.rows, self.arms)

    def _client(self, arm: PlannedArm) -> Client:
        return Client(arm.model, self.pool, self._send)

    def _send(self, request: Request, model: Model) -> Reply:
        return self.monitor.send(request, model)

    def _searches(self) -> list[list[PlannedArm]]:
        """The arms that learn from the train rows, in the sets that do so side by side."""
        arms, ledger = [each for each in self.arms if each.needs_train_rows], self.ledger
        may_retry = any(model.remote for model in self.models)
        if ledger.max_cost is not None or (may_retry and ledger.max_calls is not None):
            # A cap may cut a search short, and which one must not depend on timing.
            return [[arm] for arm in arms]
        return [list(own) for _, own in groupby(arms, key=lambda arm: arm.model)]

    def _search(self, arms: list[PlannedArm], watcher: Watcher) -> None:
        starts = [Start(arm.program, self._search_for(arm, watcher), arm.optimizer) for arm in arms]
        names = ", ".join(arm.name for arm in arms)
        most = (self.forecast.searches[self.arms.index(arm)][1] for arm in arms)
        calls = (
            min(each.search.budget, own or self.plan.budget)
            for each, own in zip(starts, most, strict=True)
        )
        watcher.begin(f"Searching: {names}", sum(calls))
        for arm, found in zip(arms, fit_together(starts, self.cancel), strict=True):
            arm.program = found

    def _search_for(self, arm: PlannedArm, watcher: Watcher) -> Search:
        assert self.train is not None
        budget = arm.search_calls(self.plan.budget)
        has_own_task = bool(self.job.task) or is_yaml(self.job.dataset)
        search = Search(
            self.train,
            self._client(arm),
            self.proposer or self.arms[0].model,
            budget,
            budget_tokens=self.job.budget_tokens if arm.optimizer else None,
            budget_cost=self.job.budget_cost if arm.optimizer else None,
            judge=self.judge,
            seed=self.job.seed,
            demos=arm.demos,
            static=arm.static,
            adds_only=arm.program.technique in ("prompt", "module") or has_own_task,
            must_stop=self._reserve_is_reached,
            on_call=watcher.advance,
        )
        if arm.optimizer and budget < self.job.budget:
            before = f"from {self.job.budget} " * self.plan.calls_capped
            search.note(f"Its budget shrank {before}to {budget} calls to fit the cap.")
        arm.log = search.log
        return search

    def _reserve_is_reached(self, calls_growth: float) -> bool:
        """Whether a search must stop, to leave the held-out rows enough of the caps."""
        plan, ledger = self.plan, self.ledger
        # A server that has failed some calls will fail more, and each retry counts.
        failure_rate = ledger.failed / max(1, ledger.calls - ledger.failed)
        in_flight = self.models[0].concurrency if ledger.failed or self.judging.model else 0
        calls = plan.scoring_calls * calls_growth * (1 + RETRY_MARGIN * failure_rate) + in_flight
        if ledger.max_calls is not None and ledger.calls + calls >= ledger.max_calls:
            return True
        cost = plan.scoring_cost * calls_growth * self.monitor.growth
        return ledger.max_cost is not None and (ledger.cost or 0) + cost > ledger.max_cost

    def _score(self, store: Store, watcher: Watcher) -> list[Outcomes]:
        attempts = len(self.arms) * len(self.rows) * self.job.repeats
        watcher.begin(f"Scoring {len(self.rows):,} rows", attempts)
        recorder, clients = Recorder(store, self.run_id, self.rows), map(self._client, self.arms)
        return self.scoring.measure(list(clients), self.judge, recorder, watcher)

    def _concluded(self, blank: Run, outcomes: list[Outcomes], store: Store) -> Run:
        """A copy, so that a run which is stopped in here is not stored with half a verdict."""
        run = blank.model_copy()
        for arm in self.arms:
            if limit := self.monitor.raised_limits.get(arm.model):
                arm.program = arm.program.changed(max_tokens=limit)
        run.results = self.scoring.results(outcomes)
        findings.conclude(run, self.dataset, self.rows, outcomes)
        if run.winner:
            recording.finish(run, self.dataset, self.rows, store)
            if not self.unlabelled:
                # An optimizer that changed nothing is no second opinion.
                keys = ((arm.model.name, arm.program.model_dump_json()) for arm in self.arms)
                distinct = dict(zip(keys, outcomes, strict=True))
                run.doubtful_gold = doubtful_gold(self.dataset, self.rows, list(distinct.values()))
            run.notes += self.scoring.notes(self.monitor.raised_limits)
            if self.left_out:
                run.notes.append(
                    f"{counted(self.left_out, 'row was', 'rows were')} left out, as a prompt shows "
                    "or was fitted on them, or on others of their group."
                )
        return run


def open_own_models(code: Any, pool: ModelPool) -> None:
    """A predictor's own LM is known ahead, so a cap that lacks its price says so at once."""
    from promptlift.programs.metering import lm_attributes

    for _, holder, name in lm_attributes(code) if hasattr(code, "named_sub_modules") else ():
        pool.metered(getattr(holder, name))
