"""What an exported config calls while promptfoo runs: the assertion, and the Python provider."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from promptlift.data import Dataset, Example, Task
from promptlift.data.example import as_text
from promptlift.errors import PromptliftError
from promptlift.grading import load_graders
from promptlift.measure.runner import Runner
from promptlift.models import Ledger, Model, ModelSpec, NoReplyError, Reply, Request
from promptlift.models.call import FINISHES
from promptlift.programs import Program, Stage

SETUP_FILE = "promptlift.json"


class Setup(BaseModel):
    task: Task
    stage: Stage
    """It says how a reply becomes an answer."""
    grader_files: list[str]
    model: ModelSpec
    ollama_host: str | None


class TestCase(BaseModel):
    """A test's one variable."""

    example: Example
    messages: list[str]
    """The texts of those messages that differ from row to row."""
    answer_schema: dict[str, Any] | None = None


class Hooks:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.setup = Setup.model_validate_json((folder / SETUP_FILE).read_bytes())

    def get_assert(self, output: Any, context: dict[str, Any]) -> dict[str, Any]:
        """Score a reply as a run does, by replaying it to the stage."""
        for name in self.setup.grader_files:
            load_graders(self.folder / name)
        example = TestCase.model_validate_json(context["vars"]["row"]).example
        reply = as_reply(output, context.get("providerResponse") or {})
        program = Program(stages={"answer": self.setup.stage})
        dataset = Dataset("", self.setup.task, [example])
        outcome = Runner(program, lambda request: reply, dataset)(example)
        return {"pass": outcome.quality == 1, "score": outcome.quality, "reason": outcome.reason}

    def call_api(
        self, prompt: str, options: dict[str, Any], context: dict[str, Any]
    ) -> dict[str, Any]:
        request = Request(
            json.loads(prompt),
            TestCase.model_validate_json(context["vars"]["row"]).answer_schema,
            options["config"]["temperature"],
            options["config"]["max_tokens"],
            sample=context.get("repeatIndex") or 0,
        )
        try:
            reply = self.model.complete(request)
        except (PromptliftError, NoReplyError) as error:
            return {"error": str(error)}
        if reply.finish == "rejected":
            return {"error": reply.detail}
        tokens = {"prompt": reply.input_tokens, "completion": reply.output_tokens}
        return {
            "output": reply.text,
            "finishReason": reply.finish,
            "isRefusal": reply.finish == "refused",
            "tokenUsage": {**tokens, "total": sum(tokens.values())},
        }

    @cached_property
    def model(self) -> Model:
        if self.setup.ollama_host:
            os.environ["OLLAMA_HOST"] = self.setup.ollama_host
        # promptfoo has a cache of its own.
        return Model(self.setup.model.model_copy(update={"cache": False}), Ledger())


def as_reply(output: Any, response: dict[str, Any]) -> Reply:
    text = as_text(output)
    finish = FINISHES.get(response.get("finishReason", ""), "stop")
    tokens = response.get("tokenUsage", {}).get("completion", 0)
    return Reply(text, "refused" if response.get("isRefusal") else finish, output_tokens=tokens)
