"""The command line: its output, its exit status, and how it resumes."""

import re
import signal
import subprocess
import sys
import threading

import pytest
from scripted import error
from toy import cli, flags, label, parity, parity_file, teachable, ticket, write_rows


def test_optimize_prints_scores_verdict_spending_and_prompt(tmp_path, serve):
    done = cli(
        "optimize", "--dataset", parity_file(tmp_path), "--algo", "native", *flags(serve(teachable))
    )
    assert done.code == 0
    assert done.out.startswith("Model: scripted")
    for words in ("0.500 [", "1.000 [", "+0.500", "better", "calls sent", "Mind the last digit."):
        assert words in done.out


@pytest.mark.parametrize("earlier", [[], ["Hello.", "How can I help?"]])
def test_the_export_that_a_result_suggests_works(tmp_path, serve, monkeypatch, earlier):
    def row(number):
        texts = [*earlier, f"ticket #{number}#"]
        turns = zip(("user", "assistant", "user"), texts, strict=False)
        chat = [{"role": role, "content": text} for role, text in turns]
        return {"input": chat if earlier else texts[0], "expected": parity(number)}

    def script(body):
        return label(parity(ticket(body)) if "digit" in str(body) else "even")

    monkeypatch.chdir(tmp_path)
    rows = write_rows(tmp_path, list(map(row, range(40))))
    (tmp_path / "old.txt").write_text("Label it.")
    (tmp_path / "new.txt").write_text("Label it by its last digit.")
    prompts = ["--prompt", "old.txt", "--prompt", "new.txt"]
    done = cli("compare", "--dataset", rows, *prompts, *flags(serve(script)))
    [command] = re.findall("To use it: +promptlift (.+)", done.out)
    assert ("python" if earlier else "messages") in command
    assert cli(*command.split()).code == 0


def test_json_is_one_object_with_the_promised_keys(tmp_path, serve):
    rows = parity_file(tmp_path)
    run = cli(
        "optimize", "--dataset", rows, "--algo", "mipro", "--json", *flags(serve(teachable))
    ).json
    assert run.keys() >= {"run_id", "status", "n", "calls", "cached", "tokens", "cost", "winner"}
    assert run["results"][1].keys() >= {"gain", "threshold", "search", "tokens_per_example"}
    assert (run["winner"], run["cost"], run["results"][0]["verdict"]) == ("mipro", None, None)
    assert cli("runs", "--json").json[0] == run


def test_a_users_prompt_is_shown_as_a_diff(tmp_path, serve):
    (tmp_path / "mine.txt").write_text("Even or odd?")
    options = ["--prompt", tmp_path / "mine.txt", "--algo", "gepa", *flags(serve(teachable))]
    lines = cli("optimize", "--dataset", parity_file(tmp_path), *options).out.splitlines()
    assert "-system: Even or odd?" in lines
    assert "+system: Label the ticket even or odd. Mind the last digit." in lines
    assert "  Removed: Even or odd?" in lines


def test_a_dry_run_sends_nothing_and_counts_the_calls(tmp_path, serve):
    server = serve(teachable)
    command = ["benchmark", "--dataset", parity_file(tmp_path), "--json", *flags(server)]
    plan = cli(*command, "--dry-run", "--price", "1,2").json
    assert server.requests == []
    assert plan["cost"] > 0
    assert plan["calls"] == cli(*command).json["calls"] == 360
    assert cli(*command, "--dry-run").json["calls"] == 0


def test_runs_show_gives_the_worst_rows_as_plain_text(tmp_path, serve):
    rows = write_rows(tmp_path, [{"id": "bad", "input": "[bold]x[/] \x1b[2J", "expected": 7}])
    run = cli("benchmark", "--dataset", rows, "--json", *flags(serve(lambda body: "8"))).json
    assert run["run_id"] in cli("runs").out
    shown = cli("runs", "show", "latest").out
    assert "bad: 0.00" in shown
    assert r"input: [bold]x[/] \x1b[2J" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["runs", "show", "nope"], "no run 'nope'"),
        (["benchmark", "--dataset", "missing.csv"], "missing.csv"),
        (["benchmark", "--dataset", "entity-extraction", "--prompt", "gone.txt"], "gone.txt"),
        (["benchmark", "--dataset", "entity-extraction", "--technique", "x"], "Unknown technique"),
        (["benchmark", "--dataset", "entity-extraction", "--limit", "0"], "limit"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, cause):
    done = cli(*arguments)
    assert (done.code, len(done.err.splitlines())) == (2, 1)
    assert cause in done.err


def test_a_large_run_needs_a_yes(tmp_path, serve):
    server = serve(teachable)
    done = cli("benchmark", "--dataset", parity_file(tmp_path), "--repeats", 50, *flags(server))
    assert (done.code, server.requests) == (2, [])
    assert "6,000 calls" in done.out
    assert "--yes" in done.err


@pytest.mark.usefixtures("short_backoff")
def test_rows_without_a_reply_leave_the_run_incomplete_until_they_get_one(tmp_path, serve):
    broken = {61, 62}
    outage = error(500, "down", {"Retry-After": "0"})
    server = serve(lambda body: outage if ticket(body) in broken else label("even"))
    command = [
        "benchmark",
        "--dataset",
        parity_file(tmp_path),
        "--repeats",
        1,
        "--json",
        *flags(server),
    ]
    first = cli(*command)
    assert (first.code, first.json["status"], first.json["winner"]) == (1, "incomplete", None)
    broken.clear()
    second = cli(*command)
    assert (second.code, second.json["calls"]) == (0, 2)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("at_call", [40, 150], ids=["searching", "scoring"])
def test_a_killed_run_repeats_only_the_calls_in_flight(tmp_path, serve, stop, at_call):
    reached, stopped = threading.Event(), threading.Event()

    def script(body):
        if len(server.requests) >= at_call:
            reached.set()
            stopped.wait(60)
        return teachable(body)

    server = serve(script)
    command = [
        "optimize",
        "--dataset",
        str(parity_file(tmp_path)),
        "--algo",
        "mipro",
        "--budget",
        "100",
    ]
    command += ["--repeats", "1", "--concurrency", "4", "--json", *flags(server)]
    child = subprocess.Popen(
        [sys.executable, "-m", "promptlift", *command],
        stderr=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert reached.wait(120)
    child.send_signal(stop)
    stopped.set()
    assert b"Traceback" not in child.communicate(timeout=60)[1]
    assert child.returncode == (1 if stop == signal.SIGINT else -stop)

    resumed = cli(*command).json
    paid = len(server.requests)
    clean = cli(*command, "--no-cache").json
    assert resumed["results"][1]["program"] == clean["results"][1]["program"]
    assert clean["calls"] <= paid <= clean["calls"] + 4
