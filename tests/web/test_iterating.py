"""Changing the data, trying a prompt, and running a run again."""

import json
import re

import pytest
from scripted import completion, error
from toy import HINT, label, on, parity, parity_file, teachable, ticket
from visitor import alert, ended, entries, filled, start, tickets, upload, words

import promptlift
from promptlift.paths import home


def test_other_data_keeps_the_entries(client, serve):
    form = filled(client, serve(teachable), prompt_text='Sort "it"\n<now>', max_calls=99)
    waiting = {"entries": entries(client.post("/new", data=form))["entries"][0]}
    other = ("other.csv", tickets().replace("text,answer", "question,label"))
    uploaded = entries(client.post("/uploads", files={"file": other}, data=waiting))
    bundled = entries(client.post("/new/support-classification", data=waiting))
    assert (uploaded["input"], uploaded["expected"]) == (["question"], ["label"])
    for kept in (uploaded, bundled):
        assert (kept["prompt_text"], kept["max_calls"]) == ([form["prompt_text"]], ["99"])


def test_an_ambiguous_file_is_a_question_with_buttons(client):
    rows = "".join(f"Why {n}?,kind {n % 2},{n * 7}\n" for n in range(20))
    key = upload(client, "question,category,result\n" + rows)
    asked = client.get(f"/new/{key}")
    assert "--" not in alert(asked)
    choices = re.findall(r'name="choice" value="&#39;(\w+)&#39; as the gold"', asked.text)
    assert choices == ["category", "result"]
    chosen = client.post("/check", data=entries(asked) | {"choice": "'result' as the gold"})
    assert entries(chosen)["expected"] == ["result"]
    assert "Rows 20" in words(chosen)


def test_a_nested_field_can_be_ticked(client):
    rows = [{"data": {"said": f"t{n}"}, "marks": [{"as": n % 2}], "at": n} for n in range(9)]
    key = upload(client, json.dumps(rows), "rows.json")
    assert 'name="expected" value="marks.0.as"' in client.get(f"/new/{key}").text
    ticked = {"dataset": key, "input": "data.said", "expected": "marks.0.as"}
    assert "Rows 9" in words(client.post("/check", data=ticked))


def test_another_header_row_brings_other_columns(client):
    form = entries(client.get(f"/new/{upload(client)}"))
    page = client.post("/check", data=form | {"header_row": 0})
    assert "text" not in entries(page).get("input", [])
    assert "text answer ticket #0# even" in words(page)
    assert "“Header row” should be" in alert(client.post("/check", data=form | {"header_row": "x"}))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"input": []}, "Tick the column that the model reads"),
        ({"expected": []}, "Tick the column of right answers"),
        ({"kind": "optimize"}, "Tick at least one of the optimizers"),
        ({"kind": "optimize", "algo": "race", "budget": "0"}, "“Search budget” should be"),
        ({"kind": "compare", "prompt_text": " ", "metric": "recall"}, "Type the label"),
    ],
)
def test_nothing_runs_on_a_silent_default(client, serve, fields, message):
    assert message in alert(client.post("/runs", data=filled(client, serve(teachable), **fields)))


def test_a_file_with_no_answers_says_so(client):
    key = upload(
        client, "".join(json.dumps({"input": f"q{n}"}) + "\n" for n in range(9)), "a.jsonl"
    )
    refused = client.post("/estimate", data=entries(client.get(f"/new/{key}")))
    assert "right answers" in alert(refused)


def test_an_estimate_opened_without_its_form_leads_to_a_new_one(client):
    assert client.get("/estimate").url.path == "/new"


def test_the_new_options_reach_the_run(client, serve):
    server = serve(teachable)
    options = {"metric": "recall", "metric_label": "odd", "reasoning_effort": "low"}
    options |= {"kind": "optimize", "algo": "native", "budget": 30, "limit": 8}
    options |= {"prompt_text": "Be brief.\r\n\r\nBe kind.", "keep": "Be brief.\r\n\r\nBe kind."}
    run = ended(client, start(client, filled(client, server, **options)))
    assert run.dataset.task.metric == "recall:odd"
    assert run.results[1].program.answering.keep == ["Be brief.", "Be kind."]
    assert server.requests[-1]["reasoning_effort"] == "low"

    again = start(client, entries(client.get(f"/runs/{run.run_id}/edit")))
    assert again != run.run_id
    assert ended(client, again).job == run.job


def test_a_commands_run_opens_as_a_form_that_sends_the_same(client, serve, tmp_path):
    server, prompt = serve(teachable), tmp_path / "prompt.txt"
    prompt.write_text(f"Label it. {HINT}")
    options = {"prompt": prompt, "repeats": 1, "limit": 6, "temperature": 0.5, **on(server)}
    run = promptlift.benchmark(parity_file(tmp_path), **options)
    prompt.unlink()
    form = client.get("/runs/latest/edit")
    assert str(tmp_path) not in form.text
    again = ended(client, start(client, entries(form)))
    assert (again.calls, again.cached, again.arm().quality) == (0, 6, run.arm().quality)


def test_the_form_says_what_it_lacks_of_a_run(client, serve, tmp_path):
    rows = [{"input": f"ticket #{n}#", "expected": parity(n)} for n in range(6)]
    options = {"prompt_text": "Mine", "param": {"top_p": 0.5}, **on(serve(teachable))}
    promptlift.benchmark(rows, repeats=1, **options)
    page = client.get("/runs/latest/edit")
    assert "lacks its rows; its request settings" in words(page)
    assert json.loads(entries(page)["entries"][0])["prompt_text"] == "Mine"


def test_a_trial_uses_a_few_train_rows_and_stores_no_run(client, serve, tmp_path):
    server = serve(lambda b: parity(ticket(b)) if "Good" in json.dumps(b) else "even")
    key = upload(client, parity_file(tmp_path).read_text(), "parity.jsonl")
    form = entries(client.get(f"/new/{key}")) | filled(client, server, dataset=key, repeats=3)
    form |= {"kind": "compare", "prompt_text": "Bad", "rival_text": "Good", "metric": "macro_f1"}
    page = words(client.post("/try", data=form))
    assert re.search(r"odd 0.00 even Expected .* 1.00 odd .*Tried on 5 train rows", page)
    assert len(server.requests) == 10
    assert max(map(ticket, server.requests)) < 60
    assert promptlift.runs() == []
    assert not list(home().glob("tmp*"))


def test_a_trial_on_a_failing_server_says_why(client, serve, gated, monkeypatch):
    refusing = serve(lambda body: error(404, "No such model"))
    assert "“No such model”" in alert(client.post("/try", data=filled(client, refusing)))
    monkeypatch.setattr("promptlift.web.trial.PATIENCE_SECONDS", 0.2)
    assert "had not answered" in alert(client.post("/try", data=filled(client, gated(0)[1])))


def test_a_trial_keeps_to_the_caps(client, serve):
    server = serve(lambda body: label("odd"))
    assert "too small" in alert(client.post("/try", data=filled(client, server, max_calls=2)))
    assert "Set a cap" in alert(client.post("/try", data=filled(client, server, price="9e6")))
    assert server.requests == []


def test_a_cheaper_model_is_found_on_rows_with_no_gold(client, serve):
    key = upload(client, "input\n" + "".join(f"ticket #{n}#\n" for n in range(60)))
    server = serve(lambda body: parity(ticket(body)))
    form = entries(client.get(f"/new/{key}")) | filled(client, server, dataset=key, kind="compare")
    form |= {"model_name": "large, small", "price": "10,10; 1,1", "prompt_text": "Say."}
    estimate = words(client.post("/estimate", data=form | {"goal": "cheaper"}))
    assert re.search(r"have no gold.* cannot show .* widen “Margin”", estimate)

    run = ended(client, start(client, form | {"goal": "cheaper", "margin": "0.3"}))
    assert (run.winner, run.arm().verdict) == ("baseline@small", "no worse")
    page = client.get("/runs/latest")
    assert "Cost per 1k rows $0.0150 0.10× the baseline's" in words(page)
    assert "Agreement against cost per 1k rows" in words(page)
    assert '<line class="floor" x2="100%" y1="30.00%"' in page.text
    assert "Model-labelled gold" in words(client.get("/runs/latest/rows"))
    assert "baseline@small is no worse" in words(client.get("/"))
    again = entries(client.get("/runs/latest/edit"))
    assert (again["goal"], again["margin"], again["price"]) == (
        ["cheaper"],
        ["0.3"],
        ["10,10; 1,1"],
    )


def test_a_search_for_a_cheaper_prompt_shows_its_cuts(client, serve):
    def script(body):
        is_told = HINT in body["messages"][0]["content"]
        usage = (len(json.dumps(body["messages"])) // 4, 1)
        return completion(parity((ticket(body) or 0) * is_told), usage=usage)

    prompt = f"{HINT}\n\n" + "Be kind to all who write in. " * 20
    options = {"kind": "optimize", "algo": "race", "goal": "cheaper", "margin": "0.3"}
    form = filled(client, serve(script), prompt_text=prompt, budget_tokens=50_000, **options)
    run = ended(client, start(client, form))
    page = words(client.get("/runs/latest"))
    assert re.search(r"cheaper is no worse .* Paid back after .* of the cost saved", page)
    assert ended(client, start(client, entries(client.get("/runs/latest/edit")))).job == run.job
