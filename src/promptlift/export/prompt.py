"""An arm that is a prompt or a technique, with the rows and the requests that measured it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from promptlift.data import Dataset
from promptlift.export.arm import ExportedArm
from promptlift.export.rows import first_calls, scored_rows
from promptlift.models import Request
from promptlift.models.chat import chat_fields, settings_for
from promptlift.models.ollama_request import ollama_fields
from promptlift.models.services import always_reasons
from promptlift.programs import Attempt, Program, Stage
from promptlift.programs.prompts import for_rows


@dataclass
class ExportedPrompt(ExportedArm):
    program: Program = field(kw_only=True)
    """It names the inputs of these rows, even if it was written before programs did."""
    dataset: Dataset = field(kw_only=True)
    """It has none of the user's own graders, so nothing here can run one."""

    @classmethod
    def with_rows(cls, exported: ExportedArm, program: Program) -> Self:
        dataset = scored_rows(exported.run)
        return cls(**vars(exported), program=for_rows(program, dataset), dataset=dataset)

    @property
    def stage(self) -> Stage:
        """The first stage, which is all of a program that makes one call."""
        return next(iter(self.program.stages.values()))

    @cached_property
    def requests(self) -> list[Request]:
        """The first request that the program makes for each row."""
        attempts = [Attempt.at(row, self.program) for row in self.dataset]
        if self.program.is_single_call:
            return [attempt.request(self.stage) for attempt in attempts]
        # Only its flow knows these messages, and building that may need the user's own tools.
        calls = first_calls(self.run, self.run.results.index(self.arm))
        return [
            attempt.request(self.program.stages[call.stage])._replace(messages=call.messages)
            for attempt, call in zip(attempts, calls, strict=True)
        ]

    @cached_property
    def requests_without_demos(self) -> list[Request]:
        """For their settings. It spares retrieving demos for every row."""
        if not self.program.is_single_call:
            return self.requests
        stage = self.stage.showing([])
        return [Attempt.at(row, self.program).request(stage) for row in self.dataset]

    @cached_property
    def general_request(self) -> Request:
        """The first stage's request for no row in particular, with any tools that all rows had."""
        first, *rest = (row.tools for row in self.dataset)
        is_shared = all(tools == first for tools in rest) and not self.run.dataset.private
        attempt = Attempt(self.program, None, {}, tools=first if is_shared else None)
        return attempt.request(self.stage, {"input": ""})

    @property
    def tools_vary(self) -> bool:
        return any(each.tools != self.general_request.tools for each in self.requests_without_demos)

    @property
    def measured_with(self) -> dict[str, Any]:
        return super().measured_with | {"settings": self.settings(self.general_request)}

    def body(self, request: Request) -> dict[str, Any]:
        """A request as the model's server took it: Ollama's own form, or else OpenAI's."""
        model = self.arm.model
        if model.kind == "ollama":
            return {"model": model.name.partition("/")[2], **ollama_fields(request, model.settings)}
        if model.kind == "dspy" and always_reasons(model.name):
            request = request._replace(temperature=None)
        return {"model": model.name, **chat_fields(request, settings_for() | model.settings)}

    def settings(self, request: Request) -> dict[str, Any]:
        return {name: value for name, value in self.body(request).items() if name != "messages"}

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
        elif any(
            each.schema != self.general_request.schema for each in self.requests_without_demos
        ):
            self.notes.append(
                "Rows were measured under answer schemas of their own, which these settings lack. "
                "Send each input's schema with it, or use --to promptfoo, which holds them."
            )
