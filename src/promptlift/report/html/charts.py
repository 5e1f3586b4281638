"""The geometry of the charts. Positions are shares of a plot, so text keeps its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from promptlift.experiments.run import Arm
from promptlift.measure.statistics import Comparison

MOST_STEPS = 4
SHADES = 5
NARROWEST_PLOT, PLOT_HEIGHT = 300, 220
LETTER_WIDTH, LINE_HEIGHT, LONGEST_LABEL = 7, 14, 24
"""In pixels, for keeping labels apart."""


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


@dataclass(frozen=True)
class Axis:
    """A scale that includes zero, and ends on round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        low, high = min(0, *values), max(0, *values)
        rough = (high - low or 1) / MOST_STEPS
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        return cls([at * step for at in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def gain_axis(judged: Sequence[Arm | Comparison]) -> Axis:
    """Holds every gain's interval, and its noise band."""
    ends = [0.0]
    for each in judged:
        if each.gain and each.threshold is not None:
            ends += [each.gain.low, each.gain.high, -each.threshold, each.threshold]
    return Axis.over(ends)


@dataclass(frozen=True)
class Point:
    arm: Arm
    x: float
    y: float
    """From the top."""
    label: str
    """Empty where it would cover another."""

    @property
    def reads_left(self) -> bool:
        return self.x > 0.55

    @property
    def span(self) -> tuple[float, float]:
        width = (len(self.label) * LETTER_WIDTH + 10) / NARROWEST_PLOT
        return (self.x - width, self.x) if self.reads_left else (self.x, self.x + width)

    def covers(self, other: "Point") -> bool:
        is_level = abs(self.y - other.y) * PLOT_HEIGHT < LINE_HEIGHT
        return is_level and self.span[0] < other.span[1] and other.span[0] < self.span[1]


def scatter(arms: Sequence[Arm]) -> tuple[Axis, list[Point]]:
    """Quality against tokens. Where labels collide, the earlier arm keeps its own."""
    axis = Axis.over([1.05 * (arm.tokens_per_example or 0) for arm in arms])
    points: list[Point] = []
    for arm in arms:
        x, y = (
            axis.share(arm.tokens_per_example or 0),
            1 - (arm.quality.value if arm.quality else 0),
        )
        point = Point(arm, x, y, arm.name[:LONGEST_LABEL])
        is_hidden = any(other.label and point.covers(other) for other in points)
        points.append(Point(arm, x, y, "") if is_hidden else point)
    return axis, points


def shade(count: int, total: int) -> int:
    """From 0, for an empty cell of a confusion matrix, to SHADES for a whole row's replies."""
    return math.ceil(SHADES * count / total) if total else 0
