import numpy as np
import pytest

from promptlift.measure import suite
from promptlift.measure.statistics import estimate


def score_of(*tests):
    scores = {
        str(number): suite.TestScores(list(map(str, range(len(rows)))), [dict(enumerate(rows))])
        for number, rows in enumerate(tests)
    }
    return suite.suite_score({"all": list(scores)}, scores).score


@pytest.mark.parametrize("passed", [0, 10, 20])
def test_one_test_has_the_interval_of_its_quality(passed):
    rows = [float(at < passed) for at in range(20)]
    own, found = estimate(rows, list(map(str, range(20)))), score_of(rows)
    assert (found.low, found.high) == pytest.approx((own.low, own.high), abs=0.025)


@pytest.mark.parametrize("score", [0.0, 0.5, 1.0])
def test_rows_that_score_alike_leave_a_doubt_that_more_rows_narrow(score):
    few, many = (score_of([score] * rows, [score] * rows) for rows in (10, 100))
    assert few.value == pytest.approx(max(score, suite.FLOOR))
    assert few.high - few.low > many.high - many.low > 0.01


def test_the_interval_holds_near_the_ceiling(monkeypatch):
    monkeypatch.setattr(suite, "RESAMPLES", 100)
    random = np.random.default_rng(0)
    found = [score_of(*(random.random((2, 15)) < 0.95).astype(float).tolist()) for _ in range(60)]
    assert np.mean([each.low <= 0.95 <= each.high for each in found]) >= 0.95
