"""An export or a report runs none of a user's code unasked, and harms none of their files."""

import errno
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from grids import experiment_file
from toy import cli, on, parity_file, teachable

import promptlift
from promptlift import PromptliftError
from promptlift.export import export_files
from promptlift.grading import find_grader

GRADER = """
import promptlift

@promptlift.grader
def says_even(output, expected):
    open("graded", "a").close()
    return expected in output

def says_label(example, pred, trace=None):
    open("graded", "a").close()
    return example.expected in pred.output
"""
EXPORTS = """
import sys, promptlift
for form in sys.argv[1:]:
    promptlift.export_run("latest", form, form)
"""


@pytest.fixture
def measure(tmp_path, serve, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(GRADER)
    return lambda **options: promptlift.benchmark(
        parity_file(tmp_path, 4), repeats=1, **on(serve(teachable)), **options
    )


@pytest.mark.parametrize("options", [{"grader": "mine.py"}, {"metric": "mine.py:says_label"}])
def test_only_promptfoo_needs_a_users_grader_and_no_form_runs_it(measure, options):
    run = measure(**options)
    Path("graded").unlink()
    files = promptlift.export_run(run, "promptfoo", "promptfoo").files
    Path("mine.py").unlink()
    subprocess.run(
        [sys.executable, "-c", EXPORTS, "text", "messages", "python", "dspy"], check=True
    )
    assert not Path("graded").exists()
    get_assert = runpy.run_path("promptfoo/hooks.py")["get_assert"]
    scores = [get_assert("even", test)["score"] for test in json.loads(files["tests.json"])]
    assert sorted(scores) == [0, 0, 1, 1]
    with pytest.raises(PromptliftError, match="Unknown grader"):
        find_grader("says_even")


def test_no_form_needs_the_tools_that_a_technique_ran(measure):
    Path("tools.py").write_text("import promptlift\n@promptlift.tool\ndef look(at: str): 'Look.'\n")
    measure(technique="react", tools="tools.py")
    Path("tools.py").unlink()
    subprocess.run([sys.executable, "-c", EXPORTS, "promptfoo", "dspy"], check=True)
    assert "look" in Path("promptfoo/prompt.json").read_text()


def test_a_grader_with_no_file_of_its_own_is_refused_by_promptfoo_alone(measure):
    unnamed = measure(metric=lambda output, expected: expected in output)
    in_a_script = measure(metric="mine.py:says_label")
    Path("mine.py").write_text(f"{GRADER}\nrun = promptlift.optimize('rows.csv')\n")
    for run in (unnamed, in_a_script):
        assert export_files(run, "python").files
        with pytest.raises(PromptliftError, match="in a file of its own"):
            export_files(run, "promptfoo")


def test_a_full_disk_leaves_the_folder_as_it_was(measure, monkeypatch):
    run, write = measure(), Path.write_bytes
    Path("out").mkdir()
    Path("out/prompt.py").write_text("mine")

    def cut_short(path, data):
        if path.suffix == ".md":
            write(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", cut_short)
    with pytest.raises(PromptliftError, match="No space left"):
        promptlift.export_run(run, "python", "out", force=True)
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["trial.md", "trial-gain.svg", "trial-parity-tokens-per-row.svg"])
def test_a_report_replaces_only_its_own_files_and_knows_before_any_call(tmp_path, serve, name):
    server, out = serve(teachable), tmp_path / "out"
    path = experiment_file(tmp_path, server, techniques=["re-reading"], limit=10)
    out.mkdir()
    for own in (name, "trial-logo.svg"):
        (out / own).write_text("mine")
    refused = cli("run", path, "--out", out)
    assert (refused.code, name in refused.err, server.requests) == (2, True, [])
    assert (out / name).read_text() == "mine"
    (out / name).unlink()
    assert cli("run", path, "--out", out).code == cli("run", path, "--out", out).code == 0
    assert ((out / name).exists(), (out / "trial-logo.svg").read_text()) == (True, "mine")
