"""A judge as the grader that gives every row its quality."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import ClassVar, Self

from promptlift.data import Dataset, Example
from promptlift.data.example import to_json
from promptlift.data.names import called
from promptlift.errors import PromptliftError
from promptlift.grading import Grader, ParsedReply, Score
from promptlift.grading.base import ByName, Values
from promptlift.judging.case import CONTEXTS, Case
from promptlift.judging.judge import Judge, Ruling, read_ruling
from promptlift.models import NoReplyError, Reply, Request
from promptlift.models.call import THINKING_TOKENS
from promptlift.models.pool import Client
from promptlift.programs import Attempt
from promptlift.programs.attempt import FAILURES

NAME = "judge"
RETRY_TEMPERATURE = 0.7
"""At 0, a model that gave no verdict would give the same reply again."""


def _reads_the_reply(output: str) -> None: ...


@dataclass(frozen=True)
class JudgeGrader(Grader):
    """It can tell which rows it grades, and needs a client to grade them."""

    judge: Judge = field(kw_only=True)
    client: Client | None = field(default=None, compare=False)

    built_in: ClassVar[bool] = False

    @classmethod
    def of(cls, judge: Judge, client: Client | None = None) -> Self:
        asked = judge.program.model_dump(include={"stages", "answer_schema"}, exclude_defaults=True)
        code = to_json([judge.kind, asked, client and client.model.name])
        help, run = "A model's verdict on the reply.", ByName(_reads_the_reply)
        return cls(NAME, help, run, expects="prose", code=code, judge=judge, client=client)

    @property
    def needs_gold(self) -> bool:
        return self.judge.kind == "correct"

    def applies(self, values: Values) -> bool:
        return values["expected"] is not None or not self.needs_gold

    def score(self, values: Values) -> Score | None:
        if not self.applies(values):
            return None
        if values["_is_empty"]:
            return Score(0.0)
        row = values["input"], values["expected"], values["_row"].columns
        passes, explanation = self._ruling(self.judge.case(*row, values["output"]))
        said = "The judge passes it" if passes else "The judge fails it"
        return Score(float(passes), f"{said}: {explanation}" if explanation else f"{said}.")

    def request(self, case: Case, draw: int = 0) -> Request:
        program = self.judge.program
        request = Attempt(program, None, {"input": case.text}).request(program.answering, draw=draw)
        return request._replace(temperature=RETRY_TEMPERATURE) if draw else request

    def is_free(self, row: Example, reply: Reply) -> bool:
        """Whether the reply can be graded with no new call."""
        if not (self.client and reply.finish == "stop" and (text := ParsedReply(reply.text).text)):
            return not reply.tool_calls
        case = self.judge.case(row.input, row.expected, row.columns, text)
        cached = self.client.model.peek(self.request(case))
        return bool(cached and ruling_in(cached))

    def _ruling(self, case: Case) -> Ruling:
        """Passes over cached replies that hold no verdict, so that each run makes one new try."""
        if not (client := self.client):
            raise PromptliftError("A judge grades replies only in a run, which gives it a model.")
        for draw in count():
            request = self.request(case, draw)
            # A run raises the limit of a judge that thinks, so an earlier try may have had either.
            raised = request._replace(max_tokens=THINKING_TOKENS)
            is_new_try = draw and not any(map(client.model.cached, (request, raised)))
            reply = client(request)
            if ruling := ruling_in(reply):
                return ruling
            if is_new_try:
                break
        raise NoReplyError(
            f"The judge, {client.model.name}, gave no verdict: {fault_in(reply)}. If that lasts, "
            "choose another --judge-model."
        )


def ruling_in(reply: Reply) -> Ruling | None:
    return read_ruling(reply.text) if reply.finish == "stop" else None


def fault_in(reply: Reply) -> str:
    if reply.finish == "stop":
        return "its reply was not the JSON that it was asked for"
    detail = f" ({reply.detail.rstrip('.')})" if reply.detail else ""
    return f"its call was {FAILURES[reply.finish]}{detail}"


def judge_of(dataset: Dataset) -> JudgeGrader | None:
    grader = dataset.own_graders.get(NAME)
    return grader if isinstance(grader, JudgeGrader) else None


def graded_by(dataset: Dataset, grader: JudgeGrader) -> Dataset:
    """The dataset with this judge as its metric. Its other graders still give their scores."""
    if NAME in dataset.own_graders and not judge_of(dataset):
        raise PromptliftError(f"A grader of yours is called {NAME}, as --judge is. Rename it.")
    graders = list(dict.fromkeys([NAME, *dataset.task.graders]))
    task = dataset.task.model_copy(update={"metric": NAME, "graders": graders})
    own, notes = {**dataset.own_graders, NAME: grader}, list(unseen_by(grader.judge, dataset))
    return replace(dataset, task=task, own_graders=own, inferred=dataset.inferred + notes)


def unseen_by(judge: Judge, dataset: Dataset) -> Iterator[str]:
    if judge.kind == "faithful" and not any(called(row.columns, CONTEXTS) for row in dataset):
        yield "The judge takes the input as the source, since no column is called context."
    if any(row.image_inputs for row in dataset):
        yield "The judge is shown the text of each row, and none of its images."
