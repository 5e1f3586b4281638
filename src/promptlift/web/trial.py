"""A prompt tried on a few train rows. No held-out row is used, and no run is stored."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.grading import is_label_metric
from promptlift.history.pairing import RowAnswers, every_arm
from promptlift.paths import home, make_folder
from promptlift.records.run import Run
from promptlift.records.store import Store
from promptlift.running.background import InFlight
from promptlift.running.experiment import Experiment
from promptlift.web.form import RunForm

ROWS = 5
PATIENCE_SECONDS = 60


@dataclass
class Trial:
    run: Run
    rows: list[RowAnswers]


def try_prompts(form: RunForm, dataset: Dataset) -> Trial:
    if dataset.private:
        raise PromptliftError("The dataset is private, so its rows and replies are not shown.")
    if not dataset.train:
        raise PromptliftError("There are no train rows to try it on, and the others stay unseen.")
    plain = {"technique": "", "techniques": [], "repeats": "1", "limit": "", "goal": "quality"}
    plain |= {"kind": "compare" if form.kind == "compare" else "benchmark"}
    job = form.model_copy(update=plain | {"paraphrases": False, "develop": False}).job()
    if len(job.prompt_text) < 2 and len(job.model) < 2:
        job.kind = "benchmark"
    in_flight = InFlight()
    with (
        Experiment(job, few_train_rows(dataset), open_model=in_flight.open_model) as experiment,
        TemporaryDirectory(dir=make_folder(home())) as folder,
    ):
        if experiment.plan.needs_confirmation:
            raise PromptliftError("Even these few rows are dear at that price. Set a cap first.")
        run = run_in_time(experiment, in_flight, Path(folder))
        with Store(Path(folder)) as store:
            return Trial(run, list(every_arm(store, run)))


def few_train_rows(dataset: Dataset) -> Dataset:
    """As the rows to score. So few have no figure of their labels, only each row's score."""
    rows = [replace(row, held_out=True) for row in dataset.train[:ROWS]]
    task = dataset.task
    metric = None if is_label_metric(task.metric) else task.metric
    return replace(dataset, examples=rows, task=task.model_copy(update={"metric": metric}))


def run_in_time(experiment: Experiment, in_flight: InFlight, folder: Path) -> Run:
    """The embedded model has all the time that it needs, as it may first be downloaded."""

    def give_up() -> None:
        if in_flight.count or experiment.ledger.failed:
            experiment.cancel()
            in_flight.give_up()

    timer = Timer(experiment.job.timeout or PATIENCE_SECONDS, give_up)
    timer.start()
    try:
        run = experiment.run(folder=folder)
    finally:
        timer.cancel()
    if run.status == "complete":
        return run
    raise PromptliftError(f"Not every row was answered. {experiment.last_error or run.conclusion}")
