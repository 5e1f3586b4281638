"""A right answer scores 1 however it is wrapped, and a wrong one 0 however near it looks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptlift import PromptliftError, grade

LETTERS, YES_NO = list("ABCD"), ["yes", "no"]
QUEUES = ["billing", "technical", "other"]


def chosen(reply, labels):
    """The labels for which the reply scores."""
    return [gold for gold in labels if grade("label_accuracy", reply, gold, labels=labels).value]


@pytest.mark.parametrize(
    ("reply", "labels", "label"),
    [
        ("The answer is B, as a quick check shows.", LETTERS, "B"),
        ("B) a kind of fish", LETTERS, "B"),
        ("B. A kind of fish", LETTERS, "B"),
        ("b. a kind of fish", LETTERS, "B"),
        ("**B** - a fish, unlike C", LETTERS, "B"),
        ("(b)", LETTERS, "B"),
        ("A is correct, since a fish swims.", LETTERS, "A"),
        ("I'd go with option A here.", LETTERS, "A"),
        ("A fish swims, so it must be C.", LETTERS, "C"),
        ("A is wrong. The best choice is (D).", LETTERS, "D"),
        ("The answer is A because B has no fins.", LETTERS, "A"),
        ("The correct option is **C. Whale**", LETTERS, "C"),
        ("A and B have no fins.\n\nC", LETTERS, "C"),
        ("<answer>C</answer>", LETTERS, "C"),
        ("C) Both A and B", LETTERS, "C"),
        ("A) is wrong", LETTERS, None),
        ("No it isn't.", YES_NO, "no"),
        ("It is far from toxic.", ["toxic", "safe"], None),
        ("Non-toxic", ["toxic", "not toxic"], "not toxic"),
        ("Answer: B", ["(A)", "(B)"], "(B)"),
        ("Sorry, that needs a diagram.", LETTERS, None),
        ("A diagram is needed.", LETTERS, None),
        ("The answer is a kind of fish.", LETTERS, None),
        ("It lacks vitamin C", LETTERS, None),
        ("I think I'd need more.", list("ABCDEFGHI"), None),
        ("A or B", LETTERS, None),
        ("A, B", LETTERS, None),
        ("A) fish\nB) bird", LETTERS, None),
        ("B, or maybe C.", LETTERS, None),
        ("B. Wait, actually it is C.", LETTERS, None),
        ("The answer is not B.", LETTERS, None),
        ("Yes, it is. There is no doubt.", YES_NO, "yes"),
        ("No, although some would say yes to it.", YES_NO, "no"),
        ("I would say no.", YES_NO, "no"),
        ("There is no doubt: yes.", YES_NO, "yes"),
        ("I have no idea.", YES_NO, None),
        ("No idea.", YES_NO, None),
        ("Yes and no.", YES_NO, None),
        ("Yes/No", YES_NO, None),
        ("I can't say yes.", YES_NO, None),
        ("non-toxic", ["toxic", "safe"], None),
        ("non-toxic", ["toxic", "non-toxic"], "non-toxic"),
        ("It is spam-free.", ["spam", "ham"], None),
        ("I don't think it's toxic; it is safe.", ["toxic", "safe"], "safe"),
        ("This has no toxic content.", ["toxic", "safe"], None),
        ("C#", ["C", "C++"], None),
        ("A billing-related matter.", QUEUES, "billing"),
        ("Billing. The technical words in it are incidental.", QUEUES, "billing"),
        ("Technical rather than billing.", QUEUES, "technical"),
        ("The card does not work so it is billing.", QUEUES, "billing"),
        ("Billing is not the topic.", QUEUES, None),
        ("On the other hand, who knows.", QUEUES, None),
        ("Sorry, I cannot help with billing questions.", QUEUES, None),
        ("I can't tell whether it's billing, or technical.", QUEUES, None),
        ("Is it billing?", QUEUES, None),
        ("billing\ntechnical", QUEUES, None),
        ("[THINK]technical?[/THINK]billing", QUEUES, "billing"),
        ("<thinking>technical</thinking>\nbilling", QUEUES, "billing"),
        ("<reasoning>technical</reasoning>billing", QUEUES, "billing"),
        (
            "<|channel|>analysis<|message|>technical<|channel|>final<|message|>billing",
            QUEUES,
            "billing",
        ),
        ("<thinking>billing", QUEUES, None),
        ("1", ["1.0", "2.0"], "1.0"),
        ("1", ["1", "1.0"], "1"),
        ("4 out of 5", [1, 2, 3, 4, 5], 4),
    ],
)
def test_a_label(reply, labels, label):
    assert chosen(reply, labels) == ([] if label is None else [label])


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("Oslo", ["Answer: Oslo", "**oslo**.", '{"city": "Oslo"}', '"Oslo."'], ["Oslo or Bergen"]),
        ("Oslo", ["The capital of Norway is Oslo.", "It's Oslo!"], ["The capital is not Oslo."]),
        ("Oslo", ["Oslo is the capital of Norway."], ["Oslo is the wrong one.", "Not Oslo"]),
        ("Oslo", ["The answer is Oslo, because it is."], ["Answer: Oslo. Or maybe Bergen."]),
        ("Oslo", [], ["Bergen, but some say it is Oslo", "Oslo\nBergen", "Oslo Fjord"]),
        ("2031-02-01", ["The result is 2031-02-01."], ["2031-01-02", "2031-02"]),
        ("fig lime pear", ["Fig  lime pear"], ["pear lime fig", "fig lime"]),
        (
            "Oslo",
            ["Oslo\n\nIt lies on a fjord.", "Capital: Oslo"],
            ["Oslo\n\nOr it may be Bergen."],
        ),
        ("Beautiful", [], ["Life Is Beautiful", "Life: Beautiful"]),
        ("Dr", [], ["Answer: Dr. No"]),
        ("-5 degrees", ["−5 degrees"], ["5 degrees"]),
        ("C++", ["c++", "`C++`"], ["C#", "C"]),
        ("3000", ["3,000", "3000.0"], ["300", "3,000 or so"]),
        ("3,000 m", ["3000 m"], ["3.000 m", "3,000 km"]),
        ("007", ["007"], ["7"]),
        ("1.10", ["1.10"], ["1.1"]),
        ("the Pacific", ["Pacific"], ["a Pacific"]),
        ("a b c", ["A b c"], ["b c"]),
        ("5!", ["5!"], ["5"]),
        ("__init__", ["`__init__`"], ["init"]),
        ("[A-Z]+", ["[A-Z]+"], ["[a-z]+", "[A-Z]*"]),
        ("x^2 + 1", [r"So \boxed{x^2+1}", "$x^2 + 1$"], ["x^2 - 1"]),
        ("Answer: me", ["Answer: me"], ["Answer: you"]),
        (
            "SELECT a FROM t WHERE b > 'X'",
            ["```sql\nselect a\nfrom t where b>'X';\n```"],
            ["SELECT a FROM t WHERE b < 'X'", "SELECT a FROM t WHERE b > 'x'"],
        ),
    ],
)
def test_a_short_answer(gold, right, wrong):
    scores = [
        grade("short_answer", each, gold, "Capital of Norway?").value for each in right + wrong
    ]
    assert scores == [1] * len(right) + [0] * len(wrong)


@given(st.text(st.sampled_from("aB1 .,'\"*-[]:"), min_size=1).filter(str.strip))
def test_a_short_answer_equals_itself_and_not_more(gold):
    assert grade("short_answer", gold, gold).value == 1
    assert grade("short_answer", f"{gold} 77", gold).value == 0


def test_any_accepted_answer_will_do():
    scores = [grade("any_answer", each, ["ice", 12]).value for each in ("Ice.", "12", "ice, 12")]
    assert scores == [1, 1, 0]
    assert grade("any_answer", "ice", []) is None


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("5 million", 5_000_000),
        ("It costs $2.5M.", 2_500_000),
        ("It is 5 m long.", 5),
        ("negative 5", -5),
        (r"1.2 \times 10^{-3}", 0.0012),
        ("It is 7, not 5.", 7),
        ("33\n\nEach shelf holds 11 jars.", 33),
        ("12\nWait a moment, it is 15.", 15),
        ("<answer>5</answer> after 2 tries", 5),
        ("The answer is not 5.", None),
        ("The answer is less than 5.", None),
        (r"\boxed{2\sqrt{5}}", None),
        ("Answer: 5^2", None),
        ("Answer: 5 + 2", None),
    ],
)
def test_a_number(reply, number):
    golds = {2, 5, 7, 11, 12, 2.5, 1.2, number} - {None}
    right = [gold for gold in golds if grade("numeric_close", reply, gold).value]
    assert right == ([] if number is None else [number])


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("She has 9 - 5 = 4 pens left.", 4),
        ("She has 9 - 5 = <<9-5=4>>4 pens left.", 4),
        ("In 3 days she uses 36 / 9 = 4 pens.", 4),
        ("She needs 36 divided by 9 equals 4.", 4),
        ("So 2x = 8, and x = 4 in 3 days.", 4),
        ("So 8/2 = 2x/2 or 4 = x.", 4),
        ("She has 9 - 5 = 4 pens after the 2nd day.", 4),
        ("She earns 2 * 36 = $72 for the 36 pens.", 72),
        ("It takes 9 / 180 = 0.05 hours, which is 3 minutes.", 3),
        ("She has 9 - 5 = 4 pens, so she needs 8 more.", 8),
        ("She uses 2 * 4 = 8 pens, for a total of 36.", 36),
        ("She had 7 pens, because 7 - 3 = 4.", 7),
        ("She has 36 pens, as each box = 4.", 36),
        ("She has 9 - 5 = 4 or 8 pens.", None),
    ],
)
def test_a_result_is_read_even_if_the_question_has_the_same_number(reply, number):
    question = "Ann puts pens in 4 boxes. How many has she after 3 days?"
    scores = {gold: grade("numeric_close", reply, gold, question).value for gold in range(73)}
    assert [gold for gold, score in scores.items() if score] == ([number] if number else [])


def test_a_tiny_number_is_not_zero():
    assert [grade("numeric_close", each, "10e-9").value for each in ("0", "1e-8")] == [0, 1]
    assert grade("numeric_close", "0.333333", "1/3").value == 1


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        *((each, 1) for each in ("3,12", "12, 3", "[3, 12]", '{"labels": ["12", "3"]}')),
        *((each, 1) for each in ("- 3\n- 12", "The labels are 3 and 12.", "12|3")),
        *((each, 0) for each in ("3", "3.12", "3, 7, 12", "3, 12, 99", "It is 3 or 12.", "none")),
    ],
)
def test_a_set_of_labels(reply, score):
    assert grade("label_set", reply, ["3", "12"], labels=["3", "7", "12"]).value == score


WEATHER = {"name": "weather", "arguments": {"city": "Oslo", "days": 2}}
TIME = {"name": "time", "arguments": {}}


@pytest.mark.parametrize(
    ("gold", "made", "score"),
    [
        (WEATHER, [{"name": "weather", "arguments": {"days": 2.0, "city": "Oslo", "x": None}}], 1),
        ([WEATHER, TIME], [TIME, WEATHER], 1),
        ([{"type": "function", "function": {"name": "time", "arguments": "{}"}}], [TIME], 1),
        ([], [], 1),
        ([], [TIME], 0),
        ([WEATHER, TIME], [WEATHER], 0),
        (TIME, [TIME, TIME], 0),
        (WEATHER, [{"name": "weather", "arguments": {"city": "Oslo", "days": 3}}], 0),
        (TIME, [], 0),
    ],
)
def test_tool_calls(gold, made, score):
    text = '{"name": "time", "arguments": {}}'
    assert grade("tool_calls", text, gold, tool_calls=made).value == score
    assert grade("tool_calls", text, TIME).value == 1


@pytest.mark.parametrize(
    ("type", "value", "holds"),
    [
        ("equals", "A Cherry\n{}", True),
        ("contains", "cherry", False),
        ("icontains", "cherry", True),
        ("contains-any", ["x", "err"], True),
        ("icontains-all", ["x", "err"], False),
        ("starts-with", "A C", True),
        ("regex", "y.+}", False),
        ("is-json", None, False),
        ("contains-json", None, True),
    ],
)
def test_an_assertion_and_its_opposite(type, value, holds):
    for prefix, score in (("", holds), ("not-", not holds)):
        given = [{"type": prefix + type, "value": value}]
        assert grade("assertions", "A Cherry\n{}", assertions=given).value == score


def test_an_unknown_assertion_is_refused_by_name():
    with pytest.raises(PromptliftError, match="'llm-rubric' is not supported"):
        grade("assertions", "x", assertions=[{"type": "llm-rubric", "value": "kind"}])
