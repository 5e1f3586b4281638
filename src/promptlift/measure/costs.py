"""What a program costs in money and time, for each request that it serves."""

from collections.abc import Sequence
from statistics import fmean, quantiles

from pydantic import BaseModel

from promptlift.measure.outcome import Outcome


class Latency(BaseModel):
    """Seconds that a row's calls took together, when they were sent."""

    p50: float
    p95: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Latency":
        seconds = [outcome.seconds for outcome in outcomes]
        twentieths = quantiles(
            seconds * 2 if len(seconds) == 1 else seconds, n=20, method="inclusive"
        )
        return cls(p50=twentieths[9], p95=twentieths[18])


def mean_cost(outcomes: Sequence[Outcome]) -> float | None:
    """In dollars, or None if a model has no price."""
    costs = [outcome.cost for outcome in outcomes if outcome.cost is not None]
    return fmean(costs) if len(costs) == len(outcomes) else None
