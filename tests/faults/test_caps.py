"""A cap that the plan accepts lets the run complete, and a missing key costs nothing."""

import json
import random
import re

import pytest
from scripted import Raw, completion, error
from toy import cli, flags, on, parity_file, teachable

import promptlift

PRICED = {"price": "2.5,10", "repeats": 1, "cache": False}


def billed(body):
    return completion(teachable(body), usage=(len(json.dumps(body["messages"])) // 4, 8))


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (promptlift.benchmark, {}),
        (promptlift.benchmark, {"limit": 5}),
        (promptlift.optimize, {"algo": "native", "limit": 10}),
        (promptlift.optimize, {"algo": "race", "limit": 10}),
    ],
)
def test_the_least_cap_that_is_accepted_completes(tmp_path, serve, command, options):
    rows, options = parity_file(tmp_path), options | PRICED | on(serve(billed))
    with pytest.raises(promptlift.PromptliftError, match="too small") as refusal:
        command(rows, max_cost=0.001, **options)
    cap = float(re.search(r"needs \$([\d.]+)", str(refusal.value))[1])
    run = command(rows, max_cost=cap, **options)
    assert (run.status, run.cost <= cap) == ("complete", True)


def test_twice_what_a_run_costs_is_cap_enough(tmp_path, serve):
    rows, options = parity_file(tmp_path), {"algo": "native", **PRICED, **on(serve(billed))}
    cost = promptlift.optimize(rows, **options).cost
    assert promptlift.optimize(rows, max_cost=2 * cost, **options).status == "complete"


def test_the_cap_holds_where_thinking_is_billed_outside_the_completion(tmp_path, serve):
    usage = {"prompt_tokens": 40, "completion_tokens": 10, "total_tokens": 950}
    server = serve(lambda body: Raw(body=completion(teachable(body)).body | {"usage": usage}))
    options = {"price": "20", "max_cost": 0.25, "max_tokens": 50, "repeats": 1, **on(server)}
    run = promptlift.benchmark(parity_file(tmp_path), **options)
    assert run.cost == pytest.approx(len(server.requests) * 0.019)
    assert (run.status, 0 < run.cost <= 0.25) == ("incomplete", True)


def test_a_search_leaves_room_for_the_retries_of_a_flaky_server(tmp_path, serve, monkeypatch):
    monkeypatch.setattr("promptlift.models.throttle.FIRST_BACKOFF_SECONDS", 0.001)
    dice = random.Random(0)

    def flaky(body):
        return error(500, "oops") if dice.random() < 0.2 else f"even {len(server.requests)}"

    server = serve(flaky)
    options = {"algo": "native", "repeats": 1, "max_calls": 260, **on(server)}
    run = promptlift.optimize(parity_file(tmp_path), **options)
    assert (run.status, run.calls <= 260) == ("complete", True)


def test_a_proposers_missing_key_is_found_before_any_call(tmp_path, serve):
    server = serve(teachable)
    command = ["optimize", "--dataset", parity_file(tmp_path), *flags(server)]
    command += ["--proposer-model", "openai/gpt-4o-mini"]
    dry, real = cli(*command, "--dry-run"), cli(*command)
    assert (dry.code, real.code, server.requests, promptlift.runs()) == (0, 2, [], [])
    assert "OPENAI_API_KEY" in dry.out
    assert "OPENAI_API_KEY" in real.err


def test_compare_takes_a_budget_for_worked_demos(tmp_path, serve):
    options = ["--techniques", "contrastive-cot", "--budget", 6, "--limit", 2, "--json"]
    run = cli("compare", "--dataset", parity_file(tmp_path), *options, *flags(serve(teachable)))
    search = run.json["results"][1]["search"]
    assert 0 < search["calls"] <= search["budget"] == 6
