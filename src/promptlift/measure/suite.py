"""A suite's score: a geometric mean of groups, of their tests, and of each test's metrics."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel

from promptlift.measure.statistics import Estimate

if TYPE_CHECKING:
    from numpy import ndarray
    from numpy.random import Generator

FLOOR = 0.01
"""What a metric of 0 counts as. So does any lower score, or 0 would beat 0.005."""
RESAMPLES = 2000


class TestScores(NamedTuple):
    groups: Sequence[str]
    """Of each row."""
    metrics: Sequence[Mapping[int, float]]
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
        value, *resampled = np.exp(logs)
        low, high = np.quantile(resampled, [0.025, 0.975])
        return Estimate(value=value, low=min(low, value), high=max(high, value))

    return SuiteScore(
        score=summarize(np.mean(list(by_group.values()), axis=0)),
        groups={name: summarize(logs) for name, logs in by_group.items()},
        tests={name: summarize(logs) for name, logs in by_test.items()},
    )


def _log_scores(test: TestScores, random: "Generator") -> "ndarray":
    """The log of a test's score: first as measured, then on each resample of its row groups."""
    import numpy as np

    names, group_of = np.unique(test.groups, return_inverse=True)
    count = len(names)
    totals, sizes = np.zeros((2, len(test.metrics), count))
    for number, scores in enumerate(test.metrics):
        np.add.at(totals[number], group_of[list(scores)], list(scores.values()))
        np.add.at(sizes[number], group_of[list(scores)], 1)
    # A metric that applies to no drawn row keeps its measured mean, and to no row at all is 0.
    measured = totals.sum(axis=1) / np.maximum(sizes.sum(axis=1), 1)
    means = [measured]
    for _ in range(RESAMPLES):
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        rows = sizes @ drawn
        means.append(np.divide(totals @ drawn, rows, out=measured.copy(), where=rows > 0))
    return np.log(np.maximum(means, FLOOR)).mean(axis=1)
