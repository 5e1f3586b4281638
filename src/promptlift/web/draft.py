"""A run that is being set up: the form, with what the page has found out about it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from promptlift.data import Dataset, Preview, preview
from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS
from promptlift.models.choice import models_at_hand
from promptlift.optimizers import OPTIMIZERS, preset
from promptlift.programs import template
from promptlift.programs.library import techniques_for
from promptlift.running.background import JobQueue
from promptlift.running.experiment import Experiment
from promptlift.running.loading import load_data
from promptlift.running.plan import Plan
from promptlift.web import uploads
from promptlift.web.form import RunForm, default

FIRST_ROWS = 5


@dataclass
class Draft:
    form: RunForm
    plan: Plan | None = None
    error: str | None = None
    data_error: str | None = None

    def __post_init__(self) -> None:
        self.source = uploads.locate(self.form.dataset)
        self.dataset: Dataset | None = None
        try:
            self.dataset = load_data(self.form.data_options())
        except PromptliftError as error:
            self.data_error = str(error).replace(self.source, self.name)

    @classmethod
    def begin(cls, key: str) -> "Draft":
        """With the likely columns of an upload already chosen."""
        source = uploads.locate(key)
        columns: dict[str, Any] = {} if source == key else preview(source).guessed
        return cls(RunForm(dataset=key, algo=default("algo"), **columns))

    def estimate(self) -> None:
        """Find what the run would take, or what is wrong with it. Nothing is sent."""
        if self.dataset is None:
            self.error = self.data_error
            return
        try:
            with Experiment(self.form.job(), self.dataset) as experiment:
                self.plan = experiment.plan
        except PromptliftError as error:
            self.error = str(error)

    def start(self, queue: JobQueue) -> str | None:
        """The id of the run, or None if the form needs another look."""
        self.estimate()
        if self.plan is None:
            return None
        try:
            return queue.start(self.form.job(), confirmed=self.form.confirmed == self.agreement)
        except PromptliftError as error:
            self.error = str(error)
            return None

    @property
    def agreement(self) -> str | None:
        """Ties a confirmation to the estimate that was on show."""
        plan = self.plan
        return f"{plan.model} {plan.calls} {plan.tokens} {plan.cost}" if plan else None

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def is_upload(self) -> bool:
        return self.source != self.form.dataset

    @cached_property
    def first_rows(self) -> Preview:
        if self.is_upload:
            return preview(self.source, FIRST_ROWS)
        shown = self.dataset.train if self.dataset and not self.dataset.private else []
        rows = [{"input": row.input, "gold": row.expected} for row in shown[:FIRST_ROWS]]
        return Preview(["input", "gold"], rows, {})

    @property
    def problems(self) -> list[str]:
        """Running gold that is code takes seconds, so only a user's own file has that check."""
        assert self.dataset is not None
        of_code = self.dataset.checks.run_gold_code() if self.is_upload else []
        return [problem.message for problem in self.dataset.problems + of_code]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*models_at_hand(), self.form.model])))

    @property
    def graders(self) -> list[str]:
        return sorted(GRADERS)

    @property
    def techniques(self) -> dict[str, str]:
        """Each with the first sentence of its description."""
        names = (name for name in techniques_for(self.dataset) if name != "direct")
        return {name: re.split(r"(?<=\.) ", template(name).description)[0] for name in names}

    @property
    def optimizers(self) -> dict[str, str]:
        return {name: preset(name).description for name in OPTIMIZERS}
