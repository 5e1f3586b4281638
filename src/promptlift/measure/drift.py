"""Whether the same rows scored differently twice. Only the model's own randomness is chance."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean

from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.ratios import Counts, add_up, as_ratios, value_of
from promptlift.measure.statistics import TAIL, Comparison, Estimate


def drift(now: Sequence[Graded], before: Sequence[Graded], metric: Metric) -> Comparison:
    """The change, against what dealing each row's repeats to the two sides at random would give."""
    change = value_of(metric.counts(now)) - value_of(metric.counts(before))
    both = list(map(Graded.joined, now, before))
    totals = add_up(metric.counts(both))

    def effect(repeat: Counts) -> float:
        """What one repeat adds to the figure, to a first order."""
        return sum(
            (hits - tries * totals[name][0] / totals[name][1]) / (totals[name][1] * len(totals))
            for name, (hits, tries) in as_ratios(repeat).items()
        )

    variance, labels = 0.0, metric.labels(both)
    for (row, ours), count in Counter(
        zip(both, (len(row.scores) for row in now), strict=True)
    ).items():
        if len(set(row.scores)) > 1 or len(set(row.answers)) > 1:
            effects = list(map(effect, metric.counts(row.repeats, labels)))
            mean, theirs = fmean(effects), len(effects) - ours
            spread = sum((each - mean) ** 2 for each in effects) / (len(effects) - 1)
            variance += count * spread * (1 / ours + 1 / theirs)
    noise = -NormalDist().inv_cdf(TAIL) * math.sqrt(variance)
    return Comparison.of(Estimate(value=change, low=change - noise, high=change + noise))


def widest_repeats(mean: float, repeats: int) -> list[float]:
    """The scores with this mean that differ most. Where each is 0 or 1, they are the true ones."""
    return [min(1.0, max(0.0, mean * repeats - at)) for at in range(repeats)]
