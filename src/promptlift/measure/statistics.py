"""Intervals and verdicts. Rows of one group move together, so groups are the unit of chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

Verdict = Literal["better", "worse", "within noise"]

ALPHA = 0.05
ROUNDING = 1e-9
"""Equal scores that are averaged in another order may differ in their last digit."""
UNSEEN = 0.5
"""Allowance for a row unlike those seen. Near 0 and 1, samples show too little spread."""
EXACT_GROUPS = 16
SAMPLED_GROUPS = 500
SAMPLED_FLIPS = 20_000


class Estimate(BaseModel):
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float


class Comparison(BaseModel):
    gain: Estimate
    threshold: float
    p_value: float
    verdict: Verdict


def estimate(scores: Sequence[float], groups: Sequence[str]) -> Estimate:
    """The mean of scores in [0, 1], with a Wilson interval on the rows' effective number."""
    mean, count = fmean(scores), effective_groups(groups)
    if count == 1:
        return Estimate(value=mean, low=0.0, high=1.0)
    # With no spread at all, each group then counts as one trial.
    spread, unseen = mean * (1 - mean), UNSEEN / len(scores)
    rows = (spread + unseen) / (variance_of_mean(scores, groups) + unseen / count)
    weight = t_quantile(ALPHA, math.ceil(count - 1)) ** 2 / rows
    centre = (mean + weight / 2) / (1 + weight)
    half = math.sqrt(weight * max(spread, 0) + weight**2 / 4) / (1 + weight)
    low, high = max(0.0, centre - half), min(1.0, centre + half)
    return Estimate(value=mean, low=min(low, mean), high=max(high, mean))


def compare(
    scores: Sequence[float], baseline: Sequence[float], groups: Sequence[str], rivals: int = 1
) -> Comparison:
    """An arm against the baseline on the same rows. `rivals` is how many arms are so compared."""
    changes = [score - base for score, base in zip(scores, baseline, strict=True)]
    gain, rows, count = fmean(changes), len(changes), effective_groups(groups)
    error = math.sqrt(variance_of_mean(changes, groups) + UNSEEN / (rows * count))

    def half_width(alpha: float) -> float:
        return t_quantile(alpha, math.ceil(count - 1)) * error if count > 1 else 2.0

    half = half_width(ALPHA)
    threshold = max(half_width(ALPHA / rivals), noise_floor(rows))
    p_value = sign_flip_p(group_totals(changes, groups))
    is_real = abs(gain) > threshold and p_value <= ALPHA / rivals
    return Comparison(
        gain=Estimate(value=gain, low=max(-1.0, gain - half), high=min(1.0, gain + half)),
        threshold=threshold,
        p_value=p_value,
        verdict="within noise" if not is_real else "better" if gain > 0 else "worse",
    )


def noise_floor(rows: int) -> float:
    return 0.04 * math.sqrt(40 / rows)


def effective_groups(groups: Sequence[str]) -> float:
    """How many groups of equal size would weigh as these do."""
    return len(groups) ** 2 / sum(size**2 for size in Counter(groups).values())


def group_totals(values: Sequence[float], groups: Sequence[str]) -> list[float]:
    totals: dict[str, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        totals[group] += value
    return list(totals.values())


def variance_of_mean(values: Sequence[float], groups: Sequence[str]) -> float:
    """The jackknife over groups, which stays honest when their sizes differ."""
    mean, rows = fmean(values), len(values)
    residuals = group_totals([value - mean for value in values], groups)
    sizes = group_totals([1.0] * rows, groups)
    if len(sizes) < 2:
        return 0.0
    shifts = (residual / (rows - size) for residual, size in zip(residuals, sizes, strict=True))
    return (1 - 1 / len(sizes)) * sum(shift**2 for shift in shifts)


def sign_flip_p(totals: Sequence[float]) -> float:
    """How often the groups' changes, each given a random sign, add up to as much."""
    import numpy as np

    sizes = np.sort(np.abs([total for total in totals if abs(total) > 1e-12]))
    observed = abs(sum(totals)) - ROUNDING
    if len(sizes) > SAMPLED_GROUPS:
        return min(1.0, math.erfc(observed / math.sqrt(2 * (sizes**2).sum())))
    if len(sizes) <= EXACT_GROUPS:
        sums = np.zeros(1)
        for size in sizes:
            sums = np.concatenate([sums + size, sums - size])
        return float((np.abs(sums) >= observed).mean())
    bits = np.random.default_rng(0).integers(256, size=(len(sizes), SAMPLED_FLIPS // 8), dtype="u1")
    sums = np.einsum("g,gf->f", sizes, np.unpackbits(bits, axis=1))
    as_large = np.abs(2 * sums - sizes.sum()) >= observed
    return (int(as_large.sum()) + 1) / (SAMPLED_FLIPS + 1)


@cache
def t_quantile(alpha: float, freedom: int) -> float:
    """Student's two-sided critical value. Importing SciPy for it would double a short run."""
    freedom = min(freedom, 1000)
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if t_mass(angle, freedom) < 1 - alpha else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def t_mass(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)), by the finite series for whole degrees of freedom."""
    cosine, is_odd = math.cos(angle), freedom % 2
    term, total = cosine if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if is_odd else math.sin(angle) * total
