"""Finding runs, naming them, and deleting runs and uploads."""

import re

import pytest
from toy import label, on, parity_file
from visitor import alert, ended, filled, start, upload, words

import promptlift
from promptlift.paths import home
from promptlift.records.store import Store


@pytest.fixture
def measure(serve, tmp_path):
    server = serve(lambda body: label("even"))

    def run(call=promptlift.benchmark, **options):
        return call(parity_file(tmp_path, 12), **on(server) | {"repeats": 1} | options)

    return run


def listed(client, **search):
    return re.findall(r'href="/runs/([\w-]+)"', client.get("/", params=search).text)


def test_runs_are_searched_filtered_and_sorted(client, measure):
    models = [f"a-model-with-quite-a-long-name-{n}" for n in range(3)]
    first = measure(promptlift.compare, model=models, prompt_text="Say.").run_id
    second = measure(prompt_text="Tell.", metric="recall:odd").run_id
    client.post(f"/runs/{second}/name", data={"name": " Friday's  <try> "})
    assert models[2] in words(client.get("/"))
    assert "Friday's <try>" in words(client.get(f"/runs/{second}"))
    assert listed(client) == listed(client, sort="name") == [second, first]
    assert listed(client, sort="oldest") == listed(client, sort="quality") == [first, second]
    assert listed(client, q="NAME-2 parity") == listed(client, kind="compare") == [first]
    assert listed(client, q="friday") == [second]
    assert listed(client, outcome="improved") == listed(client, dataset="other") == []


def test_a_long_list_is_paged(client, measure):
    run = measure()
    with Store() as store:
        for number in range(30):
            store.save(run.model_copy(update={"run_id": f"copy-{number}"}))
    assert [len(listed(client, q="copy", page=page)) for page in (1, 2)] == [25, 5]
    assert "q=copy" in re.search(r'rel="next" href="([^"]*)', client.get("/?q=copy").text)[1]


def test_a_run_is_deleted_only_when_that_is_confirmed(client, measure):
    kept, run = measure(), measure(prompt_text="Say.")
    assert "Delete this run?" in words(client.get(f"/runs/{run.run_id}/delete"))
    assert len(listed(client)) == 2
    client.post(f"/runs/{run.run_id}/delete")
    assert listed(client) == [kept.run_id]


def test_nothing_is_deleted_under_a_live_run(client, gated):
    gate, server = gated(0)
    form = filled(client, server, limit=2)
    run_id, key = start(client, form), form["dataset"]
    for address in (f"/runs/{run_id}/delete", f"/uploads/{key}/delete"):
        assert "Stop it first" in alert(client.post(address))
    gate.opened.set()
    ended(client, run_id)
    client.post(f"/uploads/{key}/delete")
    assert list((home() / "uploads").iterdir()) == []
    assert client.get(f"/runs/{run_id}/rows").is_success
    assert "no such dataset" in alert(client.post("/uploads/%2e%2e/delete"))


def test_uploads_of_one_name_are_told_apart(client):
    keys = [upload(client), upload(client, "text,answer\na,b\nc,d\n")]
    assert all(key[-4:] in words(client.get("/new")) for key in keys)


def test_the_leaderboard_says_what_differs_and_links_to_the_arm(client, measure, tmp_path):
    earlier = measure(promptlift.compare, prompt_text=["Say it.", "Tell me."])
    measure(promptlift.compare, prompt_text=["Tell me.", "Say it."])
    (tmp_path / "mine.txt").write_text("Guess.")
    measure(promptlift.compare, prompt=tmp_path / "mine.txt", prompt_text="Pick.", temperature=0.7)
    page = client.get("/leaderboard")
    assert "baseline scripted · mine.txt · temperature 0.7" in words(page)
    entry = re.search(r"(?s)baseline<small>scripted · temperature 0<.*?</tr>", page.text)[0]
    assert f"/runs/{earlier.run_id}?arm=prompt" in entry


def test_prompts_of_one_name_show_where_they_part(client, measure):
    for end in ("Say it.", "Tell me."):
        measure(prompt_text="Read the ticket with care. " * 5 + end)
    assert len(re.findall(r"with care. (Say it|Tell me)", words(client.get("/leaderboard")))) == 2
