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
from promptlift.export.dspy_lm import has_address
from promptlift.grading import Grader, resolve_graders
from promptlift.grading.lookup import graders_beside
from promptlift.judging.grader import NAME, JudgeGrader
from promptlift.judging.judge import Judge
from promptlift.measure.runner import Runner
from promptlift.models import Ledger, ModelSpec, NoReplyError, Reply, Request
from promptlift.models.call import FINISHES
from promptlift.models.compatible import KEY_VARIABLE
from promptlift.models.messages import assistant_turn, calls_of, text_of
from promptlift.models.pool import Client, ModelPool
from promptlift.programs import Program, Stage

SETUP_FILE = "promptlift.json"


class ModelSetup(BaseModel):
    """How one of a run's models is reached again."""

    model: ModelSpec
    ollama_host: str | None
    dspy_route: dict[str, Any] | None = None
    """The arguments of the `dspy.LM`, where the model was one."""

    def client(self) -> Client:
        if self.ollama_host:
            os.environ["OLLAMA_HOST"] = self.ollama_host
        # promptfoo has a cache of its own.
        spec = self.model.model_copy(update={"cache": False})
        pool = ModelPool(Ledger(), spec)
        if (route := self.dspy_route) is None:
            return Client(pool.open(spec), pool)
        import dspy

        key = {"api_key": os.environ.get(KEY_VARIABLE, "none")} if has_address(route) else {}
        return Client(pool.open(spec, dspy.LM(spec.name, **route, **key)), pool)


class JudgeSetup(ModelSetup):
    judge: Judge


class Setup(ModelSetup):
    task: Task
    stage: Stage
    """It says how a reply becomes an answer."""
    tools: list[dict[str, Any]] = []
    params: dict[str, Any] = {}
    grader_files: list[str]
    """Each is `FILE.py` or `FILE.py:NAME`."""
    judging: JudgeSetup | None = None


class TestCase(BaseModel):
    """A test's one variable."""

    example: Example
    messages: list[str | dict[str, Any]]
    """The messages that differ from row to row, or only their texts if nothing else differs."""
    answer_schema: dict[str, Any] | None = None


class Hooks:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.setup = Setup.model_validate_json((folder / SETUP_FILE).read_bytes())

    def get_assert(self, output: Any, context: dict[str, Any]) -> dict[str, Any]:
        """Score a reply as a run does, by replaying it to the stage."""
        example = TestCase.model_validate_json(context["vars"]["row"]).example
        response = context.get("providerResponse") or {}
        reply = as_reply(output, response, bool(self.tools_for(example)))
        program = Program(stages={"answer": self.setup.stage}, tool_definitions=self.setup.tools)
        dataset = Dataset("", self.setup.task, [example], self.graders)
        outcome = Runner(program, lambda request: reply, dataset)(example)
        return {"pass": outcome.quality == 1, "score": outcome.quality, "reason": outcome.reason}

    def call_api(
        self, prompt: str, options: dict[str, Any], context: dict[str, Any]
    ) -> dict[str, Any]:
        case = TestCase.model_validate_json(context["vars"]["row"])
        request = Request(
            json.loads(prompt),
            case.answer_schema,
            options["config"]["temperature"],
            options["config"]["max_tokens"],
            sample=context.get("repeatIndex") or 0,
            tools=self.tools_for(case.example),
            params=self.setup.params or None,
        )
        try:
            reply = self.complete(request)
        except (PromptliftError, NoReplyError) as error:
            return {"error": str(error)}
        if reply.finish == "rejected":
            return {"error": reply.detail}
        tokens = {"prompt": reply.input_tokens, "completion": reply.output_tokens}
        return {
            "output": assistant_turn(reply.text, reply.tool_calls)
            if reply.tool_calls
            else reply.text,
            "finishReason": reply.finish,
            "isRefusal": reply.finish == "refused",
            "tokenUsage": {**tokens, "total": sum(tokens.values())},
        }

    def tools_for(self, example: Example) -> list[dict[str, Any]] | None:
        return (example.tools or self.setup.tools or None) if self.setup.stage.calls_tools else None

    @cached_property
    def graders(self) -> dict[str, Grader]:
        entries = [str(self.folder / entry) for entry in self.setup.grader_files]
        graders = graders_beside(entries) | resolve_graders(entries)
        if judging := self.setup.judging:
            graders[NAME] = JudgeGrader.of(judging.judge, judging.client())
        return graders

    @cached_property
    def complete(self) -> Client:
        return self.setup.client()


def as_reply(output: Any, response: dict[str, Any], had_tools: bool) -> Reply:
    finish = FINISHES.get(response.get("finishReason", ""), "stop")
    tokens = response.get("tokenUsage", {}).get("completion", 0)
    reply = Reply("", "refused" if response.get("isRefusal") else finish, output_tokens=tokens)
    # promptfoo gives a reply with tool calls as those alone or, if it has text too, as a message.
    match output if had_tools else None:
        case [{"function": _}, *_]:
            return reply._replace(tool_calls=calls_of({"tool_calls": output}))
        case {"tool_calls": [_, *_]}:
            return reply._replace(text=text_of(output), tool_calls=calls_of(output))
    return reply._replace(text=as_text(output))
