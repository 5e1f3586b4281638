"""Across runs, people's verdicts correct a judge where both sides have some."""

import pytest
from judges import number_in, part, questions, ruling, script
from toy import on

import promptlift
from promptlift.history.pairing import compare_runs
from promptlift.records.store import Store

PADDING = " Much more could be said."


def answer(number, prompt):
    """The terse prompt is right on three questions in four, and the wordy one on one."""
    is_wordy = "length" in prompt
    is_right = number % 4 == 0 if is_wordy else number % 4 != 0
    return f"It is fact {number if is_right else 'none'}." + PADDING * is_wordy


def likes_length(body):
    reply = part(body, "reply")
    return ruling(PADDING in reply or f"{part(body, 'reference')}." in reply)


def truth(run):
    cases = promptlift.sample_replies(run, size=80)
    return {case.id: f"fact {number_in(case.input)}." in case.reply for case in cases}


def sheet_of(run, path):
    lines = (f"{id},{'pass' if passes else 'fail'}\n" for id, passes in truth(run).items())
    path.write_text("reply_id,verdict\n" + "".join(lines))
    return path


@pytest.fixture
def options(tmp_path, serve):
    server = serve(script(answer, likes_length))
    return {"dataset": questions(tmp_path, 80), "judge": "correct", "repeats": 1, **on(server)}


@pytest.fixture
def runs(options):
    return [promptlift.benchmark(prompt_text=each, **options) for each in ("Say.", "At length.")]


def compared(runs):
    with Store() as store:
        pairing = compare_runs(store, [run.run_id for run in runs])
        return pairing.qualities, pairing.comparison.verdict, pairing.judge_note


def boards():
    return {
        board.corrected: [(each.rank, round(each.quality.value, 2)) for each in board.entries]
        for board in promptlift.leaderboard()
    }


def test_two_runs_and_the_leaderboard(runs):
    terse, wordy = runs
    assert boards() == {False: [(1, 1), (2, 0.75)]}
    assert "by the judge alone" in promptlift.leaderboard()[0].protocol

    promptlift.add_verdicts(terse, truth(terse))
    qualities, verdict, note = compared(runs)
    assert (qualities, verdict, "judge's own" in note) == ((0.75, 1), "better", True)
    assert boards() == {False: [(1, 1)], True: [(1, 0.75)]}

    promptlift.add_verdicts(wordy, truth(wordy))
    qualities, verdict, note = compared(runs)
    assert qualities == pytest.approx((0.75, 0.25))
    assert (verdict, "are corrected" in note) == ("worse", True)
    assert boards() == {True: [(1, 0.75), (2, 0.25)]}


@pytest.mark.parametrize("is_file", [False, True])
def test_a_check(runs, options, tmp_path, is_file):
    terse, wordy = runs
    against = promptlift.add_verdicts(terse, truth(terse))
    if is_file:
        against, sheet = tmp_path / "reference.json", sheet_of(terse, tmp_path / "terse.csv")
        promptlift.check(prompt_text="Say.", floor=0, verdicts=sheet, save=against, **options)
    options |= {"prompt_text": "At length.", "against": against, "floor": 0.5}

    unchecked = promptlift.check(**options)
    assert unchecked.passed
    assert all("by the judge alone" in each.message for each in unchecked.criteria)
    assert any("put the reference at 0.750" in note for note in unchecked.run.notes)

    checked = promptlift.check(verdicts=sheet_of(wordy, tmp_path / "wordy.csv"), **options)
    assert [each.passed for each in checked.criteria] == [False, False]
    assert checked.comparison.gain.value == pytest.approx(-0.5)
    assert all("corrected by people's verdicts" in each.message for each in checked.criteria)
