"""The demos that a race tries: train rows for a prompt, and right runs too for a user's module."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Any

from promptlift.data import Example
from promptlift.data.example import as_text
from promptlift.grouping import grouped
from promptlift.optimizers.presets import DEMO_CHARACTERS
from promptlift.optimizers.race.contest import Candidate
from promptlift.optimizers.race.covering import covering, size_of
from promptlift.optimizers.search import Search
from promptlift.phrasing import counted
from promptlift.programs import AnyProgram, Program, UserProgram

FEW = 8
TRACED_ROWS = 16
ByPredictor = dict[str, list[dict[str, Any]]]


class PromptDemos:
    def __init__(self, start: Program, rows: list[Example], search: Search) -> None:
        self.search, stage = search, start.answering
        is_plain = stage.gives == "answer" and not stage.placeholders & start.stages.keys()
        takes_gold = search.demos and is_plain and start.flow == "chain" and not stage.spans
        self.rows = [row for row in rows if takes_gold and row.expected is not None]

    def first(self, leader: Program) -> Iterator[Candidate]:
        """Kinds of demos, the likeliest first."""
        yield from self.nearest(leader, self.search.settings["retrieved_demos"])
        yield from self.fixed(leader, few(self.search))

    def more(self, leader: Program, failed: Sequence[Example]) -> Iterator[Candidate]:
        if retrieved := leader.answering.retrieve:
            return self.nearest(leader, 2 * retrieved)
        return self.fixed(leader, self.search.settings["fixed_demos"], failed)

    def nearest(self, leader: Program, count: int) -> Iterator[Candidate]:
        if self.rows and not self.search.static:
            fitting = int(DEMO_CHARACTERS / fmean(map(size_of, self.rows)))
            if count := min(count, fitting):
                what = counted(count, "retrieved demo")
                yield Candidate(what, showing(leader, self.rows, self.search, count))

    def fixed(
        self, leader: Program, count: int, failed: Sequence[Example] = ()
    ) -> Iterator[Candidate]:
        if rows := covering(self.rows, count, self.search.train, self.search.random, failed):
            yield Candidate(counted(len(rows), "fixed demo"), showing(leader, rows, self.search))

    def outputs_of(self, name: str) -> dict[str, list[str]]:
        """An earlier stage writes free notes, which have no fields to describe."""
        return {}


class ModuleDemos:
    def __init__(self, start: UserProgram, rows: list[Example], search: Search) -> None:
        self.start, self.rows, self.search = start, rows, search

    def first(self, leader: UserProgram) -> Iterator[Candidate]:
        return self.kinds(leader, few(self.search), ())

    def more(self, leader: UserProgram, failed: Sequence[Example]) -> Iterator[Candidate]:
        return islice(self.kinds(leader, self.search.settings["fixed_demos"], failed), 1)

    def kinds(
        self, leader: UserProgram, count: int, failed: Sequence[Example]
    ) -> Iterator[Candidate]:
        """Only a run shows what the predictors before the last should give."""
        kinds = [self.labelled(leader, count, failed), self.traced(leader, count // 2)]
        for kind in kinds[::-1] if len(leader.instructions) > 1 else kinds:
            yield from kind if self.search.demos else ()

    def labelled(
        self, leader: UserProgram, count: int, failed: Sequence[Example]
    ) -> Iterator[Candidate]:
        """Train rows, for each predictor that gives a field which they hold."""
        from promptlift.programs.user_inputs import labelled_demos

        rows = covering(self.rows, count, self.search.train, self.search.random, failed)
        if demos := labelled_demos(leader, rows, self.search.train):
            names = ", ".join(f"`{name}`" for name in demos)
            what = f"{counted(len(rows), 'train row')} as demos of {names}"
            yield Candidate(what, leader.with_demos(demos))

    def traced(self, leader: UserProgram, count: int) -> Iterator[Candidate]:
        right = [row for row in self.rows if row.id in self.right_runs]
        rows = covering(right, count, self.search.train, self.search.random)
        if demos := self.steps_of([row.id for row in rows]):
            what = f"{len(rows)} of its own right runs as demos"
            yield Candidate(what, leader.with_demos(demos))

    def steps_of(self, ids: Sequence[str]) -> ByPredictor:
        return grouped(step for id in ids for step in self.right_runs[id].items())

    @cached_property
    def right_runs(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By row, what each predictor was given and gave, where the module is right."""
        from promptlift.programs.user_objects import as_json

        rows = self.rows[: min(TRACED_ROWS, self.search.affordable(self.start) // 2)]
        return {
            row.id: {
                name: as_json(fields | {"augmented": True})
                for name, fields in outcome.demos
                if name in self.start.instructions
            }
            for row, outcome in zip(rows, self.search.evaluate([self.start], rows)[0], strict=True)
            if outcome.quality == 1
        }

    def outputs_of(self, name: str) -> dict[str, list[str]]:
        """The values of each field that a predictor gave in right runs."""
        from promptlift.programs.user_objects import with_code

        predictors = dict(with_code(self.start).attached.named_predictors())
        steps = self.steps_of(list(self.right_runs)).get(name, [])
        fields = [each for each in predictors[name].signature.output_fields if each != "reasoning"]
        return {field: [as_text(step[field]) for step in steps] for field in fields if steps}


def few(search: Search) -> int:
    """Fixed demos to start with: enough to show every label."""
    return min(search.settings["fixed_demos"], max(FEW, len(search.train.task.labels or ())))


def retrieves(program: AnyProgram) -> bool:
    return isinstance(program, Program) and bool(program.answering.retrieve)


def showing(
    program: Program, rows: Sequence[Example], search: Search, retrieve: int = 0
) -> Program:
    stage = program.answering.showing(search.gold_demos(program, rows), retrieve)
    return program.with_stage(program.last_stage, stage)


def with_whole_pool(winner: AnyProgram, start: AnyProgram, search: Search) -> AnyProgram:
    """Once the tests are over, a pool that the search made may hold their rows too."""
    if not (isinstance(winner, Program) and isinstance(start, Program)):
        return winner
    stage = winner.answering
    if stage.retrieve and stage.demos != start.answering.demos:
        return showing(winner, search.train.examples, search, stage.retrieve)
    return winner
