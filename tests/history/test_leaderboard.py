"""The leaderboard, provenance, private datasets and paraphrases."""

from collections import Counter

import pytest
import yaml
from grids import experiment_file
from toy import HINT, cli, flags, label, on, parity, parity_file, teachable, ticket

import promptlift
from promptlift.records.store import Store
from promptlift.report.provenance import provenance
from promptlift.report.wording import interval

WORDINGS = ["Even or odd?", "Give the parity.", "Is it even?", "Label the ticket.", "Odd one?"]


def right_below(body):
    """A model named `70` is right on the tickets below 70."""
    return label(parity(ticket(body) + (ticket(body) >= int(body["model"]))))


def test_runs_are_ranked_only_among_their_like_with_ties_and_history(tmp_path, serve):
    rows, url = parity_file(tmp_path), serve(right_below).url

    def measure(model, repeats=1, **options):
        return promptlift.benchmark(rows, model=model, base_url=url, repeats=repeats, **options)

    first, near, weak, again = measure("120"), measure("118"), measure("60"), measure("120", seed=3)
    for unlike in ({"limit": 30}, {"limit": 30, "seed": 1}, {"repeats": 2}, {"task": "Guess."}):
        measure("60", **unlike)
    *others, board = promptlift.leaderboard()
    assert [(len(each.entries), each.saturated) for each in others] == [(1, False)] * 4
    places = [(place.rank, place.tied, place.run_id) for place in board.entries]
    assert places == [(1, True, again.run_id), (1, True, near.run_id), (3, False, weak.run_id)]
    assert [mark.run_id for mark in board.entries[0].history] == [first.run_id]
    assert "Saturated" in cli("leaderboard").out
    listed = cli("leaderboard", "--dataset", rows, "--json").json
    assert listed[-1]["entries"][2]["run_id"] == weak.run_id
    assert cli("leaderboard", "--dataset", "other", "--json").json == []


def test_the_leaderboard_fits_80_columns_with_every_word_whole(tmp_path, serve, monkeypatch):
    options = {"base_url": serve(teachable).url, "repeats": 1, "price": "1,4"}
    models, rows = ["makers/a-model-with-a-long-name-70b", "small"], parity_file(tmp_path, 20)
    runs = [promptlift.benchmark(rows, model=name, **options) for name in (*models, "small")]
    monkeypatch.setenv("COLUMNS", "80")
    shown = cli("leaderboard").out
    assert max(map(len, shown.splitlines())) <= 80
    for whole in (models[0], runs[0].run_id, runs[2].run_id, interval(runs[0].arm().quality)):
        assert whole in shown


def test_provenance_counts_each_new_contest_on_the_held_out_rows(tmp_path, serve):
    rows, options = parity_file(tmp_path), {"repeats": 1, "limit": 4, **on(serve(teachable))}
    for version in [0, *range(10)]:
        run = promptlift.compare(rows, prompt_text=["Guess.", f"Try {version}."], **options)
        assert run.picks == version + 1
    assert (
        provenance(run)["Held-out use"] == "picked a winner 10 times, so the rows are wearing out"
    )
    assert promptlift.benchmark(rows, **options).picks == 10
    assert run.dataset.content_hash in cli("runs", "show").out
    assert cli("runs", "show", "--json").json["provenance"]["Public"] == "no"


def test_a_private_datasets_rows_stay_out_of_all_output(tmp_path, serve):
    def quoting(body):
        return teachable(body) if ticket(body) is not None else f"{HINT} ticket #3# is odd."

    server = serve(quoting)
    arms = {"techniques": "retrieved-few-shot", "optimizers": {"algo": "native", "demos": False}}
    path = experiment_file(tmp_path, server, private=True, budget=40, limit=20, **arms)
    optimize = ["optimize", "--dataset", tmp_path / "parity.jsonl", "--private", *flags(server)]
    optimize += ["--algo", "native", "--budget", 40, "--limit", 20, "--repeats", 1]
    commands = [optimize, ["run", path, "--out", tmp_path], ["runs"], ["runs", "show"]]
    for command in [*commands, ["leaderboard"]]:
        for shown in (cli(*command), cli(*command, "--json")):
            assert shown.code == 0 and "ticket #" not in shown.out + shown.err
    assert "ticket #" not in (tmp_path / "trial.md").read_text()
    with Store(reveal=True) as store:
        assert all("ticket #" in arm.program.to_yaml() for arm in store.load("latest").results[1:])


@pytest.fixture
def task(tmp_path):
    file = {"rows": parity_file(tmp_path).name, "instruction": "Sort it.", "paraphrases": WORDINGS}
    (tmp_path / "task.yaml").write_text(yaml.safe_dump(file))
    return tmp_path / "task.yaml"


def wording_of(body):
    return next(each for each in WORDINGS if each in body["messages"][0]["content"])


def test_paraphrases_are_dealt_evenly_and_alike_in_every_arm(task, serve):
    def script(body):
        return label(parity(ticket(body) + (wording_of(body) == WORDINGS[2])))

    server = serve(script)
    options = {"techniques": "retrieved-few-shot", "paraphrases": True, **on(server)}
    run = promptlift.compare(task, repeats=2, **options)
    dealt = {(ticket(body), wording_of(body)) for body in server.requests}
    assert Counter(wording for _, wording in dealt) == dict.fromkeys(WORDINGS, 12)
    for arm in run.results:
        assert [each.value for each in arm.wording.scores] == [1, 1, 0, 1, 1]
        assert (arm.wording.spread, arm.wording.matters) == (1, True)
    assert "the wording matters" in cli("runs", "show").out


def test_hard_rows_are_not_taken_for_an_effect_of_wording(task, serve):
    options = {"model": "60", "base_url": serve(right_below).url, "repeats": 1}
    wording = promptlift.benchmark(task, paraphrases=True, **options).arm().wording
    assert 0 < wording.spread < wording.chance < 0.5 and not wording.matters


def test_paraphrases_need_some_and_a_prompt_that_holds_the_instruction(tmp_path, task, serve):
    options = {"paraphrases": True, **on(serve(teachable))}
    with pytest.raises(promptlift.PromptliftError, match="needs a task that has some"):
        promptlift.benchmark(parity_file(tmp_path), **options)
    with pytest.raises(promptlift.PromptliftError, match="word for word"):
        promptlift.benchmark(task, prompt_text="Guess.", **options)
    assert (
        promptlift.benchmark(task, prompt_text="Be brief. Sort it.", limit=5, **options)
        .arm()
        .wording
    )
