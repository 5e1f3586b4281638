"""Seeded simulations of what the intervals and verdicts promise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from promptlift.measure.statistics import compare, estimate, t_quantile

TRIALS = 1000
SINGLES, TRIPLES = [1] * 100, [3] * 40
UNEVEN = [1] * 25 + [3] * 10 + [8] * 4 + [20]


def names(sizes):
    return [str(group) for group, size in enumerate(sizes) for _ in range(size)]


def right_or_wrong(random, sizes, mean):
    """Each group has a difficulty of its own, so that its rows move together."""
    return (
        random.random(sum(sizes))
        < np.repeat(random.beta(2 * mean, 2 - 2 * mean, len(sizes)), sizes)
    ) * 1.0


def partial_credit(random, sizes, mean):
    chance = np.repeat(random.beta(2 * mean, 2 - 2 * mean, len(sizes)), sizes)
    return random.binomial(4, chance) / 4


def few_changed(random, sizes, _):
    return np.where(random.random(sum(sizes)) < 0.03, 0.0, 1.0)


@pytest.mark.parametrize(
    ("draw", "sizes", "rivals"),
    [
        (right_or_wrong, SINGLES, 1),
        (right_or_wrong, UNEVEN, 1),
        (partial_credit, TRIPLES, 1),
        (few_changed, SINGLES, 1),
        (right_or_wrong, TRIPLES, 13),
    ],
)
def test_equal_prompts_are_seldom_called_better(draw, sizes, rivals):
    random, groups, trials = np.random.default_rng(1), names(sizes), 300
    false_wins = 0
    for _ in range(trials):
        baseline, *arms = (draw(random, sizes, 0.6).tolist() for _ in range(rivals + 1))
        # Only the best-looking arms could pass, and the rest would cost time.
        leaders = sorted(arms, key=sum)[-2:]
        false_wins += any(compare(a, baseline, groups, rivals).verdict == "better" for a in leaders)
    assert false_wins / trials <= 0.05


@pytest.mark.parametrize("mean", [0.02, 0.1, 0.5, 0.9, 0.98])
@pytest.mark.parametrize("sizes", [SINGLES, TRIPLES, UNEVEN], ids=["singles", "triples", "uneven"])
@pytest.mark.parametrize("draw", [right_or_wrong, partial_credit])
def test_quality_intervals_cover_the_truth(draw, sizes, mean):
    random, groups = np.random.default_rng(2), names(sizes)
    found = (estimate(draw(random, sizes, mean).tolist(), groups) for _ in range(TRIALS))
    assert 0.925 <= np.mean([each.low <= mean <= each.high for each in found]) <= 0.995


@pytest.mark.parametrize(("before", "after"), [(0.5, 0.7), (0.97, 0.99), (0.01, 0.04)])
def test_gain_intervals_cover_the_truth(before, after):
    random, groups = np.random.default_rng(3), names(TRIPLES)

    def gain():
        scores, baseline = (right_or_wrong(random, TRIPLES, p).tolist() for p in (after, before))
        return compare(scores, baseline, groups).gain

    gains = (gain() for _ in range(400))
    assert 0.925 <= np.mean([each.low <= after - before <= each.high for each in gains]) <= 0.995


@pytest.mark.parametrize(
    ("fixed", "verdict"), [(4, "within noise"), (5, "within noise"), (12, "better")]
)
def test_a_few_changed_rows_prove_nothing(fixed, verdict):
    scores, baseline = [1.0] * fixed + [0.0] * (100 - fixed), [0.0] * 100
    assert compare(scores, baseline, names(SINGLES)).verdict == verdict


def test_many_changed_rows_of_two_groups_prove_nothing():
    scores = [1.0] * 20 + [0.0] * 80
    assert compare(scores, [0.0] * 100, names([10] * 10)).verdict == "within noise"


def test_more_arms_need_more_evidence():
    scores, baseline = [1.0] * 7 + [0.0] * 93, [0.0] * 100
    assert compare(scores, baseline, names(SINGLES)).verdict == "better"
    assert compare(scores, baseline, names(SINGLES), rivals=13).verdict == "within noise"


def test_a_tiny_steady_gain_is_under_the_floor():
    found = compare([0.51] * 160, [0.5] * 160, names([1] * 160))
    assert (found.threshold, found.verdict) == (pytest.approx(0.02), "within noise")


@given(
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from("abcdefgh")), min_size=1)
)
def test_swapping_the_arms_mirrors_the_result(rows):
    scores, baseline, groups = zip(*rows, strict=True)
    forth, back = compare(scores, baseline, groups), compare(baseline, scores, groups)
    assert forth.gain.value == pytest.approx(-back.gain.value)
    assert {forth.verdict, back.verdict} in ({"within noise"}, {"better", "worse"})
    quality = estimate(scores, groups)
    assert 0 <= quality.low <= quality.value <= quality.high <= 1


@given(st.integers(1, 1000), st.sampled_from([0.05, 0.05 / 13]))
def test_the_t_quantile_is_scipys(freedom, alpha):
    assert t_quantile(alpha, freedom) == pytest.approx(stats.t.isf(alpha / 2, freedom), rel=1e-6)
