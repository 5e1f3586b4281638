"""The measurement itself: every arm on every row."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, product

from promptlift.data import Dataset, Example
from promptlift.errors import PromptliftError
from promptlift.measure.outcome import Outcome
from promptlift.measure.paraphrases import deal, holds, reworded, wording_effect, wordings_of
from promptlift.measure.runner import Runner
from promptlift.measure.summary import row_scores, summarize
from promptlift.measure.threads import for_each
from promptlift.models import Model, NoReplyError
from promptlift.models.pool import Client
from promptlift.options import Job
from promptlift.phrasing import counted
from promptlift.programs import Program
from promptlift.records.recorder import Recorder
from promptlift.records.run import Arm
from promptlift.running import recording
from promptlift.running.arms import PlannedArm
from promptlift.running.watcher import Watcher

Outcomes = list[list[Outcome]]
"""One arm's outcomes, by row and then by repeat."""
Turn = tuple[int, int, int]
"""The numbers of an arm, a row and a repeat."""


class Scoring:
    def __init__(
        self, job: Job, dataset: Dataset, rows: list[Example], arms: list[PlannedArm]
    ) -> None:
        self.job, self.dataset, self.rows, self.arms = job, dataset, rows, arms
        self.wordings = wordings_of(dataset.task) if job.paraphrases else []
        self.dealt = deal(rows, len(self.wordings)) if self.wordings else [0] * len(rows)
        self.served_by: dict[int, set[str]] = defaultdict(set)
        for arm in arms:
            if self.wordings and not self._is_reworded(arm):
                raise PromptliftError(
                    f"--paraphrases rewords the task's instruction, which {arm.origin} does not "
                    "hold. Put the instruction in it word for word, or drop --paraphrases."
                )

    def measure(
        self, clients: list[Client], judge: Client, recorder: Recorder, watcher: Watcher
    ) -> list[Outcomes]:
        """A row with no reply does not keep the others from theirs."""
        rows, repeats = self.rows, range(self.job.repeats)
        runners = [self._runners(*each, judge) for each in zip(self.arms, clients, strict=True)]
        done: dict[Turn, Outcome] = {}
        unanswered: list[NoReplyError] = []

        def work(turn: Turn) -> None:
            arm, position, repeat = turn
            try:
                done[turn] = outcome = runners[arm][self.dealt[position]](rows[position], repeat)
            except NoReplyError as error:
                unanswered.append(error)
            else:
                recorder.add(*turn, outcome)
                self.served_by[arm].update(call.reply.model for call in outcome.calls)
                watcher.scored(self.arms[arm].name, rows[position], outcome)
                watcher.advance()
                # They are in the store now, and are most of a run's memory.
                outcome.calls, outcome.demos = [], []

        numbers = range(len(self.arms))
        try:
            for model, own in groupby(numbers, key=lambda arm: self.arms[arm].model):
                for_each(self._turns(list(own), model), work, model.concurrency)
        finally:
            recorder.flush()
        if unanswered:
            raise NoReplyError(f"{counted(len(unanswered), 'call')} got no reply. {unanswered[0]}")
        positions = range(len(rows))
        return [[[done[arm, at, each] for each in repeats] for at in positions] for arm in numbers]

    def results(self, outcomes: list[Outcomes]) -> list[Arm]:
        return [self._result(number, own) for number, own in enumerate(outcomes)]

    def notes(self, raised_limits: dict[Model, int]) -> Iterator[str]:
        for model, limit in raised_limits.items():
            yield (
                f"{model.name} ran into the limit on the length of a reply, so that was raised to "
                f"{limit:,} tokens. --max-tokens sets another."
            )
        for number, arm in enumerate(self.arms):
            if not self.served_by[number]:
                yield (
                    f"{arm.origin} made no call through DSPy, so its calls, if any, were not "
                    "cached, capped or counted, and did not go to the model named here."
                )

    def _turns(self, arms: list[int], model: Model) -> Iterator[Turn]:
        positions, repeats = range(len(self.rows)), range(self.job.repeats)
        if model.kind == "embedded":  # One arm's rows share the start of their prompts.
            return product(arms, positions, repeats)
        # Arms take turns row by row, so that a server's bad minutes fall on all alike.
        return ((arm, at, repeat) for at in positions for arm in arms for repeat in repeats)

    def _result(self, number: int, outcomes: Outcomes) -> Arm:
        planned, program = self.arms[number], self.arms[number].program
        arm = recording.arm_of(planned, summarize(self.rows, outcomes, self.dataset))
        arm.served_by = sorted(self.served_by[number] - {""})
        arm.constrained = None  # A user's code formats its own replies.
        if isinstance(program, Program):
            has_schema = program.answer_schema or any(row.response_schema for row in self.rows)
            is_asked = bool(has_schema and program.enforce_schema)
            arm.unconstrained |= is_asked and planned.model.ignores_schemas
            arm.constrained = is_asked and not arm.unconstrained
        if self.wordings and self._is_reworded(planned):
            arm.wording = wording_effect(row_scores(outcomes), self.dealt)
        return arm

    def _is_reworded(self, arm: PlannedArm) -> bool:
        instruction = self.dataset.task.instruction
        return isinstance(arm.program, Program) and holds(arm.program, instruction)

    def _runners(self, arm: PlannedArm, client: Client, judge: Client) -> list[Runner]:
        """One for each wording."""
        programs = [arm.program]
        if self.wordings and isinstance(arm.program, Program):
            instruction = self.dataset.task.instruction
            programs = [reworded(arm.program, instruction, each) for each in self.wordings]
        return [Runner(program, client, self.dataset, judge) for program in programs]
