"""Intervals and verdicts. Rows of one group move together, so groups are the unit of chance.

An interval is a Bayesian bootstrap: the groups get random Dirichlet weights, and its ends are
quantiles of the weighted figure. Two guards make it hold on skewed scores. Each end is taken with
one more group that goes against it, and allows for a kind of group too rare to have been drawn.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple

from pydantic import BaseModel

from promptlift.measure.ratios import Counts, Figure, figure_of

Verdict = Literal["better", "worse", "no worse", "within noise"]

TAIL = 0.025
"""The chance left beyond each end of an interval."""
UNSEEN_RISK = 0.04
"""A kind of group is allowed for unless a sample would miss it more seldom than this."""
NOISE_CREDIT = 0.75
"""Standard errors taken off that allowance, as noise would also have to favour the arm.
It is the most that keeps false verdicts under 5% in benchmarks/verdicts.py, with room to spare."""
ROUNDING = 1e-9
"""Equal scores that are averaged in another order may differ in their last digit."""
STEPS = 100
"""Deviations are rounded to so many steps of the largest, which bounds the work."""


class Estimate(BaseModel):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def within(self, lowest: float, highest: float) -> "Estimate":
        return Estimate(**{name: min(max(end, lowest), highest) for name, end in self})


class Comparison(BaseModel):
    gain: Estimate
    threshold: float
    """How far the gain's interval reaches towards 0. A gain beyond it is no noise."""
    verdict: Verdict

    @classmethod
    def of(cls, gain: Estimate, margin: float | None = None) -> "Comparison":
        verdict: Verdict = "within noise"
        if gain.low > ROUNDING:
            verdict = "better"
        elif margin is not None and is_no_worse(gain, margin):
            verdict = "no worse"
        elif gain.high < -ROUNDING:
            verdict = "worse"
        threshold = gain.value - gain.low if gain.value >= 0 else gain.high - gain.value
        return cls(gain=gain, threshold=threshold, verdict=verdict)


class Reach(NamedTuple):
    """How far an interval goes to each side of its figure."""

    below: float
    above: float


def estimate(rows: Sequence[Counts], groups: Sequence[str], rivals: int = 1) -> Estimate:
    """A figure from 0 to 1. Its interval allows for its being the best of `rivals`."""
    return interval(figure_of(rows, groups), (0, 1), rivals)


def compare(
    rows: Sequence[Counts],
    baseline: Sequence[Counts],
    groups: Sequence[str],
    rivals: int = 1,
    margin: float | None = None,
) -> Comparison:
    """An arm against the baseline on the same rows. `rivals` is how many arms are so compared.

    With a `margin`, an arm whose loss is shown to be under it is `no worse`.
    """
    ours, theirs = figure_of(rows, groups), figure_of(baseline, groups)
    # A precision rests on the rows that were given the label, so each side has its own number.
    # With none, it is 0 by definition, and only the other side is uncertain.
    own, other = (
        unseen_reach(side, (0, 1), rivals) if side.groups or not rival.groups else Reach(0, 0)
        for side, rival in ((ours, theirs), (theirs, ours))
    )
    unseen = Reach(own.below + other.above, own.above + other.below)
    return Comparison.of(gain_interval(ours - theirs, rivals, unseen=unseen), margin)


def is_no_worse(gain: Estimate, margin: float) -> bool:
    return gain.low > ROUNDING - margin


def interval(figure: Figure, limits: tuple[float, float], rivals: int = 1) -> Estimate:
    """For a figure that lies within the limits. The added groups are like the extreme ones."""
    deviations = figure.deviations or [0.0]
    added, unseen = (min(deviations), max(deviations)), unseen_reach(figure, limits, rivals)
    return _interval(figure, deviations, added, unseen, rivals).within(*limits)


def gain_interval(
    gain: Figure, rivals: int = 1, largest: float = 1.0, unseen: Reach | None = None
) -> Estimate:
    """For a difference. The added groups change, down and up, as much as those that matter."""
    deviations = gain.deviations or [0.0]
    sizes = [abs(gain.value + deviation) for deviation in deviations]
    # Weighted by its square, so that one collapse among many small changes sets the size.
    change = sum(size**3 for size in sizes) / (sum(size**2 for size in sizes) or 1)
    added = -change - gain.value, change - gain.value
    unseen = unseen or unseen_reach(gain, (-largest, largest), rivals)
    return _interval(gain, deviations, added, unseen, rivals).within(-largest, largest)


def _interval(
    figure: Figure,
    deviations: list[float],
    added: tuple[float, float],
    unseen: Reach,
    rivals: int,
) -> Estimate:
    value, tail = figure.value, TAIL / rivals
    step = max(map(abs, deviations)) / STEPS or 1.0
    steps = Counter(round(deviation / step) for deviation in deviations)
    centre = sum(at * count for at, count in steps.items()) / steps.total()
    seen = Counter({(at - centre) * step: count for at, count in steps.items()})
    mirrored = Counter({-deviation: count for deviation, count in seen.items()})
    below = -lower_quantile(seen + Counter([added[0]]), tail)
    above = -lower_quantile(mirrored + Counter([-added[1]]), tail)
    credit = NOISE_CREDIT * figure.standard_error if figure.groups > 1 else 0.0
    low = value - max(below, unseen.below - credit)
    high = value + max(above, unseen.above - credit)
    return Estimate(value=value, low=low, high=high)


def unseen_reach(figure: Figure, limits: tuple[float, float], rivals: int) -> Reach:
    """How far a kind of group that was not drawn could move the figure towards each limit."""
    share, (lowest, highest) = unseen_share(figure.groups, rivals), limits
    return Reach(share * (figure.value - lowest), share * (highest - figure.value))


def unseen_share(groups: float, rivals: int = 1) -> float:
    """The largest share of all groups that a sample of so many may well hold none of."""
    return 1 - (UNSEEN_RISK / rivals) ** (1 / groups) if groups > 1 else 1.0


def lower_quantile(values: Mapping[float, float], tail: float) -> float:
    """A low quantile of the mean of counted values under flat Dirichlet weights.

    It is found by the saddlepoint approximation (Barndorff-Nielsen's r*), which needs no draws.
    Weights in inverse proportion to each value's distance from a pole below them all give a mean,
    and the normal score of reaching it. Bisection moves the pole until that score is the tail's.
    """
    least, size, wanted = min(values), sum(values.values()), -NormalDist().inv_cdf(tail)
    if (spread := max(values) - least) < ROUNDING:
        return least
    near, far = spread * 1e-9, spread * math.sqrt(size)
    for _ in range(16):
        gap = math.sqrt(near * far)
        distances = [(value - least + gap, count) for value, count in values.items()]
        mean = size / sum(count / distance for distance, count in distances)
        r = math.sqrt(2 * sum(count * math.log(distance / mean) for distance, count in distances))
        u = math.sqrt(sum(count * (1 - mean / distance) ** 2 for distance, count in distances))
        near, far = (gap, far) if r + math.log(u / r) / r > wanted else (near, gap)
    return least - gap + mean
