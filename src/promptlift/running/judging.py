"""The model that grades a run's replies, for its judge or for a user's grader that asks for one."""

from dataclasses import replace
from typing import cast

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.judging.grader import JudgeGrader, graded_by, judge_of
from promptlift.judging.judge import Judge
from promptlift.judging.sheet import read_verdicts
from promptlift.judging.spending import SubLedger
from promptlift.models import Ledger, Model, ModelSpec
from promptlift.models.call import THINKING_TOKENS
from promptlift.models.pool import Client, ModelPool, OpenModel, Send
from promptlift.options import Job
from promptlift.records.run import JudgeRecord, ModelRecord
from promptlift.running.loading import judge_named
from promptlift.running.models import ChosenModel, assisting_model


class Judging:
    """`dataset` is the given one, graded on `client`. Both `grader` and `model` may be None."""

    def __init__(
        self,
        job: Job,
        dataset: Dataset,
        answering: list[ChosenModel],
        pool: ModelPool,
        spec: ModelSpec,
        open_model: OpenModel,
        send: Send,
    ) -> None:
        self.dataset, self.client = dataset, Client(answering[0].model, pool)
        self.grader: JudgeGrader | None = None
        self.model: Model | None = None
        loaded = judge_of(dataset)
        judge = loaded.judge if loaded else judge_named(job)
        asking = {name: each for name, each in dataset.own_graders.items() if each.may_call_model}
        if job.verdicts and not judge:
            raise PromptliftError("--verdicts checks a judge, and there is none. Add --judge.")
        if job.judge_model and not (judge or asking):
            raise PromptliftError("--judge-model needs a judge. Add --judge, or leave it out.")
        self.verdicts = read_verdicts(job.verdicts) if job.verdicts else []
        if not (judge or job.judge_model):
            return

        self._ledger = SubLedger(pool.ledger)
        ledger, wanted = cast(Ledger, self._ledger), job.judge_model or (judge and judge.model)
        names = zip(answering, job.model or [None], strict=True)
        tested = (own.model for own, name in names if wanted in (None, name, own.model.name))
        if same := next(tested, None):
            self.model = open_model(same.spec, ledger, same.provider)
        else:
            self.model = assisting_model(job, ModelPool(ledger, spec, open_model), spec, wanted)
        pool.models.append(self.model)
        self.client = Client(self.model, pool)
        # The model is part of what such a grader's scores mean.
        named = {name: replace(g, code=g.code + self.model.name) for name, g in asking.items()}
        self.dataset = replace(dataset, own_graders={**dataset.own_graders, **named})
        if judge:
            self.grader = JudgeGrader.of(
                with_thinking_limit(judge, self.model), self.client.through(send)
            )
            self.dataset = graded_by(self.dataset, self.grader)

    def record(self) -> JudgeRecord | None:
        """The judge, and what it has spent so far."""
        if not (self.grader and self.model):
            return None
        judge, spent = self.grader.judge, self._ledger.own
        return JudgeRecord(
            kind=judge.kind,
            program=judge.program,
            model=ModelRecord.model_validate(self.model, from_attributes=True),
            saved_agreement=judge.agreement if judge.model == self.model.name else None,
            calls=spent.calls,
            cached=spent.cached,
            tokens=spent.tokens,
            cost=spent.cost,
        )


def with_thinking_limit(judge: Judge, model: Model) -> Judge:
    """A model's thinking counts against the limit of its reply."""
    if model.kind == "embedded" or not model.provider.traits.thinks:
        return judge
    return judge.model_copy(update={"program": judge.program.changed(max_tokens=THINKING_TOKENS)})
