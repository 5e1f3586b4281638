"""A run's rows: two arms side by side, from one run or from two, filtered and paged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from statistics import fmean
from typing import NamedTuple

from promptlift.data import Example
from promptlift.data.example import sorted_json
from promptlift.errors import PromptliftError
from promptlift.measure.statistics import ROUNDING, Comparison, compare
from promptlift.records.findings import quality_of
from promptlift.records.run import Arm, Run
from promptlift.records.store import RowScore, Store, StoredOutcome

PAGE_SIZE = 25


class Pair(NamedTuple):
    """One row's position and score on each side."""

    positions: tuple[int, int]
    before: RowScore
    after: RowScore


FILTERS: dict[str, Callable[[Pair], bool]] = {
    "all": lambda pair: True,
    "fixed": lambda pair: pair.after.quality > pair.before.quality + ROUNDING,
    "broken": lambda pair: pair.after.quality < pair.before.quality - ROUNDING,
    "failed": lambda pair: pair.after.quality < 1,
    "unstable": lambda pair: pair.after.answers > 1,
}


@dataclass(frozen=True)
class Answer:
    """What one arm made of one row."""

    arm: Arm
    repeats: list[StoredOutcome]

    @property
    def quality(self) -> float:
        return fmean(outcome.quality for outcome in self.repeats)

    @property
    def worst(self) -> StoredOutcome:
        return min(self.repeats, key=lambda outcome: outcome.quality)

    @property
    def distinct(self) -> list[tuple[StoredOutcome, list[int]]]:
        """Each different outcome, with the numbers of the repeats that had it."""
        numbers: dict[int, list[int]] = {}
        for number, outcome in enumerate(self.repeats, 1):
            numbers.setdefault(self.repeats.index(outcome), []).append(number)
        return [(self.repeats[first], own) for first, own in numbers.items()]


@dataclass(frozen=True)
class RowAnswers:
    position: int
    example: Example
    answers: list[Answer]


@dataclass(frozen=True)
class RunArm:
    run: Run
    arm: Arm

    def scores(self, store: Store) -> dict[int, RowScore]:
        return store.scores(self.run.run_id, self.number)

    def answer(self, store: Store, position: int) -> Answer:
        return Answer(self.arm, store.outcomes(self.run.run_id, self.number, position))

    @cached_property
    def number(self) -> int:
        return [arm.name for arm in self.run.results].index(self.arm.name)


@dataclass(frozen=True)
class Page:
    show: str
    number: int
    last: int
    rows: list[RowAnswers]


@dataclass
class Pairing:
    """Two arms on the rows that both scored. With a run's only arm, both sides are that arm."""

    store: Store
    before: RunArm
    after: RunArm

    @property
    def sides(self) -> list[RunArm]:
        return [self.after] if self.before == self.after else [self.before, self.after]

    @property
    def is_private(self) -> bool:
        return any(side.run.dataset.private for side in self.sides)

    @cached_property
    def pairs(self) -> list[Pair]:
        before, after = self.before.scores(self.store), self.after.scores(self.store)
        if self.before.run.run_id == self.after.run.run_id:
            shared = [(at, at) for at in after]
        else:
            earlier = self.store.examples(self.before.run.run_id)
            positions = {identity(row): at for at, row in enumerate(earlier)}
            keys = map(identity, self._examples)
            shared = [(positions[key], at) for at, key in enumerate(keys) if key in positions]
        return [Pair((a, b), before[a], after[b]) for a, b in shared if a in before and b in after]

    @cached_property
    def counts(self) -> dict[str, int]:
        names = [name for name in FILTERS if len(self.sides) > 1 or name not in ("fixed", "broken")]
        return {name: sum(map(FILTERS[name], self.pairs)) for name in names}

    @property
    def qualities(self) -> tuple[float, float]:
        """Of each side, on the shared rows alone."""
        pairs = self.pairs
        return fmean(p.before.quality for p in pairs), fmean(p.after.quality for p in pairs)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the two sides cannot be judged against each other, if they cannot."""
        if not self.pairs:
            return "These runs scored no row in common, so neither can be called better."
        if grading_of(self.before.run) != grading_of(self.after.run):
            return "These runs were graded differently, so neither can be called better."
        return None

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.obstacle:
            return None
        return compare(
            [pair.after.quality for pair in self.pairs],
            [pair.before.quality for pair in self.pairs],
            [self._examples[pair.positions[1]].group for pair in self.pairs],
        )

    def page(self, show: str = "all", number: int = 1) -> Page:
        """A page of the rows that pass a filter. A private dataset shows none."""
        if show not in FILTERS:
            raise PromptliftError(f"There is no filter {show!r}. Choose from {', '.join(FILTERS)}.")
        pairs = [] if self.is_private else list(filter(FILTERS[show], self.pairs))
        last = max(1, ceil(len(pairs) / PAGE_SIZE))
        number = min(max(number, 1), last)
        shown = pairs[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return Page(show, number, last, list(map(self._row, shown)))

    def worst(self, count: int) -> list[RowAnswers]:
        """The rows on which the second side scored lowest. A private dataset shows none."""
        failed = [] if self.is_private else filter(FILTERS["failed"], self.pairs)
        return list(map(self._row, sorted(failed, key=lambda pair: pair.after.quality)[:count]))

    def _row(self, pair: Pair) -> RowAnswers:
        position = pair.positions[1]
        (example,) = self.store.examples(self.after.run.run_id, [position])
        places = zip(self.sides, pair.positions, strict=False)
        return RowAnswers(position, example, [side.answer(self.store, at) for side, at in places])

    @cached_property
    def _examples(self) -> list[Example]:
        return self.store.examples(self.after.run.run_id)


def identity(row: Example) -> tuple[str, str, str]:
    return row.id, row.input, sorted_json((row.expected, row.grader_options))


def grading_of(run: Run) -> object:
    return run.dataset.headline, run.dataset.task.gates, run.dataset.task.grader_options


def challenger(run: Run) -> Arm:
    """The arm to look at first: the winner or, where the baseline held, the best of the rest."""
    baseline, *rivals = run.results
    if (winner := run.arm()) is not baseline:
        return winner
    return max(rivals, key=quality_of, default=baseline)


def against_baseline(store: Store, run: Run, arm: str | None = None) -> Pairing:
    """An arm, by default the challenger, beside its run's baseline."""
    chosen = challenger(run) if arm is None or run.winner is None else run.arm(arm)
    return Pairing(store, RunArm(run, run.results[0]), RunArm(run, chosen))


def compare_runs(store: Store, run_ids: list[str]) -> Pairing:
    """The winners of two runs, the older first."""
    if len(set(run_ids)) != 2:
        raise PromptliftError("Tick exactly two runs to compare.")
    runs = sorted(map(store.load, set(run_ids)), key=lambda run: run.created)
    return Pairing(store, *(RunArm(run, run.arm()) for run in runs))


def every_arm(store: Store, run: Run, position: int | None = None) -> Iterator[RowAnswers]:
    """Each row of a complete run, or the one at a position, with every arm's answer."""
    if run.dataset.private:
        raise PromptliftError(f"{run.dataset.name} is private, so its rows are not shown.")
    if run.winner is None:
        raise PromptliftError(f"Run {run.run_id} is incomplete. Its rows come when it has ended.")
    if position is not None and not 0 <= position < run.n:
        raise PromptliftError(f"Run {run.run_id} has no row at position {position}.")
    sides = [RunArm(run, arm) for arm in run.results]
    examples = store.examples(run.run_id, None if position is None else [position])
    for at, example in enumerate(examples, position or 0):
        yield RowAnswers(at, example, [side.answer(store, at) for side in sides])
