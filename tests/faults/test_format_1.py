"""What format 1 wrote is still read whole. The files in `format_1` must never be made anew."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scripted import completion
from toy import cli, label, parity, ticket

import promptlift
from promptlift.models.compatible import Compatible
from promptlift.paths import home
from promptlift.programs import Program
from promptlift.records.store import Store

# The cache knows a model by its address, so this one is made up, and `post` stands in for it.
OPTIONS = {
    "model": "scripted",
    "base_url": "http://model.invalid/v1",
    "task": "Label the ticket even or odd.",
    "repeats": 1,
}


@pytest.fixture
def runs(isolated, tmp_path, monkeypatch):
    """The saved project, with a model that is always right. Its runs, by kind."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "project"))
    home().mkdir()
    for dump in Path().glob("*.sql"):
        with closing(sqlite3.connect(home() / dump.stem)) as database:
            database.executescript(dump.read_text(encoding="utf-8"))
    monkeypatch.setattr(
        Compatible, "post", lambda _, body: completion(label(parity(ticket(body)))).body
    )
    return {run.kind: run for run in promptlift.runs()}


def qualities(run):
    return [arm.quality.value for arm in run.results]


def test_the_runs_keep_their_figures(runs):
    assert (qualities(runs["optimize"]), runs["optimize"].winner) == ([0.5, 1], "bootstrap")
    assert (qualities(runs["compare"]), runs["compare"].winner) == ([0.5, 0.75], "baseline")
    assert (runs["benchmark"].status, runs["benchmark"].winner) == ("incomplete", None)
    assert [cli("runs", "show", run.run_id).code for run in runs.values()] == [0, 0, 0]
    assert runs["optimize"].run_id in cli("leaderboard").out


def test_every_row_keeps_its_calls(runs):
    run = runs["compare"]
    with Store() as store:
        examples = store.examples(run.run_id)
        for position, example in enumerate(examples):
            (outcome,) = store.outcomes(run.run_id, 1, position)
            background, answer = outcome.calls
            assert example.input in answer.messages[-1]["content"]
            assert background.reply in str(answer.messages)
            assert (outcome.output == label(example.expected)) == outcome.quality
    assert len(examples) == 12


def test_the_cache_still_hits(runs):
    assert Program.load("program.yaml") == runs["optimize"].arm().program
    promptlift.export_run(runs["compare"], "dspy", "out", arm="step-back")
    programs = ["program.yaml", "out/program.yaml"]
    run = promptlift.compare("parity.jsonl", program=programs, **OPTIONS)
    assert (run.calls, run.cached, qualities(run)) == (0, 48, [0.5, 1, 0.75])


def test_the_incomplete_run_resumes(runs):
    run = promptlift.benchmark("parity.jsonl", temperature=0.5, **OPTIONS)
    assert (run.status, run.calls, run.cached) == ("complete", 1, 15)


def test_a_check_still_pairs_with_the_reference(runs):
    result = promptlift.check(
        "parity.jsonl", against="reference.json", program="program.yaml", **OPTIONS
    )
    assert (result.passed, result.run.n, result.comparison.gain.value) == (True, 12, 0)
