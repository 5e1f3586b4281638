"""The measurement itself: every arm on every row."""

from collections.abc import Callable
from itertools import groupby

from promptlift.data import Dataset, Example
from promptlift.errors import PromptliftError
from promptlift.measure.outcome import Outcome
from promptlift.measure.paraphrases import deal, holds, reworded, wording_effect, wordings_of
from promptlift.measure.runner import Runner, for_each
from promptlift.measure.summary import row_scores, summarize
from promptlift.models import NoReplyError
from promptlift.options import Job
from promptlift.phrasing import counted
from promptlift.records.recorder import Recorder
from promptlift.records.run import Arm
from promptlift.running import recording
from promptlift.running.arms import PlannedArm

Outcomes = list[list[Outcome]]
"""One arm's outcomes, by row and then by repeat."""


class Scoring:
    def __init__(
        self, job: Job, dataset: Dataset, rows: list[Example], entries: list[PlannedArm]
    ) -> None:
        self.job, self.dataset, self.rows, self.entries = job, dataset, rows, entries
        self.wordings = wordings_of(dataset.task) if job.paraphrases else []
        self.dealt = deal(rows, len(self.wordings)) if self.wordings else [0] * len(rows)
        for entry in entries:
            if self.wordings and not holds(entry.program, dataset.task.instruction):
                raise PromptliftError(
                    f"--paraphrases rewords the task's instruction, which {entry.origin} does not "
                    "hold. Put the instruction in it word for word, or drop --paraphrases."
                )

    def measure(self, recorder: Recorder, advance: Callable[[], None]) -> list[Outcomes]:
        """A row with no reply does not keep the others from theirs."""
        rows, repeats = self.rows, range(self.job.repeats)
        runners = list(map(self._runners, self.entries))
        done: dict[tuple[int, int, int], Outcome] = {}
        unanswered: list[NoReplyError] = []

        def work(attempt: tuple[int, int, int]) -> None:
            arm, position, repeat = attempt
            try:
                done[attempt] = outcome = runners[arm][self.dealt[position]](rows[position], repeat)
            except NoReplyError as error:
                unanswered.append(error)
            else:
                recorder.add(*attempt, outcome)
                outcome.calls = []  # They are in the store now, and are most of a run's memory.
            advance()

        arms, positions = range(len(runners)), range(len(rows))
        try:
            for model, own in groupby(arms, key=lambda arm: self.entries[arm].model):
                todo = ((arm, at, repeat) for arm in own for at in positions for repeat in repeats)
                for_each(todo, work, model.concurrency)
        finally:
            recorder.flush()
        if unanswered:
            raise NoReplyError(f"{counted(len(unanswered), 'call')} got no reply. {unanswered[0]}")
        return [[[done[arm, at, repeat] for repeat in repeats] for at in positions] for arm in arms]

    def arm_of(self, entry: PlannedArm, outcomes: Outcomes) -> Arm:
        has_labels = self.dataset.headline == "label_accuracy"
        arm = recording.arm_of(entry, summarize(self.rows, outcomes, has_labels, entry.model.price))
        has_schema = entry.program.answer_schema or any(row.response_schema for row in self.rows)
        arm.constrained = bool(
            has_schema and entry.program.enforce_schema and not arm.unconstrained
        )
        if self.wordings and holds(entry.program, self.dataset.task.instruction):
            arm.wording = wording_effect(row_scores(outcomes), self.dealt)
        return arm

    def _runners(self, entry: PlannedArm) -> list[Runner]:
        """One for each wording."""
        instruction = self.dataset.task.instruction
        programs = [reworded(entry.program, instruction, each) for each in self.wordings]
        return [
            Runner(program, entry.model.complete, self.dataset)
            for program in programs or [entry.program]
        ]
