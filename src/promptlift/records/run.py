"""A Run: the one record that the terminal, reports, exports and the web page all read."""

import re
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, field_serializer

from promptlift.data import Task
from promptlift.data.dataset import About, ConstantScore
from promptlift.errors import PromptliftError
from promptlift.judging.judge import Kind as JudgeKind
from promptlift.measure.doubtful import DoubtfulGold
from promptlift.measure.judged import Agreement
from promptlift.measure.paraphrases import Wording
from promptlift.measure.statistics import Estimate, Verdict
from promptlift.measure.summary import Figures
from promptlift.optimizers import SearchLog
from promptlift.options import Job, Kind
from promptlift.paths import home
from promptlift.programs import AnyProgram, Program

HOW_TO_RESUME = " The same command resumes it."


class DatasetRecord(BaseModel):
    name: str
    content_hash: str
    grading_hash: str | None = None
    rows: int
    train: int
    held_out: int
    headline: str
    task: Task
    about: About
    private: bool
    has_conversations: bool = False
    labelled_by: str | None = None
    """The model whose replies stood in for gold, where the rows have none."""

    @property
    def metric_name(self) -> str:
        """The metric that was chosen, or else the main grader."""
        return self.task.metric or self.headline


class ModelRecord(BaseModel):
    name: str
    kind: str
    base_url: str | None = None
    identity: str
    settings: dict[str, Any] = {}


class JudgeRecord(BaseModel):
    """The judge of a run. What it spent is part of the run's own totals."""

    kind: JudgeKind
    model: ModelRecord
    program: Program
    calls: int = 0
    cached: int = 0
    tokens: int = 0
    cost: float | None = None
    saved_agreement: Agreement | None = None
    """What a saved judge reached on this model, with other replies."""
    verdicts: int = 0
    """How many people have given on this run's replies."""
    skipped_rows: int = 0
    """Rows of the random sample that those verdicts pass over."""
    agreement: Agreement | None = None
    """With those verdicts. Once it is set, the arms' figures are corrected."""


class Uncorrected(BaseModel):
    """An arm's figures by the judge alone."""

    quality: Estimate | None
    gain: Estimate | None
    threshold: float | None
    verdict: Verdict | None


class Arm(Figures):
    """One program on one model, and how it did."""

    name: str
    origin: str
    model: ModelRecord
    program: AnyProgram
    gain: Estimate | None = None
    threshold: float | None = None
    p_value: float | None = None
    """Only runs of format 1 have one."""
    verdict: Verdict | None = None
    efficient: bool = False
    """No other arm has both higher quality and fewer tokens."""
    served_by: list[str] = []
    """The models that the server named in its replies."""
    search: SearchLog | None = None
    payback: int | None = None
    """After how many requests it has saved what its search took."""
    wording: Wording | None = None
    uncorrected: Uncorrected | None = None
    """Set where people's verdicts have corrected the figures of the same names."""
    quotes_a_row: bool | None = None
    """Whether what a search wrote quotes a private row. It is found while the rows are at hand."""


class Run(BaseModel):
    format: Literal[1, 2] = 2
    run_id: str
    kind: Kind
    status: Literal["complete", "incomplete"] = "incomplete"
    created: datetime
    n: int = 0
    groups: int = 0
    calls: int = 0
    """Really sent, retries included."""
    cached: int = 0
    tokens: int = 0
    cost: float | None = None
    saved: float = 0.0
    """Dollars that the providers' own caching of prompts saved."""
    seconds: float = 0.0
    winner: str | None = None
    conclusion: str = "The run has not finished." + HOW_TO_RESUME
    notes: list[str] = []
    constant_score: ConstantScore | None = None
    """What always giving the commonest answer would score on the same rows."""
    results: list[Arm] = []
    """The baseline first."""
    judge: JudgeRecord | None = None
    doubtful_gold: list[DoubtfulGold] = []
    """The scored rows whose gold is probably wrong, the likeliest first. None are private."""
    dataset: DatasetRecord
    job: Job
    versions: dict[str, str] = {}
    ran_by: str = ""
    picks: int | None = None
    """How often the dataset's held-out rows had picked a winner, this run included."""
    cell: str | None = None
    """Equal for runs of the same cell of an experiment file."""

    @field_serializer("constant_score", when_used="json-unless-none")
    def _name_its_fields(self, constant: ConstantScore) -> dict[str, Any]:
        return constant._asdict()

    @property
    def measure(self) -> str:
        """What the arms' `quality` is to be called."""
        return "agreement" if self.dataset.labelled_by else "quality"

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys(arm.model.name for arm in self.results))

    def arm(self, name: str | None = None) -> Arm:
        """The arm of that name, or the winner."""
        if name is None and self.winner is None:
            raise PromptliftError(f"Run {self.run_id} is incomplete, so it has no winner yet.")
        for arm in self.results:
            if arm.name == (name or self.winner):
                return arm
        names = ", ".join(arm.name for arm in self.results)
        raise PromptliftError(f"Run {self.run_id} has no arm {name!r}. It has: {names}.")

    def program_path(self, arm: Arm, folder: Path | None = None) -> Path:
        """Where the program that an arm's search found is saved."""
        name = re.sub(r"[^\w.@-]", "_", arm.name)
        return (folder or home()) / "programs" / self.run_id / f"{name}.yaml"
