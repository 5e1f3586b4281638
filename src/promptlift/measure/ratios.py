"""A figure as a mean of ratios, and how much each group of rows moves it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import cast

from promptlift.grouping import grouped

Ratios = dict[str, tuple[float, float]]
"""By a ratio's name, what is added above and below its line: hits and tries."""
Counts = float | Ratios
"""What one row adds to a figure. A plain score adds to the only ratio of a mean."""


@dataclass(frozen=True)
class Figure:
    value: float
    shifts: dict[str, float]
    """For each group that bears on the value, how far it falls when the group is left out."""
    groups: float
    """How many groups of equal weight these are worth."""

    def __add__(self, other: "Figure") -> "Figure":
        shifts = dict(self.shifts)
        for group, shift in other.shifts.items():
            shifts[group] = shifts.get(group, 0.0) + shift
        return Figure(self.value + other.value, shifts, min(self.groups, other.groups))

    def __neg__(self) -> "Figure":
        shifts = {group: -shift for group, shift in self.shifts.items()}
        return Figure(-self.value, shifts, self.groups)

    def __sub__(self, other: "Figure") -> "Figure":
        return self + -other

    @cached_property
    def deviations(self) -> list[float]:
        """One for each group. For a mean of equal groups, the group's score less the mean."""
        centre = fmean(self.shifts.values()) if self.shifts else 0.0
        return [(len(self.shifts) - 1) * (shift - centre) for shift in self.shifts.values()]

    @property
    def standard_error(self) -> float:
        return math.hypot(*self.deviations) / max(1, len(self.shifts))


def as_ratios(counts: Counts) -> Ratios:
    return counts if isinstance(counts, dict) else {"": (counts, 1.0)}


def add_up(rows: Iterable[Counts]) -> Ratios:
    totals: Ratios = {}
    for counts in rows:
        for name, (hits, tries) in as_ratios(counts).items():
            all_hits, all_tries = totals.get(name, (0.0, 0.0))
            totals[name] = all_hits + hits, all_tries + tries
    return totals


def value_of(rows: Iterable[Counts]) -> float:
    """The mean of the ratios that the rows add up to, or 0 if they add to none."""
    totals = add_up(rows)
    return fmean(hits / tries for hits, tries in totals.values()) if totals else 0.0


def figure_of(rows: Sequence[Counts], groups: Sequence[str]) -> Figure:
    if rows and not isinstance(rows[0], dict):
        return _mean(cast(Sequence[float], rows), groups)
    totals = add_up(rows)
    value = value_of([totals])
    shifts, weights = {}, []
    for group, own in grouped(zip(groups, rows, strict=True)).items():
        if part := add_up(own):
            shifts[group], weight = _leave_out(part, totals, value)
            weights.append(weight)
    return Figure(value, shifts, effective_number(weights))


def effective_number(weights: Iterable[float]) -> float:
    """How many parts of equal weight would give a mean as steady as these do."""
    weights = list(weights)
    return sum(weights) ** 2 / sum(weight**2 for weight in weights) if weights else 0.0


def _mean(scores: Sequence[float], groups: Sequence[str]) -> Figure:
    """The same for plain scores, in a third of the time."""
    mean, sizes, shifts = fmean(scores), Counter(groups), dict.fromkeys(groups, 0.0)
    for score, group in zip(scores, groups, strict=True):
        shifts[group] += (score - mean) / (len(scores) - sizes[group] or math.inf)
    return Figure(mean, shifts, effective_number(sizes.values()))


def _leave_out(part: Ratios, totals: Ratios, value: float) -> tuple[float, float]:
    """How far the value falls without a part of the totals, and that part's weight in them."""
    fall, weight, left = 0.0, 0.0, len(totals)
    for name, (hits, tries) in part.items():
        all_hits, all_tries = totals[name]
        weight += tries / all_tries
        if math.isclose(tries, all_tries):
            fall, left = fall + all_hits / all_tries - value, left - 1
        else:
            fall += all_hits / all_tries - (all_hits - hits) / (all_tries - tries)
    return fall / max(1, left), weight
