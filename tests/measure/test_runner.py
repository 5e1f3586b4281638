"""A grade is reused only where the graders would give it again."""

import json

import pytest
from toy import write_rows

import promptlift
from promptlift.data import Source
from promptlift.measure.runner import Runner
from promptlift.models import Reply
from promptlift.programs import from_technique


def qualities(folder, rows, reply, repeats=1, **options):
    dataset = Source(dataset=str(write_rows(folder, rows)), task="Answer.", **options).load()
    runner = Runner(from_technique("direct", dataset), lambda request: Reply(reply), dataset)
    return [runner(row, repeat).quality for row in dataset for repeat in range(repeats)]


def test_one_reply_is_graded_against_each_gold(tmp_path):
    golds = [{"n": 1}, {"n": True}, {"n": "one"}, {"n": 1}]
    rows = [{"input": f"row {at}", "expected": gold} for at, gold in enumerate(golds)]
    assert qualities(tmp_path, rows, json.dumps({"n": 1}), graders=["exact_match"]) == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("grader", "passing", "failing"),
    [
        (
            "regex_match",
            {"grader_options": {"pattern": "red"}},
            {"grader_options": {"pattern": "x"}},
        ),
        ("grounding_overlap", {"input": "Apples, red."}, {"input": "Pears, green."}),
    ],
)
def test_rows_with_one_gold_may_still_differ(tmp_path, grader, passing, failing):
    rows = [{"input": "a", "expected": "x"} | passing, {"input": "b", "expected": "x"} | failing]
    assert qualities(tmp_path, rows, "red apples", graders=[grader]) == [1, 0]


def test_a_users_grader_is_asked_about_every_reply(tmp_path):
    verdicts = iter([1, 0, 0, 1])

    @promptlift.grader
    def wavering_judge(output):
        return next(verdicts) if output == "same" else 0

    rows = [{"input": "a", "expected": "x"}, {"input": "b", "expected": "x"}]
    assert qualities(tmp_path, rows, "same", 2, graders=["wavering_judge"]) == [1, 0, 0, 1]
