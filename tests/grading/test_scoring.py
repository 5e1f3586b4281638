import pytest
from assessing import assess

from promptlift.errors import PromptliftError
from promptlift.grading import (
    Assessment,
    Score,
    check_options,
    find_grader,
    grade,
    headline,
    load_graders,
    read_answer,
)


def test_meaning_leads_then_support_then_form():
    assert headline(["no_prose", "agreement", "token_f1", "exact_match"]) == "token_f1"
    assert headline(["no_prose", "grounding_overlap"]) == "grounding_overlap"
    assert headline(["no_prose", "json_validity"]) == "no_prose"


def test_the_headline_is_the_first_that_applies():
    result = assess("So 7", 7, "", graders=["no_prose", "coverage", "numeric_close"], options={})
    scores = {"no_prose": 0, "numeric_close": 1}
    assert result == Assessment(1, "The final number 7 is right.", scores, True, "7")
    assert assess("7", None, "", graders=["numeric_close"], options={}).quality is None


def test_a_failed_gate_zeroes_the_quality():
    row = {"graders": ["numeric_close"], "gates": ["regex_match", "length_limit"]}
    assert assess("7", 7, "", **row, options={"max_chars": 3}).quality == 1
    result = assess("It is 7", 7, "", **row, options={"max_chars": 3})
    assert (result.quality, result.readable) == (0, True)
    assert result.reason == "Fails length_limit: The reply has 7 characters; the limit is 3."


@pytest.mark.parametrize(
    ("name", "gold", "reply"),
    [
        ("field_f1", {}, "No."),
        ("exact_match", [1], "No."),
        ("numeric_close", 1, "No."),
        ("label_accuracy", "a", "No."),
        ("unit_tests", None, "No."),
        ("token_f1", "a", "<think>cut off"),
    ],
)
def test_a_reply_without_what_the_headline_reads_is_unreadable(name, gold, reply):
    options = {"labels": ["a", "b"], "tests": ["pass"]}
    result = assess(reply, gold, "", graders=[name], options=options)
    assert (result.quality, result.readable, result.answer) == (0, False, "")


@pytest.mark.parametrize(
    ("name", "gold", "one", "same", "other"),
    [
        ("numeric_close", 1, "1,500.0", "So $1500.", "-1500"),
        ("label_accuracy", "b", "big deal", "It's a BIG-DEAL", "b"),
        ("field_f1", {}, '{"a": ["x", "y"]}', 'So {"a": ["Y", "x"], "b": []}', '{"b": ["x", "y"]}'),
        ("exact_match", "y", "x", '{"answer": "x"}', "X"),
        ("exact_match", {}, '{"a": 1, "b": 2}', '```\n{"b": 2.0, "a": 1}\n```', '{"a": 2, "b": 1}'),
        ("token_f1", "y", "A b", "a  B", "a c"),
    ],
)
def test_equal_answers_have_one_form_with_or_without_gold(name, gold, one, same, other):
    options = {"labels": ["Big_deal", "b"]}
    answer = assess(one, gold, "", graders=[name], options=options).answer
    assert answer == read_answer(same, name, options) != read_answer(other, name, options)


def test_a_label_is_spelt_as_in_the_list():
    assert read_answer("big deal.", "label_accuracy", {"labels": ["Big_deal"]}) == "Big_deal"
    assert read_answer("true", "label_accuracy", {"labels": [True, False]}) == "True"


def test_agreement_reads_samples_as_the_headline_does():
    options = {"samples": ["a", "A", "a."]}
    for name, share in (("exact_match", 1 / 3), ("label_accuracy", 1)):
        result = assess("a", "a", "", graders=["agreement", name], options=options)
        assert result.scores["agreement"] == share


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("exact_mach", {}, "Did you mean exact_match"),
        ("zzz", {}, "Choose from agreement"),
        ("regex_match", {"pattern": "("}, "not a regular expression"),
        ("regex_match", {"pattern": "(a{9999}){9999}"}, "more than 1,000,000 repeats"),
        ("json_schema", {"schema": {"type": "text"}}, "not a valid JSON Schema"),
        ("json_schema", {"schema": {"pattern": "("}}, "not a valid JSON Schema"),
        ("json_schema", {"schema": {"$ref": "#/nowhere"}}, "not a valid JSON Schema"),
        ("json_schema", {"schema": "{}"}, "must be a JSON object"),
        ("numeric_close", {"tolerance": "0.1"}, "tolerance must be a number"),
        ("label_accuracy", {"labels": "a,b"}, "labels must be a list"),
        ("unit_tests", {"tests": "assert f()"}, "tests must be a list"),
        ("unit_tests", {"timeout": 0}, "timeout must be"),
        ("contains_all", {"contains": [""]}, "none of them blank"),
    ],
)
def test_bad_options_are_refused(name, options, message):
    with pytest.raises(PromptliftError, match=message):
        check_options([name], options)


@pytest.fixture
def load(tmp_path):
    def write_and_load(source):
        path = tmp_path / "mine.py"
        path.write_text(f"from promptlift.grading import Score, grader\n{source}")
        return load_graders(path)

    return write_and_load


def test_a_user_adds_graders_from_a_file(load):
    source = """
@grader(kind="form")
def short(output, words=2):
    "Has few words."
    return len(output.split()) <= words

@grader
def starts(reply, expected):
    return Score(float(reply.answer[0] == expected), "two\\nlines")
"""
    assert load(source) == load(source) == ["short", "starts"]
    assert find_grader("short").help == "Has few words."
    assert headline(["short", "starts"]) == "starts"
    assert [grade("short", "a b c", words=n).value for n in (2, 3)] == [0, 1]
    assert grade("starts", "Answer: ab", "a") == Score(1, "two lines")
    assert grade("starts", "ab", None) is None
    assert grade("starts", "", "a").value == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@grader\ndef mine(output): return 2", "mine returned 2"),
        ("@grader\ndef mine(output): return float('nan')", "mine returned nan"),
        ("@grader\ndef mine(output): return '1'", "mine returned '1'"),
        ("@grader\ndef mine(output): return 1 / 0", "mine raised ZeroDivisionError"),
        ("@grader\ndef exact_match(output): return 1", "built-in"),
        ("@grader(kind='x')\ndef mine(output): return 1", "has kind 'x'"),
        ("def mine(output): return 1", "has no grader"),
        ("def mine(:", "SyntaxError.*line 2"),
    ],
)
def test_a_faulty_user_grader_is_explained(load, source, message):
    with pytest.raises(PromptliftError, match=message):
        load(source)
        grade("mine", "x")
