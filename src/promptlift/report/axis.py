"""The scale of a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Axis:
    """It always holds zero, and ends on round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float], steps: int = 5) -> Self:
        low, *_, high = sorted([0.0, 0.0, *values])
        rough = (high - low or 1) / steps
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        return cls([at * step for at in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
