"""The geometry of the charts. Positions are shares of a plot, so text keeps its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from promptlift.measure.statistics import Comparison
from promptlift.records.findings import quality_of
from promptlift.records.run import Arm, Run
from promptlift.records.savings import cost_of, is_priced
from promptlift.report.axis import Axis

SHADES = 5
NARROWEST_PLOT, PLOT_HEIGHT = 300, 220
LETTER_WIDTH, LINE_HEIGHT, LONGEST_LABEL = 7, 12, 20
"""In pixels, for keeping labels apart."""


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def gain_axis(judged: Sequence[Arm | Comparison]) -> Axis:
    """Holds every gain's interval, and its noise band."""
    ends = [0.0]
    for each in judged:
        if each.gain and each.threshold is not None:
            ends += [each.gain.low, each.gain.high, -each.threshold, each.threshold]
    return Axis.over(ends)


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def meets(self, other: "Box") -> bool:
        across = self.left < other.left + other.width and other.left < self.left + self.width
        return across and self.top < other.top + other.height and other.top < self.top + self.height


class Placing(NamedTuple):
    """Where a label stands, from its dot."""

    dx: int
    dy: int
    anchor: str


PLACINGS = [
    Placing(dx, dy, "start" if dx > 0 else "end") for dy in (0, -13, 13) for dx in (10, -10)
]


@dataclass
class Point:
    arm: Arm
    x: float
    y: float
    """From the top."""
    is_efficient: bool = True
    placing: Placing | None = None

    def beats(self, other: "Point") -> bool:
        return (self.x, self.y) != (other.x, other.y) and self.x <= other.x and self.y <= other.y

    @property
    def label(self) -> str:
        """Long names differ at their ends: in the prompt, or in the model."""
        name = self.arm.name
        return name if len(name) <= LONGEST_LABEL else f"{name[:6]}…{name[7 - LONGEST_LABEL :]}"

    def box(self, placing: Placing | None = None) -> Box:
        """The room that the dot takes, or its label if it is so placed."""
        x, y = self.x * NARROWEST_PLOT, self.y * PLOT_HEIGHT - LINE_HEIGHT / 2
        if placing is None:
            return Box(x - LINE_HEIGHT / 2, y, LINE_HEIGHT, LINE_HEIGHT)
        width = len(self.label) * LETTER_WIDTH
        left = x + placing.dx - (width if placing.anchor == "end" else 0)
        return Box(left, y + placing.dy, width, LINE_HEIGHT)


def scatter(run: Run, arms: Sequence[Arm]) -> tuple[Axis, list[Point]]:
    """Quality against cost. Arms take the free room for their labels in the order given."""
    costs = [cost_of(run, arm) * (1000 if is_priced(run) else 1) for arm in arms]
    axis = Axis.over(costs)
    points = [
        Point(arm, axis.share(cost), 1 - quality_of(arm))
        for arm, cost in zip(arms, costs, strict=True)
    ]
    taken = [point.box() for point in points]
    for point in points:
        point.is_efficient = not any(other.beats(point) for other in points)
        for placing in PLACINGS:
            box = point.box(placing)
            if 0 <= box.left <= NARROWEST_PLOT - box.width and not any(map(box.meets, taken)):
                point.placing = placing
                taken.append(box)
                break
    return axis, points


def shade(count: int, total: int) -> int:
    """From 0, for an empty cell of a confusion matrix, to SHADES for a whole row's replies."""
    return math.ceil(SHADES * count / total) if total else 0
