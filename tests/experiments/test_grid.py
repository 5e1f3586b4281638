"""Experiment files, on scripted models whose scores are known."""

import json
from xml.etree import ElementTree

import pytest
import yaml
from toy import cli, on, parity_file, teachable

import promptlift

SEARCH = {
    "techniques": ["retrieved-few-shot"],
    "optimizers": ["native", {"algo": "native", "demos": False, "name": "native --no-demos"}],
    "budgets": [30, 60],
    "seeds": [0, 1],
    "limit": 40,
}


def write(folder, server, **settings):
    parity_file(folder)
    file = {"datasets": ["parity.jsonl"], "repeats": 1, **on(server), **settings}
    path = folder / "trial.yaml"
    path.write_text(yaml.safe_dump(file))
    return path


def test_a_grid_reports_every_arm_and_resumes_without_new_runs(tmp_path, serve):
    server = serve(teachable)
    path = write(tmp_path, server, focus="native", ran_by="the nightly job", **SEARCH)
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
