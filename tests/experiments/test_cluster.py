"""A grid on real Dask worker processes, each with a folder and a home of its own."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import dspy_toy
import judges
import pytest
from distributed import Client, LocalCluster
from grids import experiment_file
from scripted import error
from toy import cli, teachable, write_rows

import promptlift

GRADER = """
import promptlift

@promptlift.grader
def names_it(output, expected):
    return expected in output
"""


@pytest.fixture(scope="module")
def address():
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as cluster:
        yield cluster.scheduler_address


@contextmanager
def workers(address, folder, count):
    folder.mkdir()
    command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1"]
    command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"PROMPTLIFT_HOME": str(folder / "home")}
    started = [subprocess.Popen(command, cwd=folder, env=environment) for _ in range(count)]
    try:
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        yield started
    finally:
        for worker in started:
            worker.kill()
            worker.wait()


def figures(done):
    timed = {"seconds_per_example", "latency"}
    return [[arm.model_dump(exclude=timed) for arm in run.results] for run in done.runs]


def test_results_equal_the_local_ones_and_a_rerun_is_free(tmp_path, serve, address, monkeypatch):
    server = serve(teachable)
    (tmp_path / "mine.py").write_text(GRADER)
    (tmp_path / "mine.txt").write_text("Say even or odd.")
    (tmp_path / "kept.txt").write_text("even or odd")
    own = {"grader": "mine.py", "prompt": "mine.txt", "keep": "kept.txt"}
    own |= {"limit": 20, "price": "1,2"}
    path = experiment_file(tmp_path, server, optimizers="native", budget=30, seeds=[0, 1], **own)
    with workers(address, tmp_path / "far", 2):
        away = promptlift.run_experiment(path, tmp_path / "away", cluster=address)
        assert (away.status, away.calls) == ("complete", len(server.requests))
        assert away.cost == pytest.approx(away.calls * 20 / 1e6)
        assert promptlift.run_experiment(path, tmp_path / "away", cluster=address).calls == 0
    assert not (tmp_path / "far/home").exists()
    assert promptlift.run_experiment(path, tmp_path / "away").calls == 0
    assert len(promptlift.runs()) == 2
    run = promptlift.load_run(away.runs[0].run_id)
    assert promptlift.worst_rows(run, "baseline") and run.program_path(run.arm("native")).exists()
    assert run.arm("native").program.answering.keep == ["even or odd"]

    monkeypatch.setenv("PROMPTLIFT_HOME", str(tmp_path / "fresh"))
    here = promptlift.run_experiment(path, tmp_path / "here")
    assert here.calls and figures(here) == figures(away)
    assert here.report.read_text() == away.report.read_text()


def test_a_users_module_metric_and_judge_run_there(tmp_path, serve, address):
    (tmp_path / "mine.py").write_text(dspy_toy.SOURCE)
    (tmp_path / "rubric.txt").write_text("The reply states the fact.")
    (tmp_path / "open").mkdir()
    own = {"program": "mine.py:Parity", "metric": "mine.py:is_right", "optimizers": ["bootstrap"]}
    module, judge = serve(dspy_toy.teachable), serve(judges.script())
    rows = {"datasets": [str(write_rows(tmp_path, dspy_toy.tickets(12)))]}
    judged = {"datasets": [str(judges.questions(tmp_path / "open", 12))], "judge": "rubric.txt"}
    with workers(address, tmp_path / "far", 1):
        path = experiment_file(tmp_path, module, **rows, **own)
        [run] = promptlift.run_experiment(path, tmp_path / "module", cluster=address).runs
        assert [arm.quality.value for arm in run.results] == [0.5, 1]
        assert type(run.program()).__name__ == "Parity"

        path = experiment_file(tmp_path, judge, **judged)
        [run] = promptlift.run_experiment(path, tmp_path / "judged", cluster=address).runs
        assert run.arm().quality.value == 0.5
    assert sum("states the fact" in str(body) for body in judge.requests) == run.judge.calls > 0


@pytest.mark.parametrize(("cap", "status"), [(61, "complete"), (60, "incomplete")])
def test_a_killed_worker_loses_no_reply_and_the_cap_holds(tmp_path, serve, address, cap, status):
    reached, killed = threading.Event(), threading.Event()

    def script(body):
        if len(server.requests) == 25:
            reached.set()
            killed.wait(60)
        return teachable(body)

    def kill_the_busy_one():
        reached.wait(60)
        with Client(address, set_as_default=False) as client:
            (busy,) = (worker for worker, tasks in client.processing().items() if tasks)
            process = client.run(os.getpid, workers=[busy])[busy]
        next(each for each in started if each.pid == process).send_signal(signal.SIGKILL)
        killed.set()

    server = serve(script)
    path = experiment_file(tmp_path, server, limit=60, concurrency=1, max_calls=cap)
    with workers(address, tmp_path / "far", 2) as started:
        threading.Thread(target=kill_the_busy_one).start()
        done = promptlift.run_experiment(path, tmp_path / "out", cluster=address)
    assert killed.is_set()
    assert (done.status, done.calls, len(server.requests)) == (status, cap, cap)
    resumed = promptlift.run_experiment(path, tmp_path / "out")
    assert (resumed.status, len(server.requests), len(promptlift.runs())) == ("complete", 61, 1)


def test_a_workers_error_is_one_message(tmp_path, serve, address):
    path = experiment_file(tmp_path, serve(lambda body: error(401, "bad key")))
    with workers(address, tmp_path / "far", 1):
        failed = cli("run", path, "--out", tmp_path / "out", "--cluster", address)
    assert failed.code == 2 and "key" in failed.err


def test_a_missing_extra_or_cluster_is_one_message(tmp_path, serve, monkeypatch, dead_address):
    command = ["run", experiment_file(tmp_path, serve(teachable)), "--out", tmp_path / "out"]
    command += ["--cluster", dead_address.replace("http", "tcp")]
    monkeypatch.setattr("promptlift.grids.cluster.CONNECT_SECONDS", 0.2)
    assert "no Dask cluster" in cli(*command).err
    monkeypatch.setitem(sys.modules, "distributed", None)
    failed = cli(*command)
    assert failed.code == 2 and "pip install 'promptlift[cluster]'" in failed.err
