import json

import pytest
from assessing import assess
from hypothesis import given, settings
from hypothesis import strategies as st

from promptlift.grading import (
    GRADERS,
    ParsedReply,
    grade,
    items,
    parse_number,
)
from promptlift.text import fold, occurs

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (" <think>a</think>x<think>b</think>y\n", "xy"),
        ("x<think>never closed", "x"),
        ("thinking aloud</think> x", "x"),
        ("a<think>b</think>c</think>d", "d"),
        ("e\u0301", "é"),
        ("a\ud800", "a\ufffd"),
    ],
)
def test_text(raw, text):
    assert ParsedReply(raw).text == text


@pytest.mark.parametrize(
    ("raw", "body"),
    [
        ("```\nx\n```", "x"),
        ("```TEXT\r\nx\r\n```", "x"),
        ("```billing```", "billing"),
        ('```json {"a": 1}```', '{"a": 1}'),
        ("```text\nx```", "x"),
        ("~~~\nx\n~~~", "x"),
        ("````md\n```\nx\n```\n````", "```\nx\n```"),
        ("```\nx\n```\nbye", "```\nx\n```\nbye"),
        ("```\nx\n```\n```\ny\n```", "```\nx\n```\n```\ny\n```"),
    ],
)
def test_body(raw, body):
    assert ParsedReply(raw).body == body


@pytest.mark.parametrize(
    ("raw", "data"),
    [
        ("null", None),
        ("```\n[1]\n```\n```json\n[2]\n```\n```\n[3,\n```\n{}", [2]),
        ('First {"a": 1}, then {"a": 2}; see [3].', {"a": 2}),
        ('So: [{"a": 1}, {"a": 2}]', [{"a": 1}, {"a": 2}]),
        ("Not [1] but [2].", [2]),
        ('Fill {name} on [0, 5) with {"a": "}]"} :-[', {"a": "}]"}),
        ('For "Graz": {"a": 1}.', {"a": 1}),
        ('{"a": [1, 2\nSorry, again:\n{"a": [1]}', {"a": [1]}),
        ('{"a": 1,} or rather {"a": 2}', {"a": 2}),
        ('```json\n{"code": "```"}\n```', {"code": "```"}),
        ('"e\\u0301\\ud800"', "é\ufffd"),
    ],
)
def test_data(raw, data):
    assert (ParsedReply(raw).has_data, ParsedReply(raw).data) == (True, data)


@pytest.mark.parametrize(
    "raw",
    [
        '{"a": {"b": 1}, "c": [',
        '[{"a": 1}, {"a": 2',
        '```json\n{"a": ["x"], "b": ["y"],}\n```',
        "{'a': [1], 'b': []}",
        '{a: ["x"]}',
        '{"a": ["x"]], "b": ["y"]}',
        '"a": ["x"], "b": ["y"]}',
        '{"a": NaN, "b": [1]}',
        '{\n  // found\n  "a": ["x"]\n}',
        "[" * 101 + "]" * 101,
    ],
)
def test_a_piece_of_a_broken_value_is_not_data(raw):
    assert not ParsedReply(raw).has_data


@pytest.mark.parametrize(
    ("raw", "answer"),
    [
        ('{"why": "Answer: y", "Class": "x"}', "x"),
        ('{"label": "y", "answer": "x"}', "x"),
        ('{"sentiment": 2.0}', "2"),
        ("Answer: y\nLABEL: x\nbye", "x"),
        ("**Answer:** x", "x"),
        ("**Final answer**: x", "x"),
        ("**Category:**\n\nx\ny", "x"),
        ("The answer is: x", "x"),
        ("Answer:\n```\nx\n```", "x"),
        ("#### Final Answer\nx", "x"),
        ("ОТВЕТ: x", "x"),
        (r"The answer is \boxed{\frac{1}{2}} today", r"\frac{1}{2}"),
        (r"\boxed{\text{x}}", "x"),
        ("Answer: x\n\\boxed{y", "x"),
        ("The answer isn't a subcategory: no", "The answer isn't a subcategory: no"),
        ("```\nx\n```", "x"),
    ],
)
def test_answer(raw, answer):
    assert ParsedReply(raw).answer == answer


@pytest.mark.parametrize(
    ("raw", "code"),
    [
        ("```Py\na\n```\n```\nb\n```\n```python3\nc\n```", "a\n\nc"),
        ("```bash\na\n```\n```\nb\n```", "b"),
        ("Here: ```python\na\nb", "a\nb"),
        ("1. Do:\n   ```python\n   if a:\n       b\n   ```", "if a:\n    b"),
        ('```python title="a.py"\na\n```', "a"),
        ('s.strip("```")', 's.strip("```")'),
        ('```python\ns.strip("```")\n```', 's.strip("```")'),
        ("Wrap it in ``` marks, so:\n```python\na\n```", "a"),
    ],
)
def test_code(raw, code):
    assert ParsedReply(raw).code == code


def test_folding_keeps_accents():
    assert fold(" STRAßE \n Sí") == "strasse sí"


@pytest.mark.parametrize(
    ("needle", "text", "found"),
    [
        ("12", "2012", False),
        ("12", "12.5", False),
        ("5", "12.5", False),
        ("500", "1,500", False),
        ("12", "2012 had 12.", True),
        ("Ann", "Annual", False),
        ("Ann", "_ann_'s", True),
        ("user", "user_id", False),
        ("si", "sí", False),
        ("C++", "in c++17", True),
        ("3  May", "on 3\nmay", True),
        ("東京", "私は東京に行く", True),
        ("12", "共12个", True),
        ("कम", "कमी", False),
        ("", "a", False),
    ],
)
def test_occurs(needle, text, found):
    assert occurs(needle, text) is found


def test_items():
    value = {"A": {"b": ["X", "x", 2.0]}, "c": None, "d": "", "e": [], "f": False, "g": [{"h": 0}]}
    assert items(value) == {("a.b", "x"), ("a.b", "2"), ("f", "false"), ("g", "{h: 0}")}


def test_parse_number_takes_only_a_value_that_is_a_number():
    assert [parse_number(v) for v in (0, "14%", "$1,200.50", "-3/4")] == [0, 14, 1200.5, -0.75]
    assert {parse_number(v) for v in (True, None, "Room 12", "3 May", "1/0", [1], "")} == {None}


PIECES = r"""<think> </think> ``` ```json ~~~ { } [ ] " \ , : \boxed{ \frac{ #### Answer: or not
between and = - 0 12 1,234 .5 / % e9 a b null "answer" \ud800 def"""
soup = st.lists(
    st.sampled_from([*PIECES.split(), " ", "\n", "\ud800", "\0", "\u0301", "٣"])
    | st.text(max_size=2),
    max_size=25,
).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("abc", max_size=2), inner, max_size=3)
    ),
)
objects = st.dictionaries(st.text("abc", min_size=1), json_values, min_size=1, max_size=3)
OPTIONS = {
    "labels": ["a", "b"],
    "glossary": ["a"],
    "contains": ["a"],
    "schema": {"type": "object", "required": ["a"]},
    "pattern": "a",
    "max_chars": 9,
    "forbidden_strings": ["a"],
}


@seeded
@given(soup, json_values)
def test_any_reply_gets_a_score_and_only_the_row_decides_what_applies(reply, gold):
    for name in GRADERS:
        score = grade(name, reply, gold, "a 12", **OPTIONS)
        assert (score is None) == (grade(name, "a", gold, "a 12", **OPTIONS) is None)
        if score:
            assert 0 <= score.value <= 1
            assert len(score.reason.encode().splitlines()) == 1
        assess(reply, gold, "a 12", graders=[name], options=OPTIONS).answer.encode()


@seeded
@given(objects, st.sampled_from(["%s", "See [1]: %s Bye.", "Here:\n```json\n%s\n```"]))
def test_wrapping_does_not_change_the_score(gold, wrapping):
    reply = wrapping % json.dumps(gold, indent=1)
    assert grade("field_f1", reply, gold).value == grade("exact_match", reply, gold).value == 1


@seeded
@given(objects, st.data())
def test_no_cut_off_object_is_data(value, data):
    text = json.dumps(value)
    assert not ParsedReply("Here: " + text[: data.draw(st.integers(0, len(text) - 1))]).has_data


@seeded
@given(st.integers(-(10**25), 10**25), st.sampled_from(["{}", "It is {:,}.", "#### {}.00 kg"]))
def test_any_integer_is_read_exactly(number, form):
    assert grade("numeric_close", form.format(number), number).value == 1
    assert grade("numeric_close", form.format(number), number + 1).value == 0


@pytest.mark.parametrize(
    "unit",
    ["[", '{"a":', "9", "1,", "1 ", "\\boxed{", "```\n", "<think>", "\u0301\u0316", "\ud800"],
)
def test_absurd_replies_are_scored(unit):
    graders = ["field_f1", "numeric_close", "label_accuracy", "json_schema", "deduplication"]
    for gold in ({"a": 5}, 5):
        result = assess(unit * 20_000, gold, "", graders=graders, options=OPTIONS)
        assert result.quality == 0
        assert len(result.reason) < 300
