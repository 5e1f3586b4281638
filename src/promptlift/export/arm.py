"""What is exported: one arm of a run, with the rows and requests that measured it."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn, Self

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.measure.runner import predictor
from promptlift.models import Reply, Request
from promptlift.models.chat import chat_fields, settings_for
from promptlift.models.ollama import ollama_fields
from promptlift.programs import Attempt, Program, Stage
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store

Files = dict[str, str]


@dataclass
class ExportedArm:
    run: Run
    arm: Arm
    dataset: Dataset
    """The task and the scored rows as the run stored them, whatever has become of their file."""
    notes: list[str] = field(default_factory=list)
    snippet: str = ""
    """Python to paste, which the last note introduces."""

    @classmethod
    def of(cls, run: Run, arm: str | None) -> Self:
        if run.status != "complete":
            raise PromptliftError(
                f"Run {run.run_id} is incomplete, so it has measured nothing to export. "
                "Resume it with the command that began it."
            )
        with Store(reveal=True) as store:
            run, rows = store.load(run.run_id), store.examples(run.run_id)
        return cls(run, run.arm(arm), Dataset(run.dataset.name, run.dataset.task, rows))

    @property
    def program(self) -> Program:
        assert isinstance(self.arm.program, Program)
        return self.arm.program

    @property
    def stage(self) -> Stage:
        """The first stage, which is all of a program that makes one call."""
        return next(iter(self.program.stages.values()))

    @cached_property
    def requests(self) -> list[Request]:
        """The first request that the program makes for each row."""
        predict = predictor(self.program, lambda request: Reply("", "rejected"), self.dataset)
        return [predict(row, 0).calls[0].request for row in self.dataset]

    @cached_property
    def general_request(self) -> Request:
        """The first stage's request for no row in particular."""
        return Attempt(self.program, None, {}).request(self.stage, {"input": ""})

    def settings(self, request: Request) -> dict[str, Any]:
        """All of a request's body but its messages, as the model's server took it."""
        model = self.arm.model
        if model.kind == "ollama":
            name, fields = model.name.partition("/")[2], ollama_fields(request, model.settings)
        else:
            name, fields = model.name, chat_fields(request, model.settings or settings_for())
        del fields["messages"]
        return {"model": name, **fields}

    def refuse(self, form: str, because: str, instead: str) -> NoReturn:
        raise PromptliftError(
            f"`{form}` cannot hold {self.arm.name}: {because}. Export it with --to {instead}."
        )

    def require_one_call(self, form: str) -> None:
        if not self.program.is_single_call:
            self.refuse(form, f"{self.program.technique} makes several calls for an input", "dspy")

    def note_what_callers_must_do(self) -> None:
        """For the forms that stop at the request."""
        if self.stage.gives == "reasoned answer":
            self.notes.append(
                "Replies reason first. Only the answer was graded: the `answer` field under a "
                "schema, else the text after the last `Answer:`."
            )
        if self.stage.spans:
            self.notes.append("Replies label phrases. `read_answer(reply)` gives what was graded.")
        elif any(request.schema != self.general_request.schema for request in self.requests):
            self.notes.append(
                "Rows were measured under answer schemas of their own, which these settings lack. "
                "Send each input's schema with it, or use --to promptfoo, which holds them."
            )


def json_file(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
