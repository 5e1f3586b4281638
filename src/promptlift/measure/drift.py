"""Whether the same rows scored differently twice. Only the model's own randomness is chance."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.ratios import add_up, as_ratios, value_of
from promptlift.measure.statistics import TAIL, Comparison, Estimate


def drift(now: Sequence[Graded], before: Sequence[Graded], metric: Metric) -> Comparison:
    """The change, against what dealing each row's repeats to the two sides at random would give."""
    change = value_of(metric.counts(now)) - value_of(metric.counts(before))
    both = list(map(Graded.joined, now, before))
    totals = add_up(metric.counts(both))
    repeats = iter(metric.counts([repeat for row in both for repeat in row.repeats]))
    slopes = {name: (hits / tries, tries * len(totals)) for name, (hits, tries) in totals.items()}

    def next_effect() -> float:
        """What the next repeat adds to the figure, to a first order."""
        ratios = as_ratios(next(repeats)).items()
        return sum(
            (hits - slopes[name][0] * tries) / slopes[name][1] for name, (hits, tries) in ratios
        )

    variance = 0.0
    for ours, theirs in zip(now, before, strict=True):
        sizes = len(ours.scores), len(theirs.scores)
        effects = [next_effect() for _ in range(sum(sizes))]
        mean = sum(effects) / len(effects)
        variance += sum((each - mean) ** 2 for each in effects) * (
            (1 / sizes[0] + 1 / sizes[1]) / (len(effects) - 1)
        )
    noise = -NormalDist().inv_cdf(TAIL) * math.sqrt(variance)
    return Comparison.of(Estimate(value=change, low=change - noise, high=change + noise))


def widest_repeats(mean: float, repeats: int) -> list[float]:
    """The scores with this mean that differ most. Where each is 0 or 1, they are the true ones."""
    return [min(1.0, max(0.0, mean * repeats - at)) for at in range(repeats)]
