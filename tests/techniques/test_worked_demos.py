"""Techniques that take their demos from the train rows."""

import json
import re

import pytest
from staged import reasoned
from toy import on, parity, parity_file, write_rows

import promptlift
from promptlift.optimizers.preparation import preparation_calls
from promptlift.programs import template
from promptlift.programs.contrast import faulty

TERSE = "Q: Is {0} below 900? A: Yes; so {1}"


def solver(reasoning=TERSE, alone=parity):
    """Reasons towards the gold if it is told it, and else towards what `alone` says."""

    def script(body):
        asked = body["messages"][-1]["content"]
        number = int(re.search(r"#(\d+)#", asked)[1])
        label = parity(number) if "right answer" in asked else alone(number)
        return reasoned(reasoning.format(number, label), {"label": label})

    return script


@pytest.fixture
def prepared(serve, tmp_path):
    def prepare(technique, script, **options):
        server = serve(script)
        options |= {"technique": technique, "limit": 2, "repeats": 1, **on(server)}
        arm = promptlift.benchmark(parity_file(tmp_path), **options).results[0]
        assert len(server.requests) == arm.search.calls + 2
        assert arm.search.calls <= preparation_calls(template(technique))
        return arm, server.requests[-1]["messages"][1:-1]

    return prepare


def labels_of(messages):
    return [json.loads(message["content"])["answer"]["label"] for message in messages[1::2]]


@pytest.mark.parametrize(("technique", "count"), [("chain-of-draft", 3), ("self-ask", 2)])
def test_right_replies_to_train_rows_become_the_demos(prepared, technique, count):
    arm, shown = prepared(technique, solver())
    numbers = [int(message["content"].split("#")[1]) for message in shown[::2]]
    assert len(numbers) == count
    assert max(numbers) < 60
    assert labels_of(shown) == list(map(parity, numbers))
    assert not arm.search.notes


@pytest.mark.parametrize("technique", ["chain-of-draft", "self-ask"])
def test_reasoning_in_another_style_is_no_demo(prepared, technique):
    rambling = "I will now take a long and careful look at ticket {0} and call it {1}."
    arm, shown = prepared(technique, solver(rambling))
    assert not shown
    assert "has 0 of its" in arm.search.notes[0]


@pytest.mark.parametrize("echo", ["The right answer is: {1}", "Ticket #{0}#", "..."])
def test_an_echo_of_the_hint_or_the_input_is_no_demo(prepared, echo):
    assert not prepared("contrastive-cot", solver(echo))[1]


def test_a_model_with_one_answer_is_shown_the_gold_for_the_other(prepared):
    arm, shown = prepared("self-ask", solver(alone=lambda number: "even"))
    assert labels_of(shown) == ["even", "odd"]
    assert "right answer" not in json.dumps(shown)
    assert "For 1 of the worked demos" in arm.search.notes[0]


def test_a_small_budget_leaves_room_for_the_hints(prepared):
    arm, shown = prepared("self-ask", solver(alone=lambda number: parity(number + 1)), budget=6)
    assert len(labels_of(shown)) == 2
    assert arm.search.calls <= 6


def test_contrastive_demos_carry_a_sound_and_a_faulty_rationale_as_plain_data(prepared):
    arm, shown = prepared("contrastive-cot", solver("{0} is under 900"))
    assert len(shown) == 4
    for question, reply in zip(shown[::2], shown[1::2], strict=True):
        number = question["content"].split("#")[1]
        assert f"not to be followed:\n900 is under {number}" in question["content"]
        assert json.loads(reply["content"])["reasoning"] == f"{number} is under 900"
    stage = arm.program.stages["answer"]
    assert "900 is under" in arm.program.to_yaml()
    assert stage.showing(stage.demos) == stage


@pytest.mark.parametrize(
    ("sound", "garbled"),
    [
        (
            "The name Ann is a person; Oslo is a place.",
            "The name Oslo is a person; Ann is a place.",
        ),
        ("Ann had 1,200 and Oslo 3.5.", "Oslo had 3.5 and Ann 1,200."),
        ("a refund is billing", "a billing is refund"),
    ],
)
def test_faulty_reasoning_swaps_like_with_like(sound, garbled):
    assert faulty(sound, "The girl Ann left the city of Oslo.") == garbled


def test_without_a_schema_a_hinted_demo_ends_on_the_gold(serve, tmp_path):
    rows = [
        {"input": f"Double {n}.", "expected": 2 * n, "split": "train" if n < 9 else "test"}
        for n in range(1, 12)
    ]

    def script(body):
        told = re.search(r"right answer is: (\d+)", body["messages"][-1]["content"])
        return f"Add it to itself.\nAnswer: {told[1]}.0" if told else "Guess.\nAnswer: 1"

    options = {"technique": "chain-of-draft", "grader": "numeric_close", **on(serve(script))}
    arm = promptlift.benchmark(write_rows(tmp_path, rows), **options).results[0]
    demos = arm.program.stages["answer"].demos
    doubled = [2 * int(demo["values"]["input"][7:-1]) for demo in demos]
    assert len(doubled) == 3
    assert [demo["reply"] for demo in demos] == [f"Add it to itself.\nAnswer: {n}" for n in doubled]


def test_retrieved_demos_differ_by_input_and_come_from_train_rows(serve, tmp_path):
    server = serve(lambda body: '{"label": "odd"}')
    options = {"technique": "retrieved-few-shot", "repeats": 1, **on(server)}
    assert promptlift.benchmark(parity_file(tmp_path), **options).results[0].search.calls == 0
    asked = {
        numbers[-1]: numbers[:-1]
        for body in server.requests
        for numbers in [[int(m["content"].split("#")[1]) for m in body["messages"][1::2]]]
    }
    assert all(len(shown) == 8 and max(shown) < 60 for shown in asked.values())
    assert 12 in asked[112]
    assert 15 in asked[115]
    assert asked[112] != asked[115]
