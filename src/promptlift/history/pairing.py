"""A run's rows: two arms side by side, from one run or from two, filtered and paged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from statistics import fmean
from typing import NamedTuple

from promptlift.data import Example
from promptlift.errors import PromptliftError
from promptlift.grouping import grouped
from promptlift.history.results import RunArm, row_keys, variables_of
from promptlift.measure.comparable import obstacle
from promptlift.measure.judged import Judged, corrected_gain, corrected_quality
from promptlift.measure.ratios import Counts, value_of
from promptlift.measure.statistics import ROUNDING, Comparison, compare
from promptlift.records.findings import conditions_of, quality_of
from promptlift.records.replies import RowScore, StoredOutcome
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store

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

    @classmethod
    def of(cls, side: RunArm, store: Store, position: int) -> "Answer":
        return cls(side.arm, store.outcomes(side.run.run_id, side.number, position))

    @property
    def quality(self) -> float:
        return fmean(outcome.quality for outcome in self.repeats)

    @property
    def worst(self) -> StoredOutcome:
        return min(self.repeats, key=lambda outcome: outcome.quality)

    @property
    def distinct(self) -> list[tuple[StoredOutcome, list[int]]]:
        """Each different outcome, with the numbers of the repeats that had it."""
        numbers = grouped((self.repeats.index(each), n) for n, each in enumerate(self.repeats, 1))
        return [(self.repeats[first], own) for first, own in numbers.items()]


@dataclass(frozen=True)
class RowAnswers:
    position: int
    example: Example
    answers: list[Answer]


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
        sides = self.before, self.after
        before, after = (self.store.scores(side.run.run_id, side.number) for side in sides)
        if self.before.run.run_id == self.after.run.run_id:
            shared = [(at, at) for at in after]
        else:
            variables = set.intersection(*map(variables_of, self._examples))
            earlier, keys = (row_keys(rows, variables) for rows in self._examples)
            positions = {key: at for at, key in enumerate(earlier)}
            shared = [(positions[key], at) for at, key in enumerate(keys) if key in positions]
        return [Pair((a, b), before[a], after[b]) for a, b in shared if a in before and b in after]

    @cached_property
    def counts(self) -> dict[str, int]:
        names = [name for name in FILTERS if len(self.sides) > 1 or name not in ("fixed", "broken")]
        return {name: sum(map(FILTERS[name], self.pairs)) for name in names}

    @property
    def qualities(self) -> tuple[float, float]:
        """Of each side, on the shared rows alone."""
        corrected = (corrected_quality(side, self._groups).value for side in self._judged)
        before, after = corrected if self._judged else map(value_of, self._counts)
        return before, after

    @property
    def judge_note(self) -> str | None:
        """Whose figures `qualities` and `comparison` are, where a judge graded."""
        if not any(side.run.judge for side in self.sides):
            return None
        if self._judged:
            return "These figures are corrected by people's verdicts on both runs."
        return (
            "These figures are the judge's own. To correct them, give people's verdicts on a "
            "sample of the replies of both runs."
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why the two sides cannot be judged against each other, if they cannot."""
        before, after = (
            conditions_of(side.run, side.arm, self._shared(number))
            for number, side in enumerate([self.before, self.after])
        )
        reason = obstacle(before, after, shared_rows=bool(self.pairs))
        return reason and f"Neither run can be called better: {reason}."

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.obstacle:
            return None
        if self._judged:
            return corrected_gain(self._judged[1], self._judged[0], self._groups)
        before, after = self._counts
        return compare(after, before, self._groups)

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
        return RowAnswers(
            position, example, [Answer.of(side, self.store, at) for side, at in places]
        )

    def _shared(self, side: int) -> list[Example]:
        return [self._examples[side][pair.positions[side]] for pair in self.pairs]

    @cached_property
    def _examples(self) -> list[list[Example]]:
        return [side.rows(self.store) for side in (self.before, self.after)]

    @property
    def _groups(self) -> list[str]:
        return [row.group for row in self._shared(1)]

    @cached_property
    def _judged(self) -> list[Judged]:
        """Of both sides, or of neither: a judge's error on one program says little of another's."""
        sides = []
        for number, side in enumerate([self.before, self.after]):
            whole = side.judged(self.store)
            if shared := whole and whole.on([pair.positions[number] for pair in self.pairs]):
                sides.append(shared)
        return sides if len(sides) == 2 else []

    @cached_property
    def _counts(self) -> list[list[Counts]]:
        return [
            side.counts(self.store, [pair.positions[number] for pair in self.pairs])
            for number, side in enumerate([self.before, self.after])
        ]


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
        yield RowAnswers(at, example, [Answer.of(side, store, at) for side in sides])
