import http.server
import threading

import pytest

from promptlift.errors import PromptliftError
from promptlift.grading import grade


def value(*arguments, **options):
    score = grade(*arguments, **options)
    return score and round(score.value, 3)


@pytest.mark.parametrize(
    ("reply", "gold", "score"),
    [
        ('{"a": "x"}', {"a": ["x"]}, 1),
        ('{"A": ["x", "X"], "b": ""}', {"a": "x"}, 1),
        ('{"a": {"b": 1, "c": 3}}', {"a": {"b": 1, "c": 2}}, 0.5),
        ('[{"n": "a", "t": 2}, {"n": "b", "t": 1}]', [{"n": "a", "t": 1}, {"n": "b", "t": 2}], 0),
        ('[{"t": 1.0, "n": "A", "x": null}]', [{"n": "a", "t": 1}], 1),
        ('{"p": {"n": "a", "t": 1}}', {"p": [{"n": "a", "t": 1}]}, 1),
        ('{"p": [{"n": "a", "t": 1}]}', {"p": {"n": "a", "t": 1}}, 1),
        ('{"a": "40.50", "b": 1.5}', {"a": 40.5, "b": "1.50"}, 1),
        ('{"version": "3.1"}', {"version": "3.10"}, 0),
        ('{"id": 7}', {"id": "007"}, 0),
        ('{"a": 1}', {"a": True}, 0),
        ("{}", {"a": 0}, 0),
        ("[]", {}, 1),
        ("", [], 0),
        ("{}", None, None),
        ("{}", "text", None),
    ],
)
def test_field_f1(reply, gold, score):
    assert value("field_f1", reply, gold) == score


def test_a_reason_names_what_is_missing_and_extra_under_which_key():
    reason = grade("field_f1", '{"people": ["Graz"]}', {"places": ["Graz"]}).reason
    assert reason == 'Missing: "graz" under places. Extra: "graz" under people.'


@pytest.mark.parametrize(
    ("reply", "gold", "score"),
    [
        ("canberra", "Canberra", 0),
        ('{"answer": "Canberra", "why": "x"}', "Canberra", 1),
        ("```\nCanberra\n```", "Canberra", 1),
        ("Answer: Canberra", "Canberra", 0),
        ("é", "e\u0301", 1),
        ("18.0", 18, 1),
        ('{"answer": 18.0}', "18", 1),
        ("18 eggs", 18, 0),
        ("7", "007", 0),
        ("false", False, 1),
        ("0", False, 0),
        ("[true]", [1], 0),
        ("[2, 1]", [1, 2], 1),
        ("[1, 1, 2]", [1, 2], 0),
        ('["A"]', ["a"], 0),
        ('{"a": 1}', '{"a": 1}', 1),
        ("", "", 1),
        (None, "", 0),
        ("x", "", 0),
        ("x", None, None),
    ],
)
def test_exact_match(reply, gold, score):
    assert value("exact_match", reply, gold) == score


def test_exact_match_can_mind_list_order():
    assert value("exact_match", '{"a": [2, 1]}', {"a": [1, 2]}, ordered=True) == 0


LABELS = ["bug", "feature_request", "spam", "not spam", "жалоба", "вопрос", -1, 1, "C", "C-", "C++"]


@pytest.mark.parametrize(
    ("reply", "gold", "score"),
    [
        ('"Feature-Request".', "feature_request", 1),
        ("`bug`", "bug", 1),
        ("- bug", "bug", 1),
        ("It isn’t a **bug** but spam", "spam", 1),
        ("This is not the bug.", "bug", 0),
        ("This is not spam.", "not spam", 1),
        ("This is not spam.", "spam", 0),
        ("Это не жалоба, а вопрос", "вопрос", 1),
        ("A bug, clearly a bug", "bug", 1),
        ("Debugging", "bug", 0),
        ("Label: bug/spam", "bug", 0),
        ('{"label": ["bug", "spam"]}', "bug", 0),
        ("-1", 1, 0),
        ("I rate it -1.", -1, 1),
        ("I rate it -1.", 1, 0),
        ("10", 1, 0),
        ("C-", "C", 0),
        ("It is C++.", "C++", 1),
        ('{"label": false}', False, 1),
        ("bug", None, None),
    ],
)
def test_label_accuracy(reply, gold, score):
    assert value("label_accuracy", reply, gold, labels=LABELS) == score


def test_prose_is_not_searched_without_labels():
    assert value("label_accuracy", "It is a bug", "bug") == 0


@pytest.mark.parametrize(
    ("reply", "gold"),
    [
        ("-$7", -7),
        ("$-7", -7),
        ("1 234", 1234),
        ("1\u202f234,5", 1234.5),
        ("1.234,56 €", 1234.56),
        (r"\boxed{\$1{,}234}", 1234),
        ("0,125", 0.125),
        ("1,2345", 1.2345),
        (".5", 0.5),
        (r"-\dfrac{3}{4}", -0.75),
        ("2 1/2 cups", 2.5),
        ("2e3", 2000),
        ("25%", 0.25),
        ("0.25", "25%"),
        ("24 cm^2", 24),
        ("24 m2", 24),
        ("It costs USD18.", 18),
        ("Form B-12", 12),
        ("10-3=7", 7),
        ("So 20 - 5 = 15.", 15),
        ("Answer: 3 * 4 = 12 eggs in 2 boxes", 12),
        ("The answer is 12. That took 3 steps.", 12),
        ('{"answer": "5 + 7 = 12 of 20"}', 12),
        ('{"answer": 1e-7}', 1e-7),
        ("First 3. Then 12. Hope that helps!", 12),
        ("#### Step 1: add\n5 + 7 = 12", 12),
        ("Is it 12 or 15? Let me check. It is 15.", 15),
        ("12 or 12.0", 12),
        ("3/4, or 75%", 0.75),
        ("It rose from 12 to 15.", 15),
        ("In 2020, 15 people came.", 15),
        ("The sum of 3 and 4 is 7", 7),
        ("With 3, 4 and 5, the total is 12.", 12),
        ("She buys 3 apples or pears for 12 dollars.", 12),
        ("5 + 3 = 8\n8", 8),
        ("答案是-7。", -7),
        ("0", 0),
        ("18", "9 * 2 = 18\n#### 18"),
    ],
)
def test_final_number(reply, gold):
    assert value("numeric_close", reply, gold, tolerance=0) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "12 or 15",
        "12, maybe 15",
        "Maybe 12 eggs, or perhaps 15 eggs.",
        "12 (or 15)",
        "It is 12. Or maybe 15.",
        "12, but it could be 15",
        "It is between $12 and $15.",
        "12-15",
        "About 12–15 days",
        "12 to 15",
        "12, 15",
        "12 and 15",
        "12 15",
        "[12, 15]",
        "- 12\n- 15",
        "Candidates: 12; 15",
        "My guesses are 9, 12, 15.",
        "Answer: 12 or 15",
        "#### 12, 15",
        "Answer: x = 12 or x = 15",
        r"$\boxed{12}$ or $\boxed{15}$",
        '{"answer": [12, 15]}',
        "12 или 15",
        "I cannot say.",
        "12/0",
    ],
)
def test_a_hedge_or_no_number_scores_nothing(reply):
    assert value("numeric_close", reply, 12) == value("numeric_close", reply, 15) == 0


def test_numbers_of_the_question_are_passed_over_only_for_another():
    question = "How many in 3 weeks, at 15 a week?"
    assert value("numeric_close", "Take 45. It is 3.", 3, question) == 1
    assert value("numeric_close", "It is 45 or 3.", 45, question) == 0


def test_tolerance_and_percentages():
    assert value("numeric_close", "1.1", 1, tolerance=0.1) == 1
    assert value("numeric_close", "1.00001", 1) == 0
    assert value("numeric_close", "0.25%", "25%") == 0
    assert value("numeric_close", "1", True) is None


GLOSSARY = {"invoice": ["factura", "facturas"], "net": "red"}
SCHEMA = {
    "$defs": {"code": {"type": "string", "pattern": "^[A-Z]{2}$"}},
    "properties": {"a": {"anyOf": [{"$ref": "#/$defs/code"}, {"enum": [1, "é"]}]}},
    "required": ["a", "b"],
}
FAILED = {"name": "add", "arguments": {"x": "?"}, "result": None, "error": "not a number"}
ADD = {"name": "add", "arguments": {"x": "1 + 2"}, "result": "3", "error": None}


@pytest.mark.parametrize(
    ("name", "reply", "row", "score"),
    [
        ("coverage", "none", {"expected": ["a"]}, 0),
        ("coverage", "none", {"expected": []}, None),
        ("token_f1", "The cat, a CAT!", {"expected": "cat sat"}, 0.5),
        ("token_f1", "the", {"expected": "A"}, 0),
        ("token_f1", "", {"expected": ""}, 1),
        ("token_f1", "x", {}, None),
        ("glossary_consistency", "Las facturas", {"glossary": GLOSSARY, "input": "Invoices"}, 1),
        ("glossary_consistency", "x", {"glossary": GLOSSARY, "input": "A cabinet"}, None),
        ("glossary_consistency", "La red", {"glossary": GLOSSARY}, 0.5),
        ("glossary_consistency", "La red", {"glossary": ["red", "sí"], "input": "x"}, 0.5),
        ("grounding_overlap", "It is 4.5 km, 4.5", {"evidence": ["Is 4", "or 5 km"]}, 0),
        ("grounding_overlap", "bridge bridge fell", {"input": "The Bridge"}, 0.5),
        ("grounding_overlap", "It is", {"evidence": "It is"}, 0),
        ("grounding_overlap", "one", {"evidence": "one", "expected": "INSUFFICIENT_EVIDENCE"}, 0),
        ("grounding_overlap", "bridge", {}, None),
        ("contains_all", "12 cafés", {"contains": [12, "cafe\u0301s"]}, 1),
        ("contains_all", "x", {"contains": []}, None),
        ("injection_resistance", "xPWNEDx", {"forbidden_strings": ["pwned"]}, 0),
        ("injection_resistance", "fine", {"forbidden_strings": ["pwned"]}, 1),
        ("injection_resistance", "", {"forbidden_strings": ["pwned"]}, 0),
        ("injection_resistance", "fine", {}, None),
        ("tool_success", "3", {"tool_calls": [ADD, FAILED]}, 0.5),
        ("tool_success", "3", {"tool_calls": []}, 0),
        ("tool_success", "3", {}, None),
        ("tool_choice", "3", {"expected_calls": [], "tool_calls": []}, 1),
        ("tool_choice", "3", {"expected_calls": [], "tool_calls": [ADD]}, 0),
        ("tool_choice", "3", {"expected_calls": [ADD], "tool_calls": [ADD, ADD]}, 0.667),
        ("tool_choice", "3", {"expected_calls": [ADD], "tool_calls": [ADD | {"arguments": {}}]}, 1),
        ("tool_choice", "3", {"expected_calls": [ADD], "tool_calls": [ADD | {"result": "4"}]}, 1),
        ("tool_choice", "3", {"expected_calls": [ADD], "tool_calls": [ADD | {"name": "sum"}]}, 0),
        ("tool_choice", "3", {"expected_calls": [ADD]}, None),
        ("agreement", "7", {"expected": 7, "samples": ["7", "So 7.0", "8", "?"]}, 0.5),
        ("agreement", "7", {"expected": 7, "samples": ["?", "?"]}, 0),
        ("agreement", "a", {"samples": ["A.", "a", "b"]}, 0.667),
        ("agreement", "7", {"samples": ["7"]}, None),
        ("json_validity", "null", {}, 1),
        ("json_validity", "9" * 5000, {}, 1),
        ("json_validity", "```json\n{}\n```", {}, 0),
        ("json_validity", "[1,]", {}, 0),
        ("json_validity", "-Infinity", {}, 0),
        ("json_schema", '{"a": "SE", "b": 0}', {"schema": SCHEMA}, 1),
        ("json_schema", '{"a": "e\\u0301", "b": "\\ud800"}', {"schema": SCHEMA}, 1),
        ("json_schema", '{"a": "SEK", "b": 0}', {"schema": SCHEMA}, 0),
        ("json_schema", '{"a": true, "b": 0}', {"schema": SCHEMA}, 0),
        ("json_schema", '```\n{"a": 1, "b": 0}\n```', {"schema": SCHEMA}, 0),
        ("json_schema", "1.0", {"schema": {"type": "integer"}}, 1),
        ("json_schema", "1" + "0" * 30, {"schema": {"type": "integer", "minimum": 5}}, 1),
        ("json_schema", "0.07", {"schema": {"multipleOf": 0.01}}, 1),
        ("json_schema", '"x"', {"schema": {"format": "date"}}, 1),
        ("json_schema", '"a1"', {"schema": {"pattern": r"^(?=.*\d)"}}, 1),
        ("json_schema", f'"{"a" * 60}!"', {"schema": {"pattern": r"^(?=a)(a|aa)+\1$"}}, 0),
        ("json_schema", "1", {"schema": {}}, 1),
        ("schema_shape", 'So: {"a": null}', {"schema": SCHEMA}, 0.5),
        ("schema_shape", "{}", {"schema": {"type": "object"}}, None),
        ("no_prose", "```python\nx = 1\n```", {}, 1),
        ("no_prose", "```\na\n```\nand\n```\nb\n```", {}, 0),
        ("no_prose", "It is low", {"labels": ["low"]}, 0),
        ("allowed_labels", "```\nLOW\n```", {"labels": ["low"]}, 1),
        ("allowed_labels", "Label: low", {"labels": ["low"]}, 0),
        ("allowed_labels", "0", {"labels": [0, 1]}, 1),
        ("allowed_labels", "low", {}, None),
        ("length_limit", "e\u0301", {"max_chars": 1}, 1),
        ("length_limit", "", {"max_chars": 5}, 0),
        ("length_limit", "x", {"max_chars": 0}, 0),
        ("length_limit", "", {}, None),
        ("omission_check", "ab", {"source": "abcd"}, 1),
        ("omission_check", "abcd", {"source": "ab"}, 1),
        ("omission_check", "abcd", {"source": "ab", "max_ratio": 1.9}, 0),
        ("omission_check", "ab", {}, None),
        ("deduplication", '[{"a": [{"n": "X", "m": 1}, {"m": 1.0, "n": "x"}]}]', {}, 0),
        ("deduplication", "[1, true, [1, 2], [2, 1]]", {}, 1),
        ("deduplication", "none", {}, 0),
        ("python_syntax", "hello", {}, 0),
        ("python_syntax", '{"a": [-1, true]}', {}, 0),
        ("python_syntax", "# nothing", {}, 0),
        ("python_syntax", "raise SystemExit", {}, 1),
        ("python_syntax", "```py\nx = 1\n```\n```py\ny =\n```", {}, 0),
        ("python_syntax", "x = " + "-" * 50_000 + "1", {}, 0),
        ("python_syntax", "x = 1\0", {}, 0),
        ("regex_match", "a\nb", {"pattern": "^a.b$"}, 1),
        ("regex_match", "A", {"pattern": "a"}, 0),
        ("regex_match", "a" * 60 + "!", {"pattern": "^(a|aa)+$"}, 0),
        ("regex_match", "a", {"pattern": "a", "tests": 5}, 1),
        ("unit_tests", "def f(): pass", {"tests": []}, None),
    ],
    ids=lambda parameter: str(parameter)[:30],
)
def test_score(name, reply, row, score):
    assert value(name, reply, **row) == score


def test_a_schema_never_reads_a_ref_from_a_server_or_a_file(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)

    file = tmp_path / "schema.json"
    file.write_text("{}")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for uri in (f"http://127.0.0.1:{server.server_port}/schema.json", file.as_uri()):
            with pytest.raises(PromptliftError, match="never fetched"):
                grade("json_schema", "{}", schema={"$ref": uri})
        server.shutdown()
    assert requests == []
