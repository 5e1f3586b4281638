"""Results that were not measured alike get no verdict, wherever they meet, and are told why."""

import json

import pytest
from scripted import completion
from toy import HINT, cli, flags, label, on, parity, parity_file, teachable, ticket, write_rows

import promptlift
from promptlift.history.pairing import compare_runs
from promptlift.records.store import Store

ROWS = [
    {"body": f"ticket #{n}#", "subject": f"case {n}", "label": parity(n), "doc": n // 10}
    for n in range(40)
]


def served_by(name, script=teachable):
    def reply(body):
        response = completion(script(body))
        response.body["model"] = name
        return response

    return reply


@pytest.fixture
def server(serve):
    return serve(served_by("first"))


@pytest.fixture
def measure(tmp_path, server):
    rows = write_rows(tmp_path, ROWS)
    usual = {"input": "body", "expected": "label", "prompt_text": "Guess.", "repeats": 1}
    return lambda **options: promptlift.benchmark(rows, **usual | on(server) | options)


def obstacle_between(*runs):
    with Store() as store:
        pairing = compare_runs(store, [run.run_id for run in runs])
        assert (pairing.comparison is None) == bool(pairing.obstacle)
        return pairing.obstacle or pairing.comparison.verdict


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, "better"),
        ({"enforce_schema": True}, "schema was enforced on one side only"),
        ({"group": "doc"}, "40 groups on one side and 4 on the other"),
        ({"input": ["subject", "body"]}, "the same input columns"),
        ({"grader": "exact_match"}, "graded differently"),
    ],
)
def test_two_runs(measure, server, options, found):
    older = measure()
    server.script = served_by("first", teachable if "input" not in options else lambda _: "odd")
    assert found in obstacle_between(older, measure(prompt_text=HINT, **options))


def test_a_changed_graders_code(measure, tmp_path):
    def graded_by(score):
        (file := tmp_path / "mine.py").write_text(f"def mine(output):\n    return {score}\n")
        return measure(grader=f"{file}:mine")

    assert "graded differently" in obstacle_between(graded_by(0.0), graded_by(1))


def test_the_leaderboard_ranks_unlike_runs_apart(measure):
    measure(), measure(prompt_text=HINT), measure(prompt_text=HINT, enforce_schema=True)
    first, second = promptlift.leaderboard()
    assert (len(first.entries), len(second.entries), first.apart) == (1, 2, None)
    assert "schema was enforced on one side only" in cli("leaderboard").out


def test_a_cached_baseline_does_not_meet_a_swapped_model(tmp_path, server):
    rows, options = parity_file(tmp_path, 60), {"repeats": 1, **on(server)}
    older = promptlift.benchmark(rows, prompt_text="Guess.", **options)
    server.script = served_by("second", lambda body: label(parity(ticket(body))))
    run = promptlift.compare(rows, prompt_text=["Guess.", "Guess again."], **options)
    assert run.results[1].verdict != "better"
    newer = promptlift.benchmark(rows, prompt_text="Try.", **options)
    assert "different models (first, second)" in obstacle_between(older, newer)


def test_refusals_are_noted_and_nothing_but_refusals_is_no_result(tmp_path, server):
    refusal = completion(None, refusal="Not for this account.")
    server.script = lambda body: refusal if ticket(body) < 3 else teachable(body)
    setting = ("--dataset", parity_file(tmp_path, 20), "--repeats", 1, *flags(server), "--no-cache")
    assert "3 replies were refusals" in cli("benchmark", *setting).out
    server.script = lambda body: refusal
    done = cli("compare", *setting, "--technique", "step-back", "--json")
    assert (done.code, done.json["winner"], done.json["results"][1]["verdict"]) == (1, None, None)
    assert "No verdict" in done.json["conclusion"]
    assert "Not for this account." in done.json["conclusion"]


def test_the_count_of_uses_goes_on_when_rows_are_added(tmp_path, server):
    rows, options = parity_file(tmp_path), {"repeats": 1, "limit": 4, **on(server)}
    for number in range(3):
        run = promptlift.compare(rows, prompt_text=["Guess.", f"Try {number}."], **options)
        assert run.picks == number + 1
        with rows.open("a") as file:
            for new in range(200 + 4 * number, 204 + 4 * number):
                row = {"input": f"ticket #{new}#", "expected": parity(new), "split": "test"}
                file.write(json.dumps(row) + "\n")
    rows.write_text(rows.read_text().replace("ticket #", "ticket #100"))
    assert promptlift.compare(rows, prompt_text=["Guess.", "Anew."], **options).picks == 1
