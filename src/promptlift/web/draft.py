"""A run that is being set up: the form, with what the page has found out about it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path

from promptlift.data import AmbiguousData, Choice, Dataset, Preview, preview
from promptlift.data.table import leaves
from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS
from promptlift.measure.power import detectable_gain
from promptlift.models.choice import models_at_hand
from promptlift.optimizers import OPTIMIZERS, preset
from promptlift.options import Job, listed
from promptlift.programs import template
from promptlift.programs.library import techniques_for
from promptlift.running.agreement import lacks_gold
from promptlift.running.background import JobQueue
from promptlift.running.experiment import Experiment
from promptlift.running.loading import load_data, rows_to_score
from promptlift.running.plan import Plan
from promptlift.web import uploads
from promptlift.web.form import RunForm
from promptlift.web.trial import ROWS, Trial, try_prompts

FIRST_ROWS = 5
MOST_PATHS = 20
"""Of the fields inside a row, such as `data.text`, that are offered as columns."""
TICKS = {"input": "the column that the model reads", "expected": "the column of right answers"}


@lru_cache(maxsize=1)
def uploaded_rows(job: str) -> Dataset:
    """Each step of a form needs the same rows again, and an upload never changes."""
    return load_data(Job.model_validate_json(job))


class Draft:
    trial_rows = ROWS

    def __init__(self, form: RunForm, *, guess_columns: bool = False) -> None:
        self.form, self.source = form, uploads.locate(form.dataset)
        self.plan: Plan | None = None
        self.trial: Trial | None = None
        self.error: str | None = None
        self.is_trying = False
        if self.is_upload:
            form.private = uploads.find(form.dataset).keep_private(form.private)
        self._read(guess_columns)
        if chosen := next((each for each in self.choices if each.label == form.choice), None):
            self._choose(chosen)

    def estimate(self) -> None:
        """Find what the run would take, or what is wrong with it. Nothing is sent."""
        if self.dataset is not None:
            with self._noting_errors(), Experiment(self.form.job(), self.dataset) as experiment:
                self.plan = experiment.plan

    def try_out(self) -> None:
        self.is_trying = True
        if self.dataset is not None:
            with self._noting_errors():
                self.trial = try_prompts(self.form, self.dataset)

    def start(self, queue: JobQueue) -> str | None:
        """The id of the run, or None if the form needs another look."""
        self.estimate()
        if self.plan is not None:
            with self._noting_errors():
                is_confirmed = self.form.confirmed == self.confirmation
                return queue.start(self.form.job(), self.dataset, confirmed=is_confirmed)
        return None

    def _read(self, guess_columns: bool) -> None:
        self.dataset: Dataset | None = None
        self.data_error: str | None = None
        self.choices: list[Choice] = []
        self.lacks_gold = False
        self.table = Preview([], [], {})
        try:
            if self.is_upload:
                self.table = preview(self.source, FIRST_ROWS, **self.form.table_options())
                self._tick(guess_columns)
            job = self.form.data_job()
            dataset = uploaded_rows(job.model_dump_json()) if self.is_upload else load_data(job)
            self.lacks_gold = lacks_gold(job, dataset)
            if not self.lacks_gold:
                rows_to_score(job, dataset, [], held_out=False)  # It refuses a set that has none.
            self.dataset = dataset
        except AmbiguousData as doubt:
            self.choices = doubt.choices
            self.data_error = re.sub(r" For [^;]*, give --.*", "", str(doubt))
        except PromptliftError as error:
            self.data_error = str(error)

    def _tick(self, guess: bool) -> None:
        """Tick the likely columns, or ask for them, so that no run starts on an unseen guess."""
        form, columns = self.form, set(self.table.columns)
        if (form.sheet or form.header_row) and not columns >= {*form.input, *form.expected}:
            form.input, form.expected, guess = [], [], True  # They were another table's.
        for name, what in TICKS.items():
            likely = self.table.guessed[name]
            if likely and not getattr(form, name):
                if not guess:
                    raise PromptliftError(f"Tick {what}, which may be {', '.join(likely)}.")
                setattr(form, name, likely)

    def _choose(self, choice: Choice) -> None:
        for name, value in choice.options.items():
            is_one = name not in TICKS
            setattr(self.form, name, "".join(map(str, listed(value))) if is_one else value)
        self._read(guess_columns=True)

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except PromptliftError as error:
            self.error = str(error)

    @property
    def confirmation(self) -> str | None:
        """The value that confirms a large run. It holds only for the estimate that was shown."""
        plan = self.plan
        return f"{plan.model} {plan.calls} {plan.tokens} {plan.cost}" if plan else None

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def is_upload(self) -> bool:
        return self.source != self.form.dataset

    @property
    def is_private(self) -> bool:
        return self.form.private or bool(self.dataset and self.dataset.private)

    @property
    def columns(self) -> list[str]:
        """Those to tick. While a private file's header is in doubt, a name may be a row's text."""
        if self.is_private and any(
            {"sheet", "header_row"} & c.options.keys() for c in self.choices
        ):
            return []
        cells = (cell for row in self.table.rows[:1] for cell in row.items())
        nested = [path for column, cell in cells for path in leaves(cell, column)][:MOST_PATHS]
        return list(
            dict.fromkeys(self.table.columns + nested + self.form.input + self.form.expected)
        )

    @cached_property
    def first_rows(self) -> Preview:
        if self.is_private or not (self.is_upload or self.dataset):
            return Preview([], [], {})
        if self.is_upload:
            return self.table
        shown = self.dataset.train[:FIRST_ROWS] if self.dataset else []
        rows = [{"input": row.input, "gold": row.expected} for row in shown]
        return Preview(["input", "gold"], rows, {})

    @property
    def detectable_gain(self) -> float:
        assert self.dataset is not None
        return detectable_gain(row.group for row in self.dataset.held_out)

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
