"""For each technique, what makes it that technique."""

import json
from functools import partial

import pytest
from scripted import completion, in_turn
from staged import QUESTION, play, reasoned, schema_of

PROSE = {"row": {"input": "Describe tea.", "expected": "Hot. Brown."}, "grader": "token_f1"}
NAMES = {"row": {"input": "Ann met Bo.", "expected": {"people": ["Ann"]}}, "grader": "field_f1"}


@pytest.fixture
def run(serve, tmp_path):
    def with_replies(technique, *replies, **options):
        return play(serve, tmp_path, technique, in_turn(*replies), **options)

    return with_replies


def test_re_reading_gives_the_whole_input_twice_in_one_call(run):
    (seen,) = run("re-reading", "42").seen("answer")
    _, cue, _ = seen.split(QUESTION)
    assert "once more" in cue


@pytest.mark.parametrize(
    ("technique", "first", "cue"),
    [
        ("step-back", "background", "more general question"),
        ("zero-shot-cot", "reasoning", "one step at a time"),
        ("plan-and-solve", "working", "Write a short plan. Then follow the plan"),
        ("rephrase-and-respond", "restatement", "Restate"),
    ],
)
def test_the_second_call_sees_the_input_and_the_first_calls_notes(run, technique, first, cue):
    played = run(technique, "NOTES 7", "42")
    assert played.stages == [first, "answer"]
    assert cue in played.seen(first)[0]
    assert QUESTION in played.seen("answer")[0]
    assert "NOTES 7" in played.seen("answer")[0]
    assert played.outcome.output == "42"


def test_system2_attention_withholds_the_original(run):
    (seen,) = run("system2-attention", "REWRITE", "42").seen("answer")
    assert "REWRITE" in seen
    assert "Ann" not in seen


def test_metacognitive_keeps_the_confidence_out_of_the_answer(run):
    played = run("metacognitive", "1. A sum.\n5. I am 90% sure.\nAnswer: 42")
    assert all(f"\n{number}. " in played.seen("answer")[0] for number in range(1, 6))
    assert played.outcome.output == "42"


def test_chain_of_note_writes_its_notes_ahead_of_the_answer_in_one_reply(run):
    played = run("chain-of-note", reasoned("Note: names Ann.", {"people": ["Ann"]}), **NAMES)
    assert "For each passage" in played.seen("answer")[0]
    assert [list(schema_of(body)["properties"]) for body in played.bodies] == [
        ["reasoning", "answer"]
    ]
    assert json.loads(played.outcome.output) == {"people": ["Ann"]}


@pytest.mark.parametrize(
    "plan",
    [
        '{"questions": ["...", "One?", "Two?", "One?", "Three?", "Four?"]}',
        '```json\n["One?", "Two?", "Three?"]\n```',
        "Here they are:\n1. One?\n2) Two?\n- Three?",
        "One?\n\nTwo?\nThree?",
        completion('{"questions": ["One?", "Two?", "Three?", "Fo', "length"),
    ],
)
def test_verifications_checks_see_neither_the_draft_nor_each_other(run, plan):
    replies = "DRAFT", plan, "SAID1", "SAID2", "SAID3", "42"
    played = run("chain-of-verification", *replies, max_tokens=100)
    assert played.stages == ["draft", "plan", "check", "check", "check", "answer"]
    assert "DRAFT" in played.seen("plan")[0]
    for seen, question in zip(played.seen("check"), ["One?", "Two?", "Three?"], strict=True):
        assert seen.endswith(f"\n{question}")
        assert "DRAFT" not in seen
        assert "SAID" not in seen
    assert all(part in played.seen("answer")[0] for part in (QUESTION, "DRAFT", "Two?\nSAID2"))


def test_backward_check_keeps_the_answer_that_recovers_the_hidden_numbers(run):
    samples = ["Answer: 40", "Answer: 42", "Answer: 40.0"]
    played = run("backward-check", *samples, "Answer: 10", "Answer: 30", "X = 12", "Answer: 30")
    assert played.outcome.output == "42"
    first, second, *_ = played.seen("recover")
    assert "has X pens and buys 30" in first
    assert "has 12 pens and buys X" in second
    assert "12" not in first
    assert "known to be 40" in first


def test_backward_check_judges_answers_that_are_no_numbers(run):
    bo, ann = (reasoned("So.", {"people": [name]}) for name in ("Bo", "Ann"))
    no = '{"reason": "It is true that Ann is missing.", "verdict": "false"}'
    played = run("backward-check", bo, bo, ann, no, "That is True.", **NAMES)
    assert played.stages[3:] == ["judge", "judge"]
    assert played.outcome.quality == 1


def test_backward_check_has_nothing_to_rank_when_all_agree(run):
    assert run("backward-check", "Answer: 42").stages == ["answer"] * 3


def test_self_consistency_votes_on_answers_not_on_text(run):
    replies = ["Answer: 7", "Answer: 7", "A.\nAnswer: 42", "B.\nAnswer: 42.0", "Answer: $42"]
    played = run("self-consistency", *replies, cache=True)
    assert played.outcome.output == "42"
    assert played.outcome.trace["samples"] == ["7", "7", "42", "42.0", "$42"]
    assert [body["temperature"] for body in played.bodies] == [0.7] * 5


def test_unreadable_samples_have_no_vote(run):
    assert run("self-consistency", "Answer: 42", "No idea.").outcome.output == "42"


def test_skeleton_expands_points_apart_and_code_joins_prose(run):
    played = run("skeleton-of-thought", '{"points": ["heat", "colour"]}', "Hot.", "Brown.", **PROSE)
    assert played.stages == ["outline", "expand", "expand"]
    assert "1. heat\n2. colour" in played.seen("expand")[1]
    assert "Hot." not in played.seen("expand")[1]
    assert played.outcome.output == "Hot.\n\nBrown."


def test_skeleton_never_passes_off_a_cut_off_part_as_the_answer(run):
    played = run("skeleton-of-thought", "- heat", completion("Ho", "length"), "Hot.", **PROSE)
    assert played.outcome.output == "Hot."


def test_skeleton_puts_structured_parts_in_the_answers_form(run):
    played = run("skeleton-of-thought", "- who", "Ann does.", '{"people": ["Ann"]}', **NAMES)
    assert "Ann does." in played.seen("answer")[0]
    assert played.outcome.quality == 1


def test_least_to_most_shows_each_part_the_earlier_answers(run):
    played = run("least-to-most", '{"questions": ["One?", "Two?"]}', "SAID1", "SAID2", "42")
    first, second = played.seen("part")
    assert "Two?" not in first
    assert "One?\nSAID1" in second
    assert "Two?\nSAID2" in played.seen("answer")[0]


def test_self_refine_rewrites_until_the_review_is_content(run):
    bad, good = ({"feedback": "ADD MORE", "good": verdict} for verdict in (False, True))
    refine = partial(run, "self-refine", "41")
    played = refine(json.dumps(bad), "42", json.dumps(good))
    assert played.stages == ["draft", "review", "answer", "review"]
    assert all(part in played.seen("answer")[0] for part in (QUESTION, "41", "ADD MORE"))
    assert played.outcome.output == "42"
    assert refine(json.dumps(good)).outcome.output == "41"
    assert refine(json.dumps(bad), completion("4", "length")).outcome.output == "41"
    assert refine("Bad.", "40", "Bad.", "39", "Bad.", "38").outcome.output == "39"


def test_program_of_thought_answers_with_what_the_interpreter_prints(run):
    played = run("program-of-thought", "It is 7.\n```python\nprint(12 + 30)\n```")
    assert (played.stages, played.outcome.output) == (["code"], "42")


def test_program_of_thought_puts_other_results_in_the_answers_form(run):
    played = run("program-of-thought", "print('nnA'[::-1] * 2)", '{"people": ["Ann"]}', **NAMES)
    assert "AnnAnn" in played.seen("answer")[0]
    assert played.outcome.quality == 1


def test_program_of_thought_cannot_touch_the_host(run, tmp_path):
    target = tmp_path / "written"
    played = run("program-of-thought", f"open({str(target)!r}, 'w'); print(1)", "42")
    assert not target.exists()
    assert "Error: " in played.seen("answer")[0]
