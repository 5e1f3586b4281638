"""Lets DSPy's optimizers work on a Program, through the search's budget and the gateway."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dspy
from dspy.adapters.base import prompt_to_openai_messages
from dspy.utils.callback import BaseCallback

from promptlift.data import Example
from promptlift.data.schemas import closed_object
from promptlift.grading import ParsedReply
from promptlift.measure.outcome import begin, conclude
from promptlift.models.call import Reply, Request
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import Attempt, Program
from promptlift.programs.adapter import as_fields


class Escalated(BaseException):
    """Carries a failure past DSPy, which would score it as the prompt's fault and go on."""


@contextmanager
def escalating() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Escalated from error


class ProposerAdapter(dspy.JSONAdapter):
    """DSPy's own proposer prompts, held to a schema, and read so that a weak model gets by."""

    def __init__(self, search: Search) -> None:
        super().__init__()
        self.search = search

    def __call__(self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: Any) -> Any:
        names = list(signature.output_fields)
        schema = closed_object({name: {"type": "string"} for name in names})
        messages = prompt_to_openai_messages(self.format(signature, demos, inputs))
        with escalating():
            reply = self.search.propose(messages, schema)
        # With nothing usable, the instruction that was to be improved is proposed again.
        text = reply or inputs.get("basic_instruction") or inputs.get("current_instruction", "")
        data = ParsedReply(reply).data if reply else None
        fields = data if isinstance(data, dict) else {}
        return [{name: str(fields.get(name) or text) for name in names}]


class Bridge(BaseCallback):
    def __init__(self, program: Program, search: Search) -> None:
        self.program, self.search = program, search
        self.adapter = ProposerAdapter(search)
        # DSPy insists on an LM. Stages and the proposer adapter go to the gateway instead.
        self.lm = dspy.BaseLM("promptlift/gateway", cache=False)
        self.best, self.best_score = program, -1.0
        self.evaluated: set[str] = set()
        self.twins = {row.input: row for row in search.train}
        self.rows = {self.key(self.values(row)): row for row in search.train}

    def values(self, row: Example) -> dict[str, str]:
        """What DSPy passes on of a row. Rows with one input may differ in their schemas alone."""
        values = row.values
        if row.response_schema != self.twins[row.input].response_schema:
            values["response_schema"] = json.dumps(row.response_schema)
        return values

    @staticmethod
    def key(values: dict[str, str]) -> str:
        return json.dumps(values, sort_keys=True)

    def examples(self, rows: Sequence[Example]) -> list[dspy.Example]:
        examples = []
        for row in rows:
            gold = self.search.ideal_reply(self.program, row) or ""
            fields = as_fields(self.values(row))
            examples.append(dspy.Example({**fields, "output": gold}).with_inputs(*fields))
            examples[-1]._row = row
        return examples

    def begin_attempt(self, values: dict[str, str]) -> Attempt:
        return begin(self.program, self.complete, self.search.train, self.rows[self.key(values)])

    def complete(self, request: Request) -> Reply:
        with escalating():
            return self.search.complete(request)

    def metric(
        self, gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
    ) -> dspy.Prediction:
        """The task's graders as a DSPy metric. Their reason is GEPA's feedback."""
        with escalating():
            graded = self.search.train.assess(gold._row, pred.output, **pred._attempt.trace)
            outcome = conclude(pred._attempt, pred.output, graded)
        wanted = (
            f" The right reply is: {gold.output}" if outcome.quality < 1 and gold.output else ""
        )
        return dspy.Prediction(score=outcome.quality, feedback=outcome.reason + wanted)

    def consider(self, program: Program, score: float) -> None:
        """Keep the best so far, since a search that runs out of budget returns nothing."""
        if score > self.best_score:
            self.best, self.best_score = program, score

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        rows = inputs.get("devset") or instance.devset
        candidate = getattr(inputs["program"], "to_program", lambda: None)()
        key = repr((candidate, [row._row.id for row in rows]))
        if candidate is None or key not in self.evaluated:
            self.search.require(len(rows) * self.program.most_calls)
        self.evaluated.add(key)

    @contextmanager
    def compiling(self, *callbacks: BaseCallback) -> Iterator[None]:
        """The setting for `compile`: metered, and ended cleanly by the budget."""
        logging.getLogger("dspy").setLevel(logging.CRITICAL)
        settings = dspy.context(
            lm=self.lm,
            adapter=self.adapter,
            begin_attempt=self.begin_attempt,
            callbacks=[self, *callbacks],
            disable_history=True,
        )
        try:
            with settings:
                yield
        except BudgetSpent:
            pass
        except Escalated as escalated:
            raise escalated.__cause__ or escalated from None
