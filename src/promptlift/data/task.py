"""A task, and what is said about the dataset that poses it."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from promptlift.grading import is_label_metric


class Task(BaseModel):
    """What to do with an input, and how a reply is graded."""

    model_config = ConfigDict(extra="forbid")

    instruction: str
    paraphrases: list[str] = []
    answer_schema: dict[str, Any] | None = None
    labels: list[Any] | None = None
    graders: list[str] = []
    gates: list[str] = []
    grader_options: dict[str, Any] = {}
    metric: str | None = None
    """What quality means: a grader's name, `macro_f1`, `recall:LABEL` or `precision:LABEL`."""
    gold_columns: list[str] = []
    """The names under which a user's metric finds a prompt's reply in its prediction."""
    tools: list[str] = []
    max_tokens: int | None = None
    technique: str | None = None
    """What `benchmark` and `optimize` run when they are given no technique or prompt."""

    @property
    def metric_grader(self) -> str | None:
        """The grader that the metric makes every row's headline."""
        return "label_accuracy" if is_label_metric(self.metric) else self.metric


class About(BaseModel):
    """Where a dataset comes from, and what it cannot show."""

    model_config = ConfigDict(extra="forbid")

    description: str = ""
    licence: str | None = None
    paper: str | None = None
    limits: list[str] = []
    public: bool = False
    canary: str | None = None
