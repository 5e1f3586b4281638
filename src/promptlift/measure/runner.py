"""Runs one program on a row, and grades what it gives."""

from collections.abc import Callable

from promptlift.data import Dataset, Example
from promptlift.grading import Assessment
from promptlift.measure.outcome import Outcome, conclude
from promptlift.models.pool import Client
from promptlift.programs import AnyProgram, Attempt, Complete, Program, Result

GRADES_KEPT = 1024


class Runner:
    """`judge` is for the graders that call a model. A user's own code needs a `Client`."""

    def __init__(
        self, program: AnyProgram, complete: Complete, dataset: Dataset, judge: Client | None = None
    ) -> None:
        self.program, self.assess = program, Assessor(dataset, judge)
        self.model = complete.model if isinstance(complete, Client) else None
        self.predict = predictor(program, complete, dataset)

    def __call__(self, example: Example, repeat: int = 0) -> Outcome:
        result = self.predict(example, repeat)
        return conclude(result, self.assess(example, result), self.model)


def predictor(
    program: AnyProgram, complete: Complete, dataset: Dataset
) -> Callable[[Example, int], Result]:
    """A function from a row and the number of a repeat to the program's result."""
    if not isinstance(program, Program):
        from promptlift.programs.user_runner import UserRunner

        assert isinstance(complete, Client)
        return UserRunner(program, complete, dataset)
    if program.is_single_call:
        # The commonest case needs no control flow, and is spared DSPy's start-up.
        name, stage = program.last_stage, program.answering

        def answer(attempt: Attempt) -> str:
            return attempt.ask(name, stage, complete, {})
    else:
        from promptlift.programs.techniques import build

        module = build(program)

        def answer(attempt: Attempt) -> str:
            return module.answer_for(attempt, trace=None)

    def predict(example: Example, repeat: int) -> Result:
        attempt = Attempt.at(example, program, complete, repeat)
        return attempt.result(answer(attempt))

    return predict


class Assessor:
    """Grades results by a dataset's graders."""

    def __init__(self, dataset: Dataset, judge: Client | None = None) -> None:
        self.dataset, self.judge = dataset, judge
        # It reads every row, which inside the first item would look like a wait for the model.
        self._case_of = dataset.case_of
        self._graded: dict[tuple[str, str], Assessment] = {}
        asks_a_model = any(each.may_call_model for each in dataset.own_graders.values())
        self._lm = judge.lm(temperature=0.0) if judge and asks_a_model else None

    def __call__(self, example: Example, result: Result) -> Assessment:
        if result.trace or self._case_of is None:
            return self._afresh(example, result)
        # Repeats often agree, and labels have few replies, so a recent grade may serve again.
        key = self._case_of(example), result.output
        if (graded := self._graded.get(key)) is None:
            if len(self._graded) >= GRADES_KEPT:
                self._graded.clear()
            graded = self._graded[key] = self.dataset.assess(example, result.output)
        return graded

    def _afresh(self, example: Example, result: Result) -> Assessment:
        given = dict(result.trace)
        if result.prediction is not None:
            given["prediction"] = result.prediction
        if not (self.judge and self._lm):
            return self.dataset.assess(example, result.output, **given)
        from promptlift.programs.metering import metered

        with metered(self.judge, self._lm):
            return self.dataset.assess(example, result.output, lm=self._lm, **given)
