"""The form of a new run, and the only jobs that it can ask for."""

import re
from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, field_validator

from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS
from promptlift.judging.judge import RUBRICS
from promptlift.optimizers import OPTIMIZERS
from promptlift.options import DataOptions, Job, Kind
from promptlift.programs import technique_names
from promptlift.web import allowed, uploads
from promptlift.web.allowed import among

SETTINGS = (
    *("repeats", "limit", "seed", "temperature", "max_tokens", "reasoning_effort", "timeout"),
    *("max_calls", "max_cost"),
)
"""Each is passed on as it was typed."""
BUDGETS = ("budget", "budget_tokens", "budget_cost")
OF_ONE_FILE = {"input", "expected", "group", "sheet", "header_row", "private", "paraphrases"}
OF_ONE_LABEL = ("recall", "precision")


def default(option: str) -> Any:
    return Job.model_fields[option].default


class RunForm(BaseModel):
    """Values stay as typed, so that a form with a fault can be shown again."""

    model_config = ConfigDict(extra="forbid")

    dataset: str
    input: list[str] = []
    expected: list[str] = []
    sheet: str = ""
    header_row: str = ""
    group: str = ""
    task: str = ""
    labels: str = ""
    private: bool = False
    choice: str = ""
    """The answer to a question about the file."""

    grader: str = ""
    metric: str = ""
    metric_label: str = ""
    judge: str = ""
    rubric: str = ""
    judge_model: str = ""

    kind: Kind = "optimize"
    goal: Literal["quality", "cheaper"] = "quality"
    margin: str = ""
    prompt_text: str = ""
    rival_text: str = ""
    enforce_schema: bool = False
    technique: str = ""
    techniques: list[str] = []
    algo: list[str] = []
    budget: str = ""
    budget_tokens: str = ""
    budget_cost: str = ""
    proposer_model: str = ""
    keep: str = ""
    static: bool = False
    no_demos: bool = False

    model: str = ""
    model_name: str = ""
    base_url: str = ""
    price: str = ""

    repeats: str = str(default("repeats"))
    limit: str = ""
    seed: str = ""
    temperature: str = ""
    max_tokens: str = ""
    reasoning_effort: str = ""
    timeout: str = ""
    paraphrases: bool = False
    develop: bool = False
    max_calls: str = ""
    max_cost: str = ""
    confirmed: str = ""
    """The large estimate that the user has agreed to."""

    @field_validator("task", "prompt_text", "rival_text", "keep", "rubric")
    @classmethod
    def _as_written(cls, text: str) -> str:
        """A browser sends each line break of a text area as CR LF."""
        return text.replace("\r\n", "\n")

    @classmethod
    def blank(cls) -> Self:
        return cls(dataset="", algo=default("algo"))

    def on(self, dataset: str) -> Self:
        """The same entries for other data, less those that describe one file."""
        if dataset == self.dataset:
            return self
        return self.model_validate(self.model_dump(exclude=OF_ONE_FILE) | {"dataset": dataset})

    def table_options(self) -> dict[str, Any]:
        """Where in its file the table is."""
        place = {"sheet": self.sheet or None, "header_row": self.header_row.strip() or None}
        options = DataOptions.of(dataset=self.dataset, private=self.private, **place)
        return options.model_dump(include={*place, "private"})

    def data_job(self) -> Job:
        """As much of the job as bears on how its rows are read."""
        return Job.of(
            goal=None if self.kind == "benchmark" else self.goal,
            dataset=uploads.locate(self.dataset),
            input=self.input,
            expected=self.expected,
            group=self.group or None,
            task=self.task or None,
            grader=among(GRADERS, "grader", self.grader),
            metric=self._metric() or None,
            judge=self._judge(),
            labels=self.labels,
            **self.table_options(),
        )

    def job(self) -> Job:
        data = self.data_job().model_dump(exclude_unset=True)
        margin = {} if self.kind == "benchmark" else self._typed(["margin"])
        options = self._program() | self._model() | self._search() | self._typed(SETTINGS) | margin
        return Job.of(kind=self.kind, develop=self.develop, **data, **options)

    def _typed(self, names: Iterable[str]) -> dict[str, str | None]:
        return {name: getattr(self, name).strip() or None for name in names}

    def _metric(self) -> str:
        if self.metric not in OF_ONE_LABEL:
            return allowed.known_metric(self.metric)
        if not (label := self.metric_label.strip()):
            raise PromptliftError(f"Type the label whose {self.metric} is to be measured.")
        return allowed.known_metric(f"{self.metric}:{label}")

    def _judge(self) -> str | None:
        if not self.rubric.strip():
            if self.judge == "rubric":
                raise PromptliftError("Write the rubric: what a good reply is.")
            return "".join(among(RUBRICS, "judge", self.judge)) or None
        if self.judge not in ("", "rubric"):
            raise PromptliftError("That judge takes no rubric. Set --judge to rubric, or clear it.")
        return allowed.only_text(self.rubric)

    def _program(self) -> dict[str, Any]:
        texts = [self.prompt_text, self.rival_text if self.kind == "compare" else ""]
        chosen = self.techniques if self.kind == "compare" else [self.technique]
        return {
            "prompt_text": [text for text in texts if text.strip()],
            "technique": among(technique_names(), "technique", *chosen),
            "enforce_schema": self.enforce_schema,
            "paraphrases": self.paraphrases,
        }

    def _model(self) -> dict[str, Any]:
        address, typed = allowed.keyless_address(self.base_url.strip()), self.model_name.strip()
        if address and not typed:
            raise PromptliftError("Type the name by which that server knows the model.")
        names = [name.strip() for name in (typed or self.model).split(",") if name.strip()]
        return {
            # To a server at a typed address, a name is only text in the request.
            "model": names if address else list(map(allowed.known_model, names)),
            "base_url": address or None,
            "price": [each.strip() for each in self.price.split(";") if each.strip()],
            "judge_model": allowed.assisting_model(self.judge_model.strip(), address),
            "send_key": False,
        }

    def _search(self) -> dict[str, Any]:
        if self.kind != "optimize":
            return {}
        proposer = allowed.assisting_model(self.proposer_model.strip(), self.base_url.strip())
        if not (algo := among(OPTIMIZERS, "optimizer", *self.algo)):
            raise PromptliftError("Tick at least one of the optimizers.")
        passages = filter(str.strip, re.split(r"\n\s*\n", self.keep))
        return {
            "algo": algo,
            **self._typed(BUDGETS),
            "proposer_model": proposer,
            "keep": list(map(allowed.only_text, passages)),
            "static": self.static,
            "demos": not self.no_demos,
        }
