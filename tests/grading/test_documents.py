import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from promptlift import grade
from promptlift.errors import PromptliftError

GOLD = {
    "json": '{"a": [{"n": 1, "zip": "007"}], "ok": true}',
    "yaml": "a:\n- n: 1\n  zip: '007'\nok: true\nland: 'no'",
    "csv": 'id,name\n1,"Lee, A"\n2,Bo',
    "xml": '<r><p id="1"><n>A &amp; B</n></p><p id="2"><n>C</n></p></r>',
}


def graded(reply, format):
    return grade("same_document", reply, GOLD[format], document_format=format)


@pytest.mark.parametrize(
    ("format", "reply"),
    [
        ("json", 'Done:\n```json\n{"ok": true, "a": [{"zip": "007", "n": 1.0}]}\n```\nBye.'),
        ("yaml", '---\nok: True  # yes\nland: no\na:\n  - {zip: "007", n: 1}'),
        ("csv", '```\r\nname,id\r\n"Lee, A",1\r\n\r\n"Bo", 2\r\n```'),
        ("xml", "<?xml version='1.0'?>\n" + GOLD["xml"].replace("A &amp; B", "<![CDATA[A & B]]>")),
    ],
)
def test_the_same_data_passes_however_it_is_written(format, reply):
    assert graded(reply, format).value == 1


@pytest.mark.parametrize(
    ("format", "old", "new", "reason"),
    [
        ("json", "1", '"1"', '$.a[0].n is "1", not 1.'),
        ("json", "1", "true", "$.a[0].n is true, not 1."),
        ("json", ', "ok": true', "", "$.ok is missing."),
        ("json", '"ok"', '"b": 1, "ok"', "$.b should not be there."),
        ("json", '"ok"', '"ok": false, "ok"', 'the key "ok" is repeated'),
        ("yaml", "'007'", "007", '$.a[0].zip is 7, not "007".'),
        ("yaml", "ok:", "ok: false\nok:", 'the key "ok" is repeated'),
        ("csv", "Bo", "bo", '$[1].name is "bo", not "Bo".'),
        ("csv", "\n2,Bo", "", "$ has 1 items, not 2."),
        ("csv", '"Lee, A"', "Lee, A", "row 1 has 3 cells"),
        ("xml", 'id="2"', 'id="3"', '$.r.p[1].@id is "3", not "2".'),
        ("xml", "</r>", "stray</r>", "$.r.#text should not be there."),
        ("xml", "&amp;", "&", "not valid XML"),
    ],
)
def test_one_fault_fails_the_row_and_is_named(format, old, new, reason):
    score = graded(GOLD[format].replace(old, new), format)
    assert score.value == 0 and reason in score.reason


@pytest.mark.parametrize(
    ("format", "reply", "reason"),
    [
        ("yaml", "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]", "aliases"),
        ("yaml", "a: !!python/name:builtins.len ''", "tags"),
        ("yaml", "a: " + "[" * 100_000, "nest"),
        ("yaml", "- " * 100_000 + "x", "nested"),
        ("yaml", "? [a]\n: b", "key is not text"),
        ("yaml", json.dumps(yaml.safe_load(GOLD["yaml"])), "block style"),
        ("xml", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><r>&b;</r>', "DOCTYPE"),
        ("xml", "<a>" * 50_000 + "</a>" * 50_000, "nested"),
        ("json", "[" * 100_000, "nested"),
        ("csv", "a" * 1_000_001, "longer than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_hostile_document_is_refused(format, reply, reason):
    score = graded(reply, format)
    assert score.value == 0 and reason in score.reason


@given(st.text("<>/&;![]{}\"',:-?*#%|\n\r\t\0 a1é"), st.sampled_from(list(GOLD)))
def test_any_reply_gets_a_reason_of_one_line(reply, format):
    score = graded(reply, format)
    assert score.value == 0 and len(score.reason.splitlines()) == 1


def test_the_gold_may_be_data():
    assert grade("same_document", "a: 1", {"a": 1}, document_format="yaml").value == 1


def test_a_bad_format_or_gold_is_refused():
    with pytest.raises(PromptliftError, match="json, yaml, csv or xml"):
        grade("same_document", "a", "a", document_format="toml")
    with pytest.raises(PromptliftError, match="The gold is not valid XML"):
        grade("same_document", "a", "<a>", document_format="xml")
