"""Seeded simulations of what the intervals and verdicts promise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from promptlift.measure.power import detectable_gain, rows_needed
from promptlift.measure.statistics import compare, estimate, lower_quantile

TRIALS = 200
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
    random, groups, trials = np.random.default_rng(1), names(sizes), 150
    false_wins = 0
    for _ in range(trials):
        baseline, *arms = (draw(random, sizes, 0.6).tolist() for _ in range(rivals + 1))
        # Only the best-looking arms could pass, and the rest would cost time.
        leaders = sorted(arms, key=sum)[-2:]
        false_wins += any(compare(a, baseline, groups, rivals).verdict == "better" for a in leaders)
    assert false_wins / trials <= 0.05


@pytest.mark.parametrize("mean", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("sizes", [SINGLES, TRIPLES, UNEVEN], ids=["singles", "triples", "uneven"])
@pytest.mark.parametrize("draw", [right_or_wrong, partial_credit])
def test_quality_intervals_cover_the_truth(draw, sizes, mean):
    random, groups = np.random.default_rng(2), names(sizes)
    found = (estimate(draw(random, sizes, mean).tolist(), groups) for _ in range(TRIALS))
    assert np.mean([each.low <= mean <= each.high for each in found]) >= 0.92


@pytest.mark.parametrize(("before", "after"), [(0.5, 0.7), (0.97, 0.99), (0.01, 0.04)])
def test_gain_intervals_cover_the_truth(before, after):
    random, groups = np.random.default_rng(3), names(TRIPLES)

    def gain():
        scores, baseline = (right_or_wrong(random, TRIPLES, p).tolist() for p in (after, before))
        return compare(scores, baseline, groups).gain

    gains = (gain() for _ in range(TRIALS))
    assert np.mean([each.low <= after - before <= each.high for each in gains]) >= 0.93


@pytest.mark.parametrize(
    ("fixed", "verdict"), [(4, "within noise"), (5, "within noise"), (6, "better")]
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


def test_a_small_steady_gain_may_hide_a_rare_collapse():
    found = compare([0.51] * 160, [0.5] * 160, names([1] * 160))
    assert (found.threshold, found.verdict) == (pytest.approx(0.02, abs=0.001), "within noise")


def share_called(verdict, draw, groups, trials=300, **options):
    random = np.random.default_rng(4)
    arms = ([side.tolist() for side in draw(random)] for _ in range(trials))
    return np.mean([compare(*pair, groups, **options).verdict == verdict for pair in arms])


def pass_or_fail(rows, fixed, broken):
    def draw(random):
        luck = random.random(rows)
        return (luck > broken) * 1.0, (luck < 1 - fixed) * 1.0

    return draw, names([1] * rows)


def steady_gain(rows, gain, spread):
    def draw(random):
        baseline = random.uniform(0.3, 0.7, rows)
        return np.clip(baseline + random.normal(gain, spread, rows), 0, 1), baseline

    return draw, names([1] * rows)


@pytest.mark.parametrize(
    ("sizes", "baseline", "rival"),
    [
        ([20] * 10, 0.84, 0.98),
        ([1] * 30, 0.9, 0.97),
        ([4] * 50, 0.94, 0.98),
        ([1] * 50, 0.88, 0.99),
        (UNEVEN, 0.85, 0.97),
    ],
)
def test_a_rival_that_collapses_on_a_few_groups_is_seldom_called_better(sizes, baseline, rival):
    def draw(random):
        kept = random.random(len(sizes)) < baseline / rival
        return np.repeat(kept * rival, sizes), np.full(sum(sizes), baseline)

    assert share_called("better", draw, names(sizes)) <= 0.05


@pytest.mark.parametrize(
    "design",
    [
        pass_or_fail(50, 0.2, 0.05),
        pass_or_fail(140, 0.15, 0.05),
        steady_gain(50, 0.08, 0.25),
        steady_gain(140, 0.03, 0.15),
    ],
)
def test_it_is_about_as_keen_as_a_t_test_on_independent_rows(design):
    random, (draw, groups) = np.random.default_rng(4), design
    tests = (stats.ttest_rel(*draw(random), alternative="greater") for _ in range(300))
    # The t test runs a little over its level on pass-or-fail rows, and so finds more.
    by_t_test = np.mean([each.pvalue < 0.02 for each in tests])
    assert share_called("better", draw, groups) >= by_t_test - 0.1


def test_the_winners_interval_allows_for_the_choice():
    random, groups, covered = np.random.default_rng(5), names([1] * 140), []
    for _ in range(TRIALS):
        baseline, *arms = ((random.random(140) < p) * 1.0 for p in [0.6] + [0.7] * 13)
        gain = compare(max(arms, key=sum).tolist(), baseline.tolist(), groups, 13).gain
        covered.append(gain.low <= 0.1 <= gain.high)
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize(("rows", "fixed"), [(65, 0), (140, 0), (140, 0.05), (400, 0.1)])
def test_a_loss_of_just_the_margin_is_seldom_called_no_worse(rows, fixed):
    assert share_called("no worse", *pass_or_fail(rows, fixed, fixed + 0.05), margin=0.05) <= 0.05


def test_no_worse_needs_a_margin_and_enough_rows():
    few, many = ([[1.0] * rows, [1.0] * rows, names([1] * rows)] for rows in (40, 80))
    assert compare(*few, margin=0.05).verdict == compare(*many).verdict == "within noise"
    assert compare(*many, margin=0.05).verdict == "no worse"


@pytest.mark.parametrize("disagreement", [0.02, 0.1])
def test_the_rows_needed_show_an_equal_arm_to_be_no_worse(disagreement):
    design = pass_or_fail(rows_needed(0.05, disagreement), disagreement / 2, disagreement / 2)
    assert 0.7 <= share_called("no worse", *design, margin=0.05) <= 0.9


def test_the_detectable_gain_counts_groups():
    assert detectable_gain(names([1] * 100)) == pytest.approx(1.96 * 0.002**0.5)
    assert detectable_gain(names([5] * 20)) == pytest.approx(6 / 20)
    assert detectable_gain(names([1] * 3)) == detectable_gain([]) == 1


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


@given(st.integers(1, 500), st.integers(1, 500))
def test_on_pass_or_fail_rows_the_interval_is_clopper_and_pearsons(right, wrong):
    found = estimate([1.0] * right + [0.0] * wrong, names([1] * (right + wrong)))
    exact = stats.binomtest(right, right + wrong).proportion_ci()
    assert (found.low, found.high) == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("tail", [0.025, 0.002])
def test_the_quantile_is_that_of_drawn_weights(tail):
    values = {-1.0: 1, -0.2: 3, 0.05: 12, 0.4: 4}
    weights = np.random.default_rng(6).dirichlet(list(values.values()), 200_000)
    drawn = np.quantile(weights @ list(values), tail)
    assert lower_quantile(values, tail) == pytest.approx(drawn, abs=0.005)
