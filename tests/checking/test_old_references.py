"""References and stored runs of format 1, which kept less about their rows and graders."""

import json

import pytest
from toy import cli, flags, label, on, parity, parity_file, ticket

import promptlift
from promptlift import grading
from promptlift.data.example import digest
from promptlift.records.store import Store


@pytest.fixture
def server(serve):
    return serve(lambda body: label(parity(ticket(body))))


@pytest.fixture
def rows(tmp_path):
    return parity_file(tmp_path, 20)


def changed(monkeypatch, *graders):
    monkeypatch.setattr(grading, "CHANGED_SINCE_FORMAT_1", frozenset(graders))


@pytest.fixture
def check(rows, server, tmp_path, monkeypatch):
    """Checks against a file in which every row had two of its three repeats right."""
    changed(monkeypatch)
    reference = {
        **{"format": 1, "run_id": "old", "arm": "baseline", "model": "scripted"},
        **{"dataset": "parity", "content_hash": promptlift.load_dataset(rows).content_hash},
        **{"private": False, "develop": False, "paraphrases": False, "repeats": 3},
        "scores": {digest(f"t{number}"): 2 / 3 for number in range(20)},
    }
    (file := tmp_path / "old.json").write_text(json.dumps(reference))
    return lambda *more: cli("check", "--dataset", rows, "--against", file, *flags(server), *more)


def test_row_means_are_enough_to_fail_a_fall(check, server):
    assert check().code == 0
    server.script = lambda body: label(parity(ticket(body) + (ticket(body) > 4)))
    assert check().code == 1


def test_added_rows_are_left_out_and_a_changed_row_is_refused(check, rows):
    added = {"id": "new", "input": "ticket #21#", "expected": "odd", "split": "test"}
    rows.write_text(rows.read_text() + json.dumps(added) + "\n")
    assert check("--json").json["n"] == 20
    rows.write_text(rows.read_text().replace("#7#", "#77#"))
    done = check()
    assert (done.code, "--floor 0 --save FILE" in done.err) == (2, True)


def test_a_grader_of_another_meaning_is_refused_unless_a_schema_held(check, tmp_path, monkeypatch):
    changed(monkeypatch, "label_accuracy")
    (prompt := tmp_path / "prompt.txt").write_text("Even or odd?")
    done = check("--prompt", prompt)
    assert (done.code, "label_accuracy has changed its meaning" in done.err) == (2, True)
    done = check()
    assert (done.code, "only if it too was held to the answer schema" in done.out) == (0, True)


@pytest.mark.parametrize("by_file", [False, True])
def test_a_stored_runs_replies_are_graded_again(
    rows, server, check, tmp_path, monkeypatch, by_file
):
    run = promptlift.benchmark(rows, prompt_text="Even or odd?", repeats=1, **on(server))
    with Store() as store:
        store.db.execute("UPDATE runs SET record = json_remove(record, '$.dataset.grading_hash')")
        store.db.execute("UPDATE outcomes SET quality = 0")
    changed(monkeypatch, "label_accuracy")
    server.script = lambda body: "even"
    file = tmp_path / "old.json"
    file.write_text(file.read_text().replace('"old"', f'"{run.run_id}"'))
    options = {"against": file if by_file else run.run_id, "prompt_text": "Even or odd?"}
    result = promptlift.check(rows, **options, **on(server))
    assert (result.passed, result.comparison.gain.value) == (False, -0.5)
    assert any("graded again" in note for note in result.run.notes)
