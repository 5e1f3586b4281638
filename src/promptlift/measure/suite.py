"""A suite's score: a geometric mean of groups, of their tests, and of each test's metrics.

Its interval is a Bayesian bootstrap, as in `statistics`: each end is taken as if every test had
one more group of rows that goes against it. So rows that all score alike still leave a doubt.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel

from promptlift.measure.ratios import Counts, add_up, as_ratios
from promptlift.measure.statistics import TAIL, Estimate

if TYPE_CHECKING:
    from numpy import ndarray
    from numpy.random import Generator

FLOOR = 0.01
"""What a metric of 0 counts as. So does any lower score, or 0 would beat 0.005."""
RESAMPLES = 2000


class TestScores(NamedTuple):
    groups: Sequence[str]
    """Of each row."""
    metrics: Sequence[Mapping[int, Counts]]
    """Each metric's scores, by the position of the rows that it applies to."""


class SuiteScore(BaseModel):
    score: Estimate
    groups: dict[str, Estimate]
    tests: dict[str, Estimate]


def suite_score(groups: Mapping[str, Sequence[str]], tests: Mapping[str, TestScores]) -> SuiteScore:
    import numpy as np

    random = np.random.default_rng(0)
    by_test = {
        name: _log_scores(tests[name], random) for names in groups.values() for name in names
    }
    by_group = {
        group: np.mean([by_test[name] for name in names], axis=0) for group, names in groups.items()
    }

    def summarize(logs: "ndarray") -> Estimate:
        lower, upper = np.exp(logs[1:]).T
        value, low, high = (
            np.exp(logs[0, 0]),
            np.quantile(lower, TAIL),
            np.quantile(upper, 1 - TAIL),
        )
        return Estimate(value=value, low=min(low, value), high=max(high, value))

    return SuiteScore(
        score=summarize(np.mean(list(by_group.values()), axis=0)),
        groups={name: summarize(logs) for name, logs in by_group.items()},
        tests={name: summarize(logs) for name, logs in by_test.items()},
    )


def _log_scores(test: TestScores, random: "Generator") -> "ndarray":
    """The log of a test's score: first as measured, and then under each draw of weights.

    Each line holds two scores, with an added group that fails and with one that passes.
    """
    import numpy as np

    names, group_of = np.unique(test.groups, return_inverse=True)
    count = len(names)
    # A metric is a mean of ratios. One that applies to no row has none, and so is 0.
    ratios = [
        (number, name) for number, rows in enumerate(test.metrics) for name in add_up(rows.values())
    ]
    place = {ratio: at for at, ratio in enumerate(ratios)}
    counts = np.zeros((len(ratios), 2, count))
    shares = np.zeros((len(test.metrics), len(ratios)))
    for number, rows in enumerate(test.metrics):
        for position, row in rows.items():
            for name, added in as_ratios(row).items():
                counts[place[number, name], :, group_of[position]] += added
                shares[number, place[number, name]] = 1
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    usual_tries = counts[:, 1].sum(axis=1) / np.count_nonzero(counts[:, 1], axis=1)

    def means(weights: "ndarray", added: float) -> "ndarray":
        (hits, tries), more = (counts @ weights).T, added * usual_tries
        return (np.array([hits, hits + more]) / (tries + more)) @ shares.T

    draws = (means(random.exponential(size=count), random.exponential()) for _ in range(RESAMPLES))
    return np.log(np.maximum([means(np.ones(count), 0), *draws], FLOOR)).mean(axis=2)
