"""The search for the cheapest program that is as good as the one that a user ships."""

from dataclasses import replace
from typing import Any, ClassVar

from promptlift.data import Example
from promptlift.measure import metrics
from promptlift.measure.outcome import Outcome
from promptlift.measure.runner import Runner
from promptlift.measure.threads import for_each
from promptlift.optimizers.cheaper.cuts import Cuts
from promptlift.optimizers.cheaper.parts import parts_of
from promptlift.optimizers.cheaper.trials import Trials
from promptlift.optimizers.presets import Optimizer, Preset
from promptlift.optimizers.race.demos import with_whole_pool
from promptlift.optimizers.search import BudgetSpent, Search
from promptlift.programs import AnyProgram
from promptlift.programs.shown import seen_groups

TRIALS_IN_BUDGET = 6
FEWEST_ROWS, MOST_ROWS = 12, 200


class Cheaper(Preset):
    """Cuts a program for as long as its loss on train rows stays within the margin."""

    explains_itself: ClassVar[bool] = True
    optimizer: str = "cheaper"
    margin: float
    keep: list[str] = []

    @property
    def uses_dspy(self) -> bool:
        return False

    def load(self) -> Optimizer:
        return self.cheapest

    def cheapest(self, program: AnyProgram, search: Search) -> AnyProgram:
        learning, rows = divide(program, search)
        if not rows or search.affordable(program) < 2 * len(rows):
            search.note("Nothing was tried: that takes more train rows, or a larger budget.")
            return program
        trials = Trials(search, rows, self.shipped_outcomes(program, rows, search), self.margin)
        if metrics.quality(search.train, rows, trials.shipped) <= self.margin:
            search.note("Nothing was cut: the baseline scores too little for a loss to show.")
            return program
        cuts = Cuts(self.start(program, trials), trials, learning, self.keep)
        try:
            cuts.make_all()
        except BudgetSpent:
            search.note("The budget ran out before all cuts were tried. More may be possible.")
        return with_whole_pool(cuts.program, program, search)

    def shipped_outcomes(
        self, program: AnyProgram, rows: list[Example], search: Search
    ) -> list[Outcome]:
        return search.evaluate([program], rows)[0]

    def start(self, program: AnyProgram, trials: Trials) -> AnyProgram:
        return program


class SteppingDown(Cheaper):
    """On another model than the shipped one, where the program may have to be improved first."""

    shipped: Any
    """The arm that has the shipped `program` and `model`."""
    improver: Preset

    @property
    def most_demos(self) -> int:
        return self.improver.most_demos

    @property
    def uses_dspy(self) -> bool:
        return self.improver.uses_dspy

    def load(self) -> Optimizer:
        self.improver.load()
        return self.cheapest

    def shipped_outcomes(
        self, program: AnyProgram, rows: list[Example], search: Search
    ) -> list[Outcome]:
        client = replace(search.budgeted, model=self.shipped.model)
        runner = Runner(self.shipped.program, client, search.train, search.judge)
        done: dict[str, Outcome] = {}
        for_each(rows, lambda row: done.update({row.id: runner(row)}), client.model.concurrency)
        return [done[row.id] for row in rows]

    def start(self, program: AnyProgram, trials: Trials) -> AnyProgram:
        if (trial := trials.run(program)).holds:
            return program
        search = trials.search
        search.note(
            f"As it is, the prompt loses {-trial.gain:.3f} on this model, so "
            f"{self.improver.optimizer} searched for a better one."
        )
        search.settings = self.improver.settings
        return self.improver.load()(program, search)


def divide(program: AnyProgram, search: Search) -> tuple[list[Example], list[Example]]:
    """Rows to write descriptions from, and rows for trials, none of which the program shows."""
    seen = seen_groups([program], search.train)
    rows = [row for group in search.shuffled_groups() for row in group]
    size = min(MOST_ROWS, max(FEWEST_ROWS, search.affordable(program) // TRIALS_IN_BUDGET))
    if any(part.answer is not None for part in parts_of(program)):
        size = min(size, len(rows) // 2)
    tried = [row for row in rows if row.group not in seen][:size]
    groups = {row.group for row in tried}
    return [row for row in rows if row.group not in groups], search.random.sample(tried, len(tried))
