"""From a dataset to a started run."""

import json
import re

import pytest
from toy import label, parity, teachable, ticket
from visitor import alert, ended, filled, start, upload, words

import promptlift
from promptlift.models.choice import DEFAULT_MODEL
from promptlift.report.html.words import FIELDS


def test_an_upload_shows_its_first_rows_and_checks(client):
    rows = "input,expected\n" + "same,yes\nsame,no\n" + "other,yes\n"
    page = words(client.get(f"/new/{upload(client, rows)}"))
    assert "input expected same yes same no other yes" in page
    (problem, *_) = promptlift.load_dataset(
        next(promptlift.paths.home().glob("uploads/*/tickets.csv"))
    ).problems
    assert problem.message[:30] in page


def test_unclear_columns_are_asked_for_in_the_words_of_the_form(client):
    key = upload(client, "a,b,c\n" + "".join(f"x{n},y{n},z{n % 2}\n" for n in range(9)))
    assert "Tick the input and gold columns" in alert(client.get(f"/new/{key}"))
    chosen = client.post("/check", data={"dataset": key, "input": ["a", "b"], "expected": "c"})
    assert not alert(chosen)
    assert "Rows 9" in words(chosen)


def test_an_unreadable_upload_is_explained_and_not_kept(client):
    refused = client.post("/uploads", files={"file": ("rows.jsonl", '{"input": "a"}\n{oops\n')})
    assert refused.status_code == 400
    assert alert(refused).startswith("rows.jsonl: line 2 is not valid JSON")
    assert not list(promptlift.paths.home().glob("uploads/*"))


def test_a_bundled_dataset_opens_with_a_model_chosen(client):
    assert 'href="/new/support-classification"' in client.get("/new").text
    page = client.get("/new/support-classification")
    assert f'<option value="{DEFAULT_MODEL}"' in page.text
    assert "Graded by label_accuracy" in words(page)


def test_the_models_of_a_running_ollama_come_first(client, serve, monkeypatch):
    ollama = serve(teachable)
    monkeypatch.setenv("OLLAMA_HOST", ollama.host)
    assert f"ollama/scripted:latest {DEFAULT_MODEL}" in words(client.get(f"/new/{upload(client)}"))
    form = filled(client, ollama, model="ollama/scripted:latest", model_name="", base_url="")
    assert ended(client, start(client, form)).results[0].model.kind == "ollama"


def test_an_estimate_sends_nothing(client, serve):
    server = serve(teachable)
    page = words(client.post("/estimate", data=filled(client, server, repeats=2, price="1,2")))
    assert "Calls up to 160" in page
    assert "Cost about $" in page
    assert server.requests == []
    assert promptlift.runs() == []


def test_calls_under_a_budget_in_tokens_are_not_promised_as_a_limit(client, serve):
    form = filled(client, serve(teachable), kind="optimize", algo="race", budget_tokens=50_000)
    assert "Calls about" in words(client.post("/estimate", data=form))


def test_a_fault_keeps_what_was_typed(client, serve):
    prompt = "\nSort <b>this</b> & that:\n{input}"
    form = filled(client, serve(teachable), kind="compare", prompt_text=prompt, max_calls=3)
    refused = client.post("/runs", data=form | {"techniques": ["re-reading"]})
    assert refused.status_code == 400
    assert "“Cap on calls” 3 is too small" in alert(refused)
    assert "\n\nSort &lt;b&gt;this&lt;/b&gt; &amp; that:\n{input}</textarea>" in refused.text
    for kept in ('"compare" checked', '"re-reading" checked', '"answer" checked', 'value="3"'):
        assert kept in refused.text
    assert promptlift.runs() == []


@pytest.mark.parametrize(
    ("field", "value"), [("repeats", "many"), ("max_cost", "nan"), ("price", "free")]
)
def test_a_bad_number_is_named(client, serve, field, value):
    refused = client.post("/runs", data=filled(client, serve(teachable), **{field: value}))
    assert f"“{FIELDS[field]}”" in alert(refused)
    assert f'value="{value}"' in refused.text


def test_a_pasted_prompt_is_sent_as_written(client, serve):
    server = serve(lambda body: parity(ticket(body)))
    run = ended(client, start(client, filled(client, server, prompt_text="Even or\r\nodd? ")))
    assert server.requests[0]["messages"][0] == {"role": "system", "content": "Even or\nodd? "}
    assert run.arm().quality.value == 1


def test_the_fields_of_other_kinds_of_run_are_left_out(client, serve):
    server = serve(lambda body: label("even"))
    hidden = {"rival_text": "Other", "techniques": ["step-back"], "algo": ["gepa"]}
    run = ended(client, start(client, filled(client, server, technique="re-reading", **hidden)))
    assert [arm.name for arm in run.results] == ["re-reading"]


def test_two_pasted_prompts_are_compared(client, serve):
    server = serve(lambda b: parity(ticket(b)) if "Good" in json.dumps(b) else "even")
    form = filled(client, server, kind="compare", prompt_text="Bad", rival_text="Good")
    assert ended(client, start(client, form)).arm().verdict == "better"


def test_a_large_run_needs_its_own_estimate_confirmed(client, serve):
    server = serve(lambda body: label("even"))
    form = filled(client, server, price="1000000")
    asked = client.post("/runs", data=form)
    assert "large run" in alert(asked)
    agreement = asked.text.partition('name="confirmed" value="')[2].partition('"')[0]
    assert client.post("/runs", data=form | {"confirmed": agreement, "repeats": 2}).is_error
    assert server.requests == []
    assert ended(client, start(client, form | {"confirmed": agreement})).calls == 80


def test_a_missing_key_is_reported_before_the_run_starts(client, serve):
    form = filled(client, serve(teachable), model_name="openai/gpt-4o-mini", base_url="")
    assert "OPENAI_API_KEY" in alert(client.post("/runs", data=form))
    assert promptlift.runs() == []


@pytest.mark.parametrize(
    ("dataset", "is_offered"), [("entity-extraction", False), ("repair", True)]
)
def test_the_repair_agent_is_offered_only_for_projects(client, dataset, is_offered):
    offered = re.findall(r'name="techniques" value="([^"]*)"', client.get(f"/new/{dataset}").text)
    assert "step-back" in offered
    assert ("repair" in offered) == is_offered
