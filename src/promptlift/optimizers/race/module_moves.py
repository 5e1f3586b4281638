"""The changes that a race tries on a user's DSPy module, for each of its predictors."""

from collections.abc import Sequence
from typing import Any

from promptlift.data import Example
from promptlift.optimizers.race.conventions import conventions
from promptlift.optimizers.race.demos import covering
from promptlift.optimizers.race.heats import Candidate
from promptlift.optimizers.race.moves import FAILURES_SHOWN
from promptlift.optimizers.rewriting import Failure, added_to, changed, rewrite
from promptlift.optimizers.search import Search
from promptlift.programs import UserProgram

Demos = dict[str, list[dict[str, Any]]]

TRACED_SHARE = 0.15
"""Of the rows that the budget can run, for collecting the module's own right runs."""


class ModuleMoves:
    def __init__(self, rows: list[Example], search: Search) -> None:
        self.rows, self.search, self.count = rows, search, search.settings["fixed_demos"] // 4
        self.traced: list[tuple[Example, Demos]] = []

    def openings(self, start: UserProgram) -> list[Candidate]:
        if not self.search.demos:
            return []
        self.collect_traces(start)
        traced = self.from_traces(start, self.count) + self.from_traces(start, self.count // 2)
        return self.from_gold(start, 2 * self.count) + traced + self.from_gold(start, self.count)

    def refinements(self, leader: UserProgram, failed: list[Failure]) -> list[Candidate]:
        moves = []
        if rules := "\n".join(conventions(self.search.train, self.rows, failed)):
            name, instruction = list(leader.instructions.items())[-1]
            instruction = added_to(instruction, rules, leader.keep.get(name, []))
            noted = leader.with_instruction(name, instruction)
            moves.append(Candidate(f"rules read off the gold, for `{name}`", noted))
        if self.search.demos:
            moves += self.from_gold(leader, self.count, [row for row, _ in failed])
            moves += self.from_traces(leader, self.count)
        return moves

    def repairs(self, leader: UserProgram, name: str, failed: list[Failure]) -> list[Candidate]:
        shown = self.search.random.sample(failed, min(FAILURES_SHOWN, len(failed)))
        program = rewrite(leader, name, shown, self.search)
        return [Candidate(changed(name, self.search), program)] if program else []

    def with_all_train_rows(self, winner: UserProgram, start: UserProgram) -> UserProgram:
        return winner

    def collect_traces(self, program: UserProgram) -> None:
        """What each predictor was given and gave, on the rows that the module gets right."""
        from promptlift.programs.user_objects import as_json

        rows = self.rows[: int(self.search.affordable(program) * TRACED_SHARE)]
        for row, outcome in zip(rows, self.search.evaluate([program], rows)[0], strict=True):
            if outcome.quality == 1:
                steps = {name: fields for name, fields in outcome.demos if name in program.state}
                demos = {name: [as_json(own | {"augmented": True})] for name, own in steps.items()}
                self.traced.append((row, demos))

    def from_traces(self, program: UserProgram, count: int) -> list[Candidate]:
        by_id = {row.id: demos for row, demos in self.traced}
        rows = [row for row, _ in self.traced]
        chosen = [
            by_id[row.id] for row in covering(rows, count, self.search.train, self.search.random)
        ]
        demos = {
            name: shown
            for name in program.instructions
            if (shown := [demo for each in chosen for demo in each.get(name, ())])
        }
        what = f"{len(chosen)} of its own right runs as demos"
        return [Candidate(what, program.with_demos(demos))] if demos else []

    def from_gold(
        self, program: UserProgram, count: int, failed: Sequence[Example] = ()
    ) -> list[Candidate]:
        """Labelled rows, for each predictor that gives a field which the rows hold."""
        from promptlift.programs.user_inputs import labelled_demos

        rows = covering(self.rows, count, self.search.train, self.search.random, failed)
        demos = labelled_demos(program, rows, self.search.train)
        what = f"{len(rows)} labelled rows as demos of {', '.join(f'`{name}`' for name in demos)}"
        return [Candidate(what, program.with_demos(demos))] if demos else []
