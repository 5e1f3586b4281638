"""Seeded simulations of a judge that people's verdicts check and correct."""

import numpy as np
import pytest

from promptlift.data import Example
from promptlift.errors import PromptliftError
from promptlift.measure.judged import (
    CheckedReply,
    Judged,
    agreement,
    corrected_gain,
    corrected_quality,
    rows_to_verify,
)
from promptlift.measure.statistics import compare

TRIALS, ROWS = 200, 300
GROUPS = [str(at) for at in range(ROWS)]


def arms(random, *settings, verdicts=100):
    """Each arm is right at some rate, and the judge passes some share of its wrong replies."""
    luck = random.random(ROWS)
    sample = random.choice(ROWS, verdicts // len(settings), replace=False).tolist()
    for rate, false_passes in settings:
        right = np.where(random.random(ROWS) < 0.3, random.random(ROWS), luck) < rate
        judge = (right | (random.random(ROWS) < false_passes)) * 1.0
        yield Judged(judge.tolist(), {at: float(right[at]) for at in sample})


def share_better(*settings):
    random = np.random.default_rng(0)
    found = (corrected_gain(*arms(random, *settings), GROUPS) for _ in range(TRIALS))
    return np.mean([each.verdict == "better" for each in found])


@pytest.mark.parametrize(("long", "short"), [(0.5, 0.1), (0.2, 0), (0.1, 0)])
def test_a_rival_that_is_only_longer_is_seldom_called_better(long, short):
    assert share_better((0.6, long), (0.6, short)) <= 0.05


def test_the_judge_alone_would_be_fooled_and_a_real_gain_still_shows():
    rival, baseline = arms(np.random.default_rng(0), (0.6, 0.5), (0.6, 0.1))
    assert compare(rival.judge, baseline.judge, GROUPS).verdict == "better"
    assert share_better((0.8, 0.1), (0.6, 0.1)) >= 0.7


@pytest.mark.parametrize(("rate", "false_passes"), [(0.6, 0.4), (0.9, 0.3), (0.2, 0.02)])
def test_corrected_quality_covers_what_people_would_say(rate, false_passes):
    random = np.random.default_rng(1)
    drawn = (next(arms(random, (rate, false_passes), verdicts=60)) for _ in range(TRIALS))
    found = [corrected_quality(arm, GROUPS) for arm in drawn]
    assert np.mean([each.low <= rate <= each.high for each in found]) >= 0.93
    assert np.mean([each.value for each in found]) == pytest.approx(rate, abs=0.015)
    assert np.mean([each.high - each.low for each in found]) < 0.25


def test_no_verdicts_is_an_error():
    with pytest.raises(PromptliftError, match="no reply with a verdict"):
        corrected_quality(Judged([1.0], {}), ["a"])


def test_the_sample_is_of_rows_whatever_their_order():
    rows = [Example(id=f"r{at}", input="") for at in range(80)]

    def drawn(rows, verdicts, seed=0):
        return [rows[at].id for at in rows_to_verify(rows, verdicts, arms=2, seed=seed)]

    assert len(set(drawn(rows, 100))) == 50
    assert drawn(rows, 40) == drawn(rows[::-1], 100)[:20] != drawn(rows, 40, seed=1)


def test_the_figures_of_a_known_table():
    table = {(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}
    cells = [cell for cell, count in table.items() for _ in range(count)]
    found = agreement([CheckedReply(*cell, 10, str(at)) for at, cell in enumerate(cells)])
    figures = found.agreement, found.kappa, found.false_passes, found.false_fails
    assert [each.value for each in figures] == pytest.approx([0.7, 0.4, 5 / 20, 10 / 30])
    assert found.length_bias is None
    only_passes = agreement([CheckedReply(1, 1, at, str(at)) for at in range(9)])
    assert (only_passes.kappa, only_passes.false_passes) == (None, None)


def checked(random, liking):
    """Long replies really are right more often, which is no fault of the judge's."""
    length = random.random(200)
    people = random.random(200) < 0.3 + 0.4 * length
    judge = random.random(200) < np.where(people, 0.8, 0.2) + liking * (length - 0.5)
    columns = judge.tolist(), people.tolist(), (1000 * length).astype(int).tolist(), GROUPS[:200]
    return agreement(list(map(CheckedReply, *columns)))


def test_the_intervals_of_a_fair_judge_hold():
    random = np.random.default_rng(2)
    found = [checked(random, liking=0) for _ in range(TRIALS)]
    for name, truth in {"kappa": 0.6, "false_passes": 0.2, "length_bias": 0}.items():
        ends = [getattr(each, name) for each in found]
        assert np.mean([each.low <= truth <= each.high for each in ends]) >= 0.93
        assert np.mean([each.high - each.low for each in ends]) < 0.3


def test_a_liking_for_long_replies_shows():
    random = np.random.default_rng(3)
    assert np.mean([checked(random, liking=0.4).favours_long_replies for _ in range(40)]) > 0.7


@pytest.mark.parametrize("theirs", [range(30), range(50, 100)], ids=["within", "apart"])
def test_a_corrected_gain_holds_where_two_runs_have_other_samples(theirs):
    """The arms are equal, and the judge passes most wrong replies of the first."""
    random, groups, verdicts = np.random.default_rng(0), list(map(str, range(200))), []

    def arm(ease, leniency, sample):
        right = random.random(200) < ease
        passed = right | (random.random(200) < leniency)
        return Judged(passed.astype(float).tolist(), {at: float(right[at]) for at in sample})

    for _ in range(200):
        ease = random.random(200)
        found = corrected_gain(arm(ease, 0.7, range(50)), arm(ease, 0.1, theirs), groups)
        verdicts.append(found.verdict)
    assert verdicts.count("within noise") >= 0.95 * len(verdicts)
