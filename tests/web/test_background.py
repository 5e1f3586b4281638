"""Runs take turns, stop, resume, and outlive the server."""

import re
import signal

import httpx2
import pytest
from fastapi.testclient import TestClient
from scripted import Raw, error
from toy import on, parity_file, teachable
from visitor import alert, ended, filled, served, start, wait_until, words

import promptlift
from promptlift.web import create_app


def live(client, run_id):
    return words(client.get(f"/runs/{run_id}/progress"))


def stop(client, run_id, gate):
    wait_until(lambda: gate.held)
    client.post(f"/runs/{run_id}/stop")
    gate.opened.set()
    return ended(client, run_id)


def test_progress_is_live_and_runs_take_turns(client, gated):
    gate, server = gated(10)
    first = start(client, filled(client, server))
    second = start(client, filled(client, server, prompt_text="Another"))
    wait_until(lambda: "10 / 80" in words(client.get(f"/runs/{first}/progress")))
    assert f"It waits for run {first} on tickets" in words(client.get(f"/runs/{second}"))
    assert re.search(r"latest replies .* ticket #\d+# .* baseline", live(client, first))
    assert {"running", "queued"} <= set(words(client.get("/")).split())
    assert not any("Another" in str(body) for body in server.requests)
    gate.opened.set()
    assert ended(client, second).status == ended(client, first).status == "complete"


def test_a_queued_run_can_be_stopped_at_once(client, gated):
    gate, server = gated(0)
    first = start(client, filled(client, server))
    second = start(client, filled(client, server, prompt_text="Another"))
    assert "This run is stopped" in words(client.post(f"/runs/{second}/stop"))
    gate.opened.set()
    assert ended(client, first).calls == len(server.requests) == 80


def test_a_resumed_run_pays_for_no_reply_twice_and_counts_them_all(client, gated):
    gate, server = gated(10)
    run_id = start(client, filled(client, server, max_calls=80, price="1,1"))
    stopped = stop(client, run_id, gate)
    assert stopped.status == "incomplete"
    assert 10 < stopped.calls == len(server.requests) < 80
    assert "You stopped it" in words(client.get(f"/runs/{run_id}"))

    client.post(f"/runs/{run_id}/resume")
    client.post(f"/runs/{run_id}/resume")
    run = ended(client, run_id)
    assert run.status == "complete"
    assert (run.calls, len(server.requests), run.tokens) == (80, 80, 80 * 15)
    assert run.cost == pytest.approx(80 * 15 / 1e6)
    assert run.seconds > stopped.seconds
    assert len(promptlift.runs()) == 1


@pytest.mark.parametrize("algo", ["native", "race"])
def test_a_capped_search_finds_the_same_winner_when_resumed(client, gated, algo):
    options = {"kind": "optimize", "algo": algo, "budget": 60, "max_calls": 140}
    gate, server = gated(61)
    run_id = start(client, filled(client, server, **options))
    assert stop(client, run_id, gate).status == "incomplete"
    client.post(f"/runs/{run_id}/resume")
    run = ended(client, run_id)
    assert run.winner == algo
    assert run.calls == len(server.requests) <= 140


def test_a_killed_server_forgets_no_call(gated):
    gate, server = gated(20)
    with served() as (_, url), httpx2.Client(base_url=url, follow_redirects=True) as client:
        run_id = start(client, filled(client, server, max_calls=85))
        wait_until(lambda: len(server.requests) == 20 + 16)
    gate.opened.set()

    with served() as (_, url), httpx2.Client(base_url=url, follow_redirects=True) as client:
        assert "stopped" in words(client.get("/"))
        assert "Calls sent 36" in words(client.get(f"/runs/{run_id}"))
        client.post(f"/runs/{run_id}/resume")
        assert ended(client, run_id).calls == len(server.requests) == 85
        assert "“Cap on calls” 85 is reached" in words(client.get(f"/runs/{run_id}"))

        client.post(f"/runs/{run_id}/resume", data={"max_calls": 100})
        run = ended(client, run_id)
    assert (run.status, run.calls, len(server.requests)) == ("complete", 96, 96)


def test_an_interrupt_waits_for_the_calls_in_flight_and_a_second_does_not(gated):
    gate, server = gated(5)
    with served() as (process, url), httpx2.Client(base_url=url, follow_redirects=True) as client:
        start(client, filled(client, server))
        wait_until(lambda: gate.held == 16)
        process.send_signal(signal.SIGINT)
        assert "Waiting up to 30 s for the replies to 16 calls" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    assert promptlift.load_run().calls == len(server.requests)


def test_a_stopped_run_does_not_wait_for_ever(client, gated, monkeypatch):
    monkeypatch.setattr("promptlift.running.background.queue.PATIENCE_SECONDS", 0.05)
    gate, server = gated(1)
    run_id = start(client, filled(client, server, price="1,1", max_cost=1))
    wait_until(lambda: gate.held)
    client.post(f"/runs/{run_id}/stop")
    run = ended(client, run_id)
    assert not gate.opened.is_set()
    assert run.cost > 15 / 1e6  # The calls that were given up may have been billed.


def test_the_same_form_twice_is_one_run(client, gated):
    gate, server = gated(0)
    form = filled(client, server)
    assert start(client, form) == start(client, form)
    gate.opened.set()


def test_failing_calls_are_counted_and_do_not_move_the_bar(client, serve):
    run_id = start(client, filled(client, serve(lambda body: error(429, "Slow --model down"))))
    wait_until(lambda: "answered 429: “Slow --model down”" in live(client, run_id))
    assert re.search(r"This phase 0 / 80 .* Failed calls [1-9]", live(client, run_id))


@pytest.mark.parametrize(
    ("response", "advice", "first"),
    [
        (error(401, "Who?"), "The page sends no key", "Edit and run again"),
        (error(404, "What?"), "Check “Model”, and that “Server address”", "Edit and run again"),
        (error(500, "Oops"), "answered 500: “Oops”", "Edit and run again"),
        (Raw(200, "<h1>Log in</h1>"), "“<h1>Log in</h1>”", "Edit and run again"),
        (error(429, "Later", {"Retry-After": 999}), "Resume it later", "Resume"),
    ],
)
def test_a_stopped_run_offers_the_fix_for_its_cause(
    client, serve, monkeypatch, response, advice, first
):
    monkeypatch.setattr("promptlift.models.throttle.FIRST_BACKOFF_SECONDS", 0.0001)
    run_id = start(client, filled(client, serve(lambda body: response), limit=2))
    ended(client, run_id)
    page = client.get(f"/runs/{run_id}")
    assert advice in words(page)
    assert re.findall(r'primary"[^>]*>([^<]*)', page.text) == ["New run", "Save", first]


def test_a_live_search_shows_its_leader(client, gated):
    gate, server = gated(62)
    form = filled(client, server, kind="optimize", algo="native", budget=60)
    run_id = start(client, form)
    wait_until(lambda: gate.held)
    assert re.search(r"with these changes: .* seen on \d+ train rows", live(client, run_id))
    gate.opened.set()


def test_a_failed_run_says_why_and_the_queue_goes_on(client, serve):
    failed = start(client, filled(client, serve(lambda body: error(401, "Who are you?"))))
    good = start(client, filled(client, serve(teachable)))
    assert ended(client, good).status == "complete"
    assert "The page sends no key" in words(client.get(f"/runs/{failed}"))


def test_a_run_from_elsewhere_is_not_resumed_here(client, serve, tmp_path):
    server = serve(lambda body: error(401, "Who are you?"))
    with pytest.raises(promptlift.PromptliftError):
        promptlift.benchmark(parity_file(tmp_path), **on(server))
    sent = len(server.requests)
    assert "“Who are you?”" in words(client.get("/runs/latest"))
    assert "under way" not in words(client.get("/runs/latest"))
    assert "started here" in alert(client.post("/runs/latest/resume"))
    assert len(server.requests) == sent


def test_a_second_server_leaves_the_first_ones_live_run_alone(client, gated):
    gate, server = gated(10)
    run_id = start(client, filled(client, server))
    wait_until(lambda: gate.held)
    with TestClient(create_app(), base_url="http://127.0.0.1:8643") as second:
        assert "stopped" not in words(second.get("/"))
        assert "may still be under way" in words(second.get(f"/runs/{run_id}"))
        assert "another server" in alert(second.post(f"/runs/{run_id}/resume"))

        stop(client, run_id, gate)
        assert "This run is stopped" in words(second.get(f"/runs/{run_id}"))
        second.post(f"/runs/{run_id}/resume")
        run = ended(second, run_id)
    assert (run.status, run.calls, len(server.requests)) == ("complete", 80, 80)
