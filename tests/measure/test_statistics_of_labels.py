"""Figures that are no mean, and the test of whether fixed rows got worse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlift.measure.drift import drift, widest_repeats
from promptlift.measure.metrics import Graded, Metric
from promptlift.measure.ratios import figure_of, value_of
from promptlift.measure.statistics import compare, estimate

TRIALS = 200
MACRO_F1, RECALL, PRECISION = Metric("macro_f1"), Metric("recall", "a"), Metric("precision", "a")
PAIRS = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=2)


def labelled(gold, *answers):
    return Graded([float(each == gold) for each in answers], gold, answers)


def each_alone(rows):
    return [str(at) for at in range(len(rows))]


@given(PAIRS)
def test_the_figures_are_the_textbooks(pairs):
    def share(label, side):
        own = [gold == given for gold, given in pairs if (gold, given)[side] == label]
        return np.mean(own) if own else 0

    def f1(label):
        recall, precision = share(label, 0), share(label, 1)
        return 2 * recall * precision / (recall + precision or 1)

    rows = [labelled(*pair) for pair in pairs]
    found = [value_of(metric.counts(rows)) for metric in (RECALL, PRECISION, MACRO_F1)]
    macro_f1 = np.mean([f1(label) for label in {gold for gold, _ in pairs}])
    assert found == pytest.approx([share("a", 0), share("a", 1), macro_f1])


@given(PAIRS)
def test_a_groups_shift_is_the_fall_without_it(pairs):
    counts = MACRO_F1.counts([labelled(*pair) for pair in pairs])
    figure = figure_of(counts, each_alone(counts))
    falls = [figure.value - value_of(counts[:at] + counts[at + 1 :]) for at in range(len(counts))]
    assert list(figure.shifts.values()) == pytest.approx(falls)


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from("abcd")), min_size=1))
def test_a_mean_is_one_ratio(rows):
    scores, groups = zip(*rows, strict=True)
    plain, ratio = figure_of(scores, groups), figure_of([{"": (x, 1)} for x in scores], groups)
    assert (plain.value, plain.groups) == pytest.approx((ratio.value, ratio.groups))
    assert plain.shifts == pytest.approx(ratio.shifts, abs=1e-9)


def golds(random, rows):
    return random.choice(list("abc"), rows, p=[0.1, 0.3, 0.6]).tolist()


def answered(random, golds, right, repeats=1):
    """Where it is not right on purpose, the model guesses."""
    guesses = random.choice(list("abc"), (len(golds), repeats))
    answers = np.where(random.random(guesses.shape) < right, np.c_[golds], guesses)
    return [labelled(gold, *own) for gold, own in zip(golds, answers.tolist(), strict=True)]


@pytest.mark.parametrize("right", [0.6, 0.9])
@pytest.mark.parametrize("metric", [MACRO_F1, RECALL, PRECISION], ids=str)
def test_intervals_and_verdicts_hold_with_a_rare_label(metric, right):
    random, covered, false_wins = np.random.default_rng(0), 0, 0
    truth = value_of(metric.counts(answered(random, golds(random, 30_000), right)))
    for _ in range(TRIALS):
        rows = golds(random, 120)
        one, other = (metric.counts(answered(random, rows, right)) for _ in range(2))
        quality = estimate(one, each_alone(rows))
        covered += quality.low <= truth <= quality.high
        false_wins += compare(one, other, each_alone(rows)).verdict == "better"
    assert covered >= 0.93 * TRIALS and false_wins <= 0.05 * TRIALS


def precision_of(right, wrong):
    """Of 200 rows, half of which have the label."""
    answers = ["a" if at < right or 100 <= at < 100 + wrong else "b" for at in range(200)]
    return PRECISION.counts(list(map(labelled, "a" * 100 + "b" * 100, answers)))


@pytest.mark.parametrize(
    ("rival", "baseline", "verdict"),
    [
        ((20, 20), (0, 0), "better"),
        ((0, 0), (20, 20), "worse"),
        ((40, 0), (0, 3), "better"),
        ((40, 0), (0, 1), "within noise"),
        ((2, 0), (0, 0), "within noise"),
        ((0, 0), (0, 0), "within noise"),
    ],
)
def test_precision_where_an_arm_seldom_or_never_gives_the_label(rival, baseline, verdict):
    found = compare(precision_of(*rival), precision_of(*baseline), each_alone(range(200)))
    assert found.verdict == verdict and found.gain.low < found.gain.high


@pytest.mark.parametrize(("ours", "theirs"), [(4, 4), (40, 4)])
@pytest.mark.parametrize("precision", [0.5, 0.7, 0.95])
def test_equal_precision_is_seldom_better_on_few_replies(precision, ours, theirs):
    random = np.random.default_rng(0)

    def arm(usual):
        given = random.poisson(usual)
        return precision_of(right := random.binomial(given, precision), given - right)

    verdicts = (compare(arm(ours), arm(theirs), each_alone(range(200))) for _ in range(100))
    assert sum(each.verdict == "better" for each in verdicts) <= 5


@pytest.mark.parametrize("metric", [MACRO_F1, RECALL, PRECISION], ids=str)
def test_losing_a_rare_label_is_worse(metric):
    rows = ["a"] * 10 + ["b"] * 190
    lost, kept = [labelled(gold, "b") for gold in rows], [labelled(gold, gold) for gold in rows]
    assert compare(metric.counts(lost), metric.counts(kept), each_alone(rows)).verdict == "worse"
    assert drift(lost, kept, metric).verdict == "worse"


@pytest.mark.parametrize(("before", "now"), [(1, 1), (3, 3), (1, 3), (3, 1)])
@pytest.mark.parametrize(("rows", "right"), [(8, 0.3), (60, 0.6), (60, 0.97)])
@pytest.mark.parametrize("metric", [Metric(), MACRO_F1], ids=str)
def test_an_unchanged_program_seldom_falls(metric, rows, right, before, now):
    random = np.random.default_rng(1)
    fixed = golds(random, rows)
    pairs = ([answered(random, fixed, right, n) for n in (now, before)] for _ in range(TRIALS))
    assert np.mean([drift(*pair, metric).verdict == "worse" for pair in pairs]) <= 0.05


@pytest.mark.parametrize(("repeats", "fallen"), [(1, 4), (2, 2), (3, 1)])
def test_the_fewest_rows_whose_fall_is_no_chance(repeats, fallen):
    def verdict(wrong):
        now = [Graded([float(at >= wrong)] * repeats) for at in range(50)]
        return drift(now, [Graded([1.0] * repeats)] * 50, Metric()).verdict

    assert (verdict(fallen - 1), verdict(fallen)) == ("within noise", "worse")


def test_a_mean_of_passes_and_fails_gives_its_repeats_back():
    assert widest_repeats(2 / 3, 3) == pytest.approx([1, 1, 0])
    assert widest_repeats(0.4, 1) == [0.4]
