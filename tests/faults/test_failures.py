"""Failing calls, kills, a full disk and a second process: no score changes, and nothing is lost."""

import json
import random
import resource
import sqlite3
import subprocess
import sys
import zlib
from collections import Counter
from contextlib import closing
from threading import Lock

import pytest
from scripted import DROP, Raw, completion, error
from toy import HINT, cli, flags, label, on, parity, parity_file, ticket

import promptlift
from promptlift.paths import home
from promptlift.records.store import Store

FAILURES = [
    DROP,
    error(429, "slow down", {"Retry-After": "0"}),
    error(500, "oops"),
    Raw(502, "<html>Bad Gateway</html>"),
    Raw(body={"error": {"code": 429, "message": "busy"}}),
    Raw(body={"id": "no choices"}),
    Raw(body='{"choices": [{"message": {"content": "ev'),
]


def fickle(body):
    """Right or wrong by a hash of the whole request, so that a mixed-up reply moves a score."""
    luck = zlib.crc32(json.dumps(body["messages"]).encode()) % 100
    if (number := ticket(body)) is None:
        return f"Label the ticket even or odd. {HINT} ({luck})"
    return label(parity(number + (luck < 35)))


def failing(script, share):
    """Whether an attempt fails depends on its request and its number, and not on timing."""
    attempts, lock = Counter(), Lock()

    def respond(body):
        request = json.dumps(body)
        with lock:
            attempts[request] += 1
            dice = random.Random(f"{request} {attempts[request]}")
        return dice.choice(FAILURES) if dice.random() < share else script(body)

    return respond


def figures(run):
    return [
        (arm.name, arm.program, arm.quality, arm.gain, arm.verdict, arm.reliability, arm.search)
        for arm in run.results
    ]


def start(*arguments, **options):
    command = [sys.executable, "-m", "promptlift", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def assert_sound():
    """Both files are intact, and each complete run has all of its rows."""
    for name in ("runs.sqlite", "cache.db"):
        with closing(sqlite3.connect(home() / name)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Store() as store:
        for run in store.runs():
            assert (run.status == "complete") == (run.winner is not None)
            for number, arm in enumerate(run.results if run.winner else ()):
                scores = [row.quality for row in store.scores(run.run_id, number).values()]
                assert (len(scores), sum(scores) / run.n) == (
                    run.n,
                    pytest.approx(arm.quality.value),
                )


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (promptlift.benchmark, {}),
        (promptlift.compare, {"technique": "step-back,contrastive-cot", "repeats": 1}),
        (promptlift.optimize, {"algo": "all", "budget": 50, "repeats": 1}),
    ],
)
def test_a_fifth_of_the_calls_failing_changes_no_figure(
    tmp_path, serve, monkeypatch, command, options
):
    monkeypatch.setattr("promptlift.models.throttle.FIRST_BACKOFF_SECONDS", 0.001)
    rows, flaky = parity_file(tmp_path, 60), serve(failing(fickle, 0.2))
    clean, troubled = (command(rows, **options, **on(each)) for each in (serve(fickle), flaky))
    assert (troubled.status, figures(troubled)) == ("complete", figures(clean))
    assert troubled.tokens == clean.tokens
    assert troubled.calls == len(flaky.requests) > 1.15 * clean.calls


def test_a_spell_of_refusals_gives_no_verdict_and_leaves_no_trace(tmp_path, serve):
    def script(body):
        is_unloaded = 50 < len(server.requests) <= 90
        return error(400, "Model is unloaded") if is_unloaded else fickle(body)

    rows, server = parity_file(tmp_path), serve(script)
    options = {"technique": "zero-shot-cot", "repeats": 1}
    troubled = promptlift.compare(rows, **options, **on(server))
    assert (troubled.status, troubled.winner) == ("incomplete", None)
    resumed, clean = (promptlift.compare(rows, **options, **on(s)) for s in (server, serve(fickle)))
    assert figures(resumed) == figures(clean)


def test_a_swapped_model_never_makes_a_rival_better(tmp_path, serve):
    def model(name, script):
        return lambda body: Raw(body=completion(script(body)).body | {"model": name})

    rows, server = parity_file(tmp_path), serve(model("weak", fickle))
    promptlift.benchmark(rows, repeats=1, **on(server))
    server.script = model("strong", lambda body: label(parity(ticket(body) or 0)))
    for _ in range(2):  # The first run may meet both models, and then stops.
        run = promptlift.compare(rows, technique="zero-shot-cot", repeats=1, **on(server))
        assert all(arm.verdict != "better" for arm in run.results)
    assert (run.status, run.results[0].quality.value) == ("complete", 1)


def test_kills_at_random_points_cost_only_the_calls_in_flight(tmp_path, serve):
    def script(body):
        if len(server.requests) >= deadline and child:
            child.kill()
        return fickle(body)

    server, child, deadline = serve(script), None, 0
    command = ["optimize", "--dataset", parity_file(tmp_path), "--algo", "native", "--budget", 60]
    command += ["--concurrency", 4, *flags(server)]
    assert cli(*command, "--no-cache").code == 0
    clean, kills = promptlift.load_run(), sorted(random.Random(0).sample(range(1, 200), 5))
    for at in kills:
        deadline = clean.calls + at
        child = start(*command)
        child.communicate(timeout=120)
        assert child.returncode == -9
        assert_sound()
    child = None
    assert cli(*command).code == 0
    assert figures(promptlift.load_run()) == figures(clean) == figures(promptlift.runs()[-1])
    assert len(server.requests) <= 2 * clean.calls + 4 * len(kills)


def within(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("size", [0, 40_000, 400_000])
def test_a_full_disk_is_one_message_and_loses_nothing(tmp_path, serve, size):
    rows, server = parity_file(tmp_path), serve(fickle)
    earlier = promptlift.benchmark(rows, limit=5, **on(server))
    child = start("benchmark", "--dataset", rows, *flags(server), **within(size))
    (message,) = child.communicate(timeout=120)[1].decode().splitlines()[-1:]
    assert (child.returncode, "disk" in message, message[:6]) == (2, True, "Error:")
    assert_sound()
    assert promptlift.load_run(earlier.run_id) == earlier
    resumed = promptlift.benchmark(rows, **on(server))
    assert len(server.requests) <= 360 + 16
    assert figures(resumed) == figures(promptlift.benchmark(rows, cache=False, **on(server)))


def test_a_full_disk_leaves_a_saved_reference_as_it_was(tmp_path, serve):
    file = tmp_path / "reference.json"
    promptlift.check(parity_file(tmp_path), floor=0, repeats=1, save=file, **on(serve(fickle)))
    before = file.read_bytes()
    code = (
        "import sys, pathlib; from promptlift.checking.reference import load_reference; "
        "path = pathlib.Path(sys.argv[1]); load_reference(path).save(path)"
    )
    child = subprocess.run([sys.executable, "-c", code, file], capture_output=True, **within(500))
    assert b"File too large" in child.stderr
    assert [each.read_bytes() for each in tmp_path.glob("reference*")] == [before]


def test_processes_share_a_new_store(tmp_path, serve):
    rows, server = parity_file(tmp_path), serve(fickle)
    command = ["benchmark", "--dataset", rows, "--json", *flags(server)]
    children = [start(*command, "--temperature", heat) for heat in (0, 0, 1)]
    printed = [json.loads(child.communicate(timeout=120)[0]) for child in children]
    assert [child.returncode for child in children] == [0, 0, 0]
    assert all(run in cli("runs", "--json").json for run in printed)
    assert_sound()
    assert [cli(*command, "--temperature", heat).json["calls"] for heat in (0, 1)] == [0, 0]
