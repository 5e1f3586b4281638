"""Experiment files, on scripted models whose scores are known."""

from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from grids import experiment_file
from markdown_it import MarkdownIt
from scripted import completion, error
from toy import cli, label, parity, teachable, ticket, write_rows

import promptlift
from promptlift.models import Reply

SEARCH = {
    "techniques": ["retrieved-few-shot"],
    "optimizers": ["native", {"algo": "native", "demos": False, "name": "native --no-demos"}],
    "budgets": [30, 60],
    "seeds": [0, 1],
    "limit": 40,
}


class Engine:
    """Stands in for the embedded model."""

    identity, concurrency, used = "stand-in", 4, []

    def __init__(self, name):
        self.is_closed = False

    def send(self, request):
        assert not self.is_closed
        self.used.append(self)
        return Reply(label("even"))

    def close(self):
        self.is_closed = True


def test_a_grid_reports_every_arm_and_resumes_without_new_runs(tmp_path, serve):
    server = serve(teachable)
    path = experiment_file(tmp_path, server, focus="native", ran_by="the nightly job", **SEARCH)
    first = cli("run", path, "--out", tmp_path / "out", "--json")
    assert (first.code, first.json["calls"]) == (0, len(server.requests))
    runs = first.json["runs"]
    cells = [(run["job"]["seed"], run["job"]["budget"]) for run in runs]
    assert cells == [(0, 30), (0, 60), (1, 30), (1, 60)]
    names = ["baseline", "retrieved-few-shot", "native", "native --no-demos"]
    for run in runs:
        assert [arm["name"] for arm in run["results"]] == names
        assert run["results"][1]["search"]["calls"] == 0
        assert not run["results"][3]["program"]["stages"]["answer"]["demos"]
    gain = 1 - runs[0]["results"][0]["quality"]["value"]
    report = (tmp_path / "out/trial.md").read_text()
    assert f"| retrieved-few-shot | +{gain:.3f} [" in report
    assert "native against each other arm" in report and "the nightly job" in report
    assert str(tmp_path) not in report and server.url not in report
    charts = sorted((tmp_path / "out").glob("trial-*.svg"))
    assert len(charts) == 4
    for chart in charts:
        assert chart.name in report and ElementTree.parse(chart)

    again = promptlift.run_experiment(path, tmp_path / "out")
    assert (again.calls, again.report.read_text()) == (0, report)
    assert [run.run_id for run in again.runs] == [run["run_id"] for run in runs]
    assert len(promptlift.runs()) == 4


def test_one_cap_holds_for_the_grid_and_every_cell_is_scored(tmp_path, serve):
    server = serve(teachable)
    settings = {"optimizers": ["native"], "seeds": [0, 1, 2], "limit": 20, "cache": False}
    path = experiment_file(tmp_path, server, **settings)
    refused = cli("run", path, "--out", tmp_path, "--max-calls", 10)
    assert (refused.code, server.requests) == (2, [])
    assert "120 calls to score" in refused.err
    done = promptlift.run_experiment(path, tmp_path, max_calls=220)
    assert done.status == "complete" and len(server.requests) == done.calls <= 220
    assert {run.arm("native").search.budget for run in done.runs} == {32}
    assert "shrank to 32" in done.report.read_text()


def test_a_dry_run_and_an_unconfirmed_large_grid_send_nothing(tmp_path, serve):
    server = serve(teachable)
    path = experiment_file(tmp_path, server, models=["a", "b"], repeats=30)
    plan = cli("run", path, "--dry-run", "--json").json
    assert (plan["cells"], plan["calls"], plan["needs_confirmation"]) == (2, 7200, True)
    assert cli("run", path, "--out", tmp_path).code == 2 and not server.requests


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"datasets": ["parity.jsonl", "gone.csv"]}, "gone.csv"),
        ({"datasets": ["parity.jsonl", "translaton"]}, "Did you mean translation"),
        ({"datasets": ["parity.jsonl", "parity.jsonl"]}, "listed twice"),
        ({"datasets": []}, "at least one"),
        ({"datasets": [{"dataset": "parity.jsonl", "max_calls": 5}]}, "whole file"),
        ({"datasets": [{"dataset": "parity.jsonl", "limt": 5}]}, "limt: no such setting"),
        ({"optimisers": ["native"]}, "optimisers: no such setting"),
        ({"optimizers": ["natve"]}, "Unknown optimizer"),
        ({"optimizers": [{"algo": "native", "statik": True}]}, "statik"),
        ({"techniques": ["re-reading", "guessing"]}, "Unknown technique"),
        ({"seeds": [0, -1]}, "seed"),
        ({"seeds": [0], "seed": 1}, "not both"),
        ({"seeds": list(range(3000))}, "2,000 cells"),
        ({"budgets": []}, "budgets"),
        ({"repeats": 0}, "repeats"),
        ({"focus": "race"}, "no arm is called"),
        ({"metrics": ["chrf"]}, "no metric"),
        ({"groups": {"all": ["parity", "other"]}}, "other must be"),
        ({"max_cost": 1}, "price"),
    ],
)
def test_a_bad_file_is_refused_before_any_call(tmp_path, serve, settings, cause):
    server = serve(teachable)
    failed = cli("run", experiment_file(tmp_path, server, **settings), "--out", tmp_path)
    assert (failed.code, server.requests) == (2, [])
    assert cause in failed.err and failed.err.count("\n") == 1


def test_a_cost_cap_holds_when_calls_cost_more_than_was_estimated(tmp_path, serve):
    server = serve(lambda body: completion(label("even"), usage=(1, 1000)))
    path = experiment_file(tmp_path, server, models=["a", "b"], limit=10, price="0,1")
    done = promptlift.run_experiment(path, tmp_path, max_cost=0.015)
    assert [run.status for run in done.runs] == ["complete", "incomplete"]
    assert done.cost == pytest.approx(len(server.requests) * 0.001) and done.cost <= 0.015


def test_a_cell_that_the_cache_answered_in_full_keeps_its_one_run(tmp_path, serve):
    path = experiment_file(tmp_path, serve(teachable), seeds=[0, 1], limit=5)
    ids = [[run.run_id for run in promptlift.run_experiment(path, tmp_path).runs] for _ in range(3)]
    assert ids[0] == ids[1] == ids[2] == [run.run_id for run in reversed(promptlift.runs())]
    assert promptlift.worst_rows(promptlift.load_run())


def test_the_bundled_suite_can_be_planned(monkeypatch):
    monkeypatch.setattr("promptlift.models.embedded.Embedded", Engine)
    assert cli("run", "suite", "--dry-run", "--json").json["cells"] == 18


def test_a_cell_with_no_reply_is_left_out_and_then_resumed(tmp_path, serve):
    broken = {"b"}

    def script(body):
        is_down = body["model"] in broken and ticket(body) == 7
        return error(503, "down", {"Retry-After": "0"}) if is_down else teachable(body)

    path = experiment_file(tmp_path, serve(script), models=["b", "a"])
    first = cli("run", path, "--out", tmp_path)
    assert first.code == 1 and "- parity on b, seed 0" in (tmp_path / "trial.md").read_text()
    broken.clear()
    second = cli("run", path, "--out", tmp_path, "--json")
    assert (second.code, second.json["calls"]) == (0, 1)
    assert [run.status for run in promptlift.runs()] == ["complete", "complete"]


def test_text_from_users_stays_text(tmp_path, serve):
    nasty = "<b>|[a](b) *c* `d` &amp; _e_"
    arms = [{"algo": "native", "name": nasty}]
    datasets = [{"dataset": "parity.jsonl", "name": f"../{nasty}"}]
    words = {"title": nasty, "description": f"# {nasty}", "ran_by": nasty, "focus": nasty}
    path = experiment_file(
        tmp_path, serve(teachable), datasets=datasets, optimizers=arms, budget=5, limit=6, **words
    )
    report = promptlift.run_experiment(path, tmp_path / "out").report
    page = MarkdownIt().enable("table").render(report.read_text())
    assert page.count("<h1>") == 1 and not any(
        tag in page for tag in ("<b>", "<a ", "<em>", "<code>")
    )
    assert "<td>&lt;b&gt;|[a](b) *c* `d` &amp;amp; _e_</td>" in page
    assert nasty in ElementTree.parse(tmp_path / "out/trial-gain.svg").getroot().itertext()


def test_a_suite_score_equals_one_worked_out_by_hand(tmp_path, serve):
    """Model `a` is right on tickets 0 to 89, and model `b` never is."""
    for name, numbers in {"half": range(70, 110), "all": range(20), "none": range(90, 110)}.items():
        rows = ({"input": f"ticket #{number}#", "expected": parity(number)} for number in numbers)
        write_rows(tmp_path, rows, f"{name}.jsonl")

    def script(body):
        return label(parity(ticket(body) + (body["model"] == "b" or ticket(body) >= 90)))

    half = {"dataset": "half.jsonl", "metrics": ["quality", "json_validity"]}
    half["grader"] = ["label_accuracy", "json_validity"]
    path = experiment_file(
        tmp_path,
        serve(script),
        models=["b", "a"],
        datasets=[half, "all.jsonl", "none.jsonl"],
        groups={"one": ["half"], "two": ["all", "none"]},
    )
    done = promptlift.run_experiment(path, tmp_path)
    a, b = done.suite
    # For a: one = sqrt(0.5 * 1) and two = sqrt(1 * 0.01). For b: one = sqrt(0.01 * 1), two = 0.01.
    assert (a.model, a.score.value) == ("a", pytest.approx(0.265915, abs=1e-6))
    assert (b.model, b.score.value) == ("b", pytest.approx(0.031623, abs=1e-6))
    # With one more row that fails, or passes, each of the four shares has a beta distribution.
    beta = partial(np.random.default_rng(0).beta, size=100_000)
    lower = beta(20, 21) * beta(40, 1) * beta(20, 1) * 0.01
    upper = beta(21, 20) * np.maximum(beta(1, 20), 0.01)
    ends = [np.quantile(lower, 0.025) ** 0.25, np.quantile(upper, 0.975) ** 0.25]
    assert [a.score.low, a.score.high] == pytest.approx(ends, abs=0.015)
    assert "| half | 1 | a | baseline | 0.500 " in done.report.read_text()


def test_an_embedded_model_is_opened_once_for_all_of_its_cells(tmp_path, serve, monkeypatch):
    monkeypatch.setattr("promptlift.models.embedded.Embedded", Engine)
    datasets = [{"dataset": "parity.jsonl", "name": f"{n}", "limit": n} for n in (5, 10, 15)]
    settings = {"models": ["local/tiny"], "base_url": [], "datasets": datasets}
    done = promptlift.run_experiment(
        experiment_file(tmp_path, serve(teachable), **settings), tmp_path
    )
    assert [run.calls for run in done.runs] == [5, 5, 5]
    assert len(set(Engine.used)) == 1 and Engine.used[0].is_closed
