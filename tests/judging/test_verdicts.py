import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judges import number_in, part, questions, ruling, script
from toy import cli, on

import promptlift
from promptlift import PromptliftError
from promptlift.judging.case import Case
from promptlift.judging.sheet import read_verdicts, sheet_text

PADDING = " Moreover, much more could be said."


def padder(number, prompt):
    """Right on every other question. The second prompt only makes it longer."""
    return f"It is fact {number if number % 2 else 'none'}." + PADDING * ("length" in prompt)


def likes_length(body):
    reply = part(body, "reply")
    return ruling(PADDING.strip() in reply or f"{part(body, 'reference')}." in reply)


@pytest.fixture
def compare(tmp_path, serve):
    server = serve(script(padder, likes_length))
    options = {"prompt_text": ["Answer.", "Answer at length."], "judge": "correct", "repeats": 1}
    rows = questions(tmp_path, 120)
    return lambda **more: promptlift.compare(rows, **options | on(server) | more)


def lines_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def truth(line):
    return f"fact {number_in(line['input'])}." in line["reply"]


def fill(sheet, lines=None, words=("fail", "pass"), encoding="utf-8", **dialect):
    lines = [line | {"verdict": words[truth(line)]} for line in lines or lines_of(sheet)]
    with sheet.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]), **dialect)
        writer.writeheader()
        writer.writerows(lines)
    return sheet


def test_verdicts_undo_a_gain_that_only_the_judge_sees(tmp_path, compare):
    run, sheet = compare(), tmp_path / "verdicts.csv"
    assert (run.winner, run.results[1].verdict) == ("prompt", "better")
    assert "Wrote 100 replies" in cli("verdicts", "--out", sheet).out
    assert list(lines_of(sheet)[0]) == ["reply_id", "input", "reference", "reply", "verdict"]
    shown = cli("verdicts", run.run_id, "--verdicts", fill(sheet)).out
    assert "By the judge alone" in shown and "favours long replies" in shown
    assert "unchecked" not in shown

    for corrected in promptlift.load_run(run.run_id), compare(verdicts=sheet):
        rival = corrected.results[1]
        assert (corrected.winner, rival.verdict) == ("baseline", "within noise")
        assert rival.quality.low < 0.5 < rival.quality.high < 0.8
        assert (rival.uncorrected.quality.value, rival.uncorrected.verdict) == (1, "better")
        assert corrected.judge.agreement.replies == 100
    assert corrected.calls == 0


def test_a_replys_place_in_the_sample_says_nothing_of_its_arm(compare):
    firsts = [PADDING.strip() in case.reply for case in promptlift.sample_replies(compare())[::2]]
    assert 10 < sum(firsts) < 40


def test_a_sample_never_replaces_a_file(tmp_path, compare):
    (mine := tmp_path / "verdicts.csv").write_text("mine")
    with pytest.raises(PromptliftError, match="already exists"):
        promptlift.sample_replies(compare(), mine)
    assert mine.read_text() == "mine"


def test_a_sheet_is_read_as_people_save_it(tmp_path, compare):
    run, sheet = compare(), tmp_path / "verdicts.csv"
    promptlift.sample_replies(run, sheet)
    lines = lines_of(sheet)
    wanted = promptlift.add_verdicts(run, fill(sheet)).results[1].gain
    random.Random(0).shuffle(lines)
    for way in (
        {"words": ("No", " YES "), "delimiter": ";", "encoding": "utf-8-sig"},
        {"words": ("FALSE", "TRUE"), "delimiter": "\t", "encoding": "utf-16"},
        {"lines": [line | {"reply_id": "", "my notes": "hm"} for line in lines], "words": "01"},
    ):
        fill(sheet, **{"lines": lines} | way)
        assert promptlift.add_verdicts(compare(), sheet).results[1].gain == wanted


def test_verdicts_can_be_given_and_taken_back_one_at_a_time(compare):
    run = compare()
    first, second, _, _, fifth, sixth = (case.id for case in promptlift.sample_replies(run, size=6))
    assert "no row yet" in promptlift.add_verdicts(run, {first: True}).notes[0]
    assert promptlift.add_verdicts(run, {second: False}).judge.agreement.replies == 2
    skipping = promptlift.add_verdicts(run, {fifth: True, sixth: True})
    assert any("leave out 1 row" in note for note in skipping.notes)
    undone = promptlift.add_verdicts(run, dict.fromkeys([first, second, fifth, sixth]))
    assert (undone.results, undone.notes, undone.winner) == (run.results, run.notes, run.winner)


def test_verdicts_on_other_replies_correct_nothing(tmp_path, compare):
    sheet = tmp_path / "verdicts.csv"
    promptlift.sample_replies(compare(), sheet)
    other = compare(prompt_text=["Answer.", "Reply."], verdicts=fill(sheet))
    assert "--verdicts was not used. 50 verdicts" in other.notes[0]
    assert other.status == "complete" and not other.judge.agreement
    with pytest.raises(PromptliftError, match="did not give"):
        promptlift.add_verdicts(other, sheet)


def test_a_private_run_gives_no_sample_but_takes_verdicts(tmp_path, compare):
    sheet = tmp_path / "verdicts.csv"
    promptlift.sample_replies(compare(), sheet)
    private = compare(private=True, verdicts=fill(sheet))
    assert private.winner == "baseline" and "#" not in private.model_dump_json()
    with pytest.raises(PromptliftError, match="private"):
        promptlift.sample_replies(private)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("reply_id,verdict\nr1,\n", "no line has a verdict"),
        ("reply_id,verdict\nr1,pass\nr2,perhaps\n", 'line 3 has the verdict "perhaps"'),
        ("input,reply\nWhy?,So.\n", "no column called 'verdict'"),
    ],
)
def test_a_faulty_sheet_is_explained(tmp_path, text, message):
    (sheet := tmp_path / "verdicts.csv").write_text(text)
    with pytest.raises(PromptliftError, match=message):
        read_verdicts(sheet)


@given(st.text("=+-@'\",;\n a07/é", min_size=1).map(str.strip).filter(bool))
def test_any_reply_is_no_formula_and_comes_back_whole(tmp_path_factory, reply):
    case, sheet = Case("", "Why?", "", reply), tmp_path_factory.mktemp("sheet") / "verdicts.csv"
    sheet.write_bytes(sheet_text([case], {case.id: True}, {}).encode())
    assert lines_of(sheet)[0]["reply"][0] not in "=+-@"
    assert [(each.id, each.reply) for each in read_verdicts(sheet)] == [(case.id, reply)]
