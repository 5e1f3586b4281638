"""The worked cases: one `grade` call a line, with its right score. They are model-written."""

import json
from pathlib import Path

import pytest

from promptlift.grading import grade

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['grader']}: {case['why']}")
def test_worked_case(case):
    options = case.get("options", {})
    score = grade(case["grader"], case["output"], case["expected"], case.get("input"), **options)
    assert (score and round(score.value, 3)) == case["score"]
    assert score is None or len(score.reason.splitlines()) == 1
