"""A promptfoo export asks the run's own judge."""

import json
import runpy

import pytest
from awkward import in_any_order, scored_rows
from judges import is_judged, questions, script
from toy import on

import promptlift
from promptlift import PromptliftError
from promptlift.export import export_files
from promptlift.records.store import Store


@pytest.fixture
def judged(tmp_path, serve):
    server = serve(script())
    options = {"judge": "correct", "judge_model": "strict", "limit": 6, "repeats": 1, **on(server)}
    return promptlift.benchmark(questions(tmp_path), **options), server


def test_the_assertion_puts_the_same_cases_to_the_same_judge(tmp_path, judged):
    run, server = judged
    measured = list(filter(is_judged, server.requests))
    exported = promptlift.export_run(run, "promptfoo", tmp_path / "out")
    assert "The judge was strict, unchecked" in exported.notes[0]
    get_assert = runpy.run_path(tmp_path / "out" / "hooks.py")["get_assert"]
    server.requests.clear()
    with Store() as store:
        replies = [store.outcomes(run.run_id, 0, at)[0].output for at in range(run.n)]
    tests = json.loads(exported.files["tests.json"])
    scores = [get_assert(*each)["score"] for each in zip(replies, tests, strict=True)]
    assert scores == [score for _, score in scored_rows(run)] and set(scores) == {0, 1}
    assert in_any_order(server.requests) == in_any_order(measured)


def test_an_embedded_judge_is_refused_by_promptfoo_alone(judged):
    run, _ = judged
    run.judge.model.kind = "embedded"
    with Store() as store:
        store.save(run)
    assert export_files(run, "python").files
    with pytest.raises(PromptliftError, match="its judge is the embedded model"):
        export_files(run, "promptfoo")
