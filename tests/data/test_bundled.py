"""What every bundled dataset promises. A set is covered as soon as it has a generator."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from statistics import mean

import pytest

from promptlift.data import load_dataset
from promptlift.data.generators import CANARY, GENERATORS, build
from promptlift.grading import ParsedReply, grade
from promptlift.paths import bundled

DEMO = "entity-extraction"
LARGE = [
    "entity-extraction-hard",
    "support-classification",
    "summarization",
    "translation",
    "grounded-qa",
    "agents",
]
MEASURABLE = [name for name in GENERATORS if name != DEMO]
LAZY_CEILING = 1 / 3
"""A little over the 1/4 that chance earns among four labels."""

dataset_named = cache(load_dataset)


def rows_file(name):
    return bundled("datasets") / f"{name}.jsonl"


def mean_quality(dataset, reply, rows=None):
    return mean(dataset.assess(row, reply(row)).quality for row in rows or dataset)


def test_every_file_of_rows_has_a_generator():
    assert {path.stem for path in bundled("datasets").glob("*.jsonl")} == set(GENERATORS)


@pytest.mark.parametrize("name", GENERATORS)
def test_rebuilds_byte_for_byte(name):
    assert build(name) == rows_file(name).read_bytes()


def test_the_command_rebuilds_the_same_bytes_under_another_hash_seed(tmp_path):
    command = (
        "import pathlib, runpy, sys, promptlift.paths;"
        "promptlift.paths.bundled = lambda kind: pathlib.Path();"
        "runpy.run_module('promptlift.data.generators', run_name='__main__')"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    subprocess.run([sys.executable, "-c", command], cwd=tmp_path, env=environment, check=True)
    for name in GENERATORS:
        assert (tmp_path / f"{name}.jsonl").read_bytes() == rows_file(name).read_bytes()


def test_the_command_names_the_sets_when_given_an_unknown_one():
    command = [sys.executable, "-m", "promptlift.data.generators", "agent"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "No generator for agent." in result.stderr
    assert "grounded-qa" in result.stderr


@pytest.mark.parametrize("name", GENERATORS)
def test_is_described_and_has_no_problems(name):
    dataset = dataset_named(name)
    assert dataset.problems == []
    assert len({row.input for row in dataset}) == len(dataset)
    assert len({dataset.task.instruction, *dataset.task.paraphrases}) == 6
    assert dataset.about.description and dataset.about.limits and dataset.about.public
    assert dataset.about.canary == CANARY


@pytest.mark.parametrize("name", MEASURABLE)
def test_is_large_enough(name):
    dataset = dataset_named(name)
    assert len(dataset.train) + len(dataset.held_out) == len(dataset) >= 100
    if name in LARGE:
        assert len(dataset) >= 240
        assert len({row.group for row in dataset}) >= 60
        assert min(len(dataset.train), len(dataset.held_out)) > 100
        assert not [row.id for row in dataset if re.search(r"[{}<>|\[\]]", row.input)]


@pytest.mark.parametrize("name", GENERATORS)
def test_the_gold_scores_one(name):
    dataset = dataset_named(name)
    below = [
        row.id for row in dataset if dataset.assess(row, dataset.ideal_reply(row)).quality != 1
    ]
    assert below == []


def commonest_reply(dataset, rows):
    return Counter(map(dataset.ideal_reply, rows)).most_common(1)[0][0]


LAZY = {
    "empty": lambda row: "",
    "empty object": lambda row: "{}",
    "abstention": lambda row: "INSUFFICIENT_EVIDENCE",
    "echo": lambda row: row.input,
    "first 170 characters": lambda row: row.input[:170],
    "last 170 characters": lambda row: row.input[-170:],
    "all numbers": lambda row: ", ".join(re.findall(r"\d+(?:[.,]\d+)*", row.input)),
    "counting": lambda row: ", ".join(map(str, range(100))),
}


@pytest.mark.parametrize("lazy", LAZY)
@pytest.mark.parametrize("name", MEASURABLE)
def test_a_lazy_reply_does_badly(name, lazy):
    assert mean_quality(dataset_named(name), LAZY[lazy]) < LAZY_CEILING


@pytest.mark.parametrize("side", ["train", "held_out"])
@pytest.mark.parametrize("name", MEASURABLE)
def test_the_best_constant_does_badly_on_each_side(name, side):
    dataset = dataset_named(name)
    rows = getattr(dataset, side)
    constant = commonest_reply(dataset, rows)
    assert mean_quality(dataset, lambda row: constant, rows) < LAZY_CEILING


def test_listing_every_label_scores_nothing():
    dataset = dataset_named("support-classification")
    assert mean_quality(dataset, lambda row: ", ".join(dataset.task.labels)) == 0


def test_listing_every_capitalised_phrase_as_both_kinds_of_entity_does_badly():
    def reply(row):
        phrases = re.findall(r"[A-Z]\w+(?: [A-Z]\w+)*", row.input)
        return json.dumps({"people": phrases, "places": phrases})

    assert mean_quality(dataset_named("entity-extraction-hard"), reply) < 0.4


def test_a_copied_source_or_the_bare_facts_are_no_summary():
    dataset = dataset_named("summarization")
    assert mean_quality(dataset, lambda row: row.input) == 0
    assert mean_quality(dataset, lambda row: ", ".join(row.grader_options["contains"])) == 0


def test_no_excerpt_of_the_source_is_a_summary():
    dataset = dataset_named("summarization")
    for row in dataset:
        starts = {row.input.index(fact) for fact in row.grader_options["contains"]}
        excerpts = [row.input[start : start + 170] for start in starts]
        assert not any(dataset.assess(row, excerpt).quality for excerpt in excerpts), row.id


def test_a_summary_must_keep_every_number_of_its_source():
    for row in dataset_named("summarization"):
        facts = row.grader_options["contains"]
        assert all(fact in row.input for fact in facts), row.id
        assert set(re.findall(r"\d+", row.input)) == set(re.findall(r"\d+", " ".join(facts)))


def bare_terms(row):
    return ", ".join(row.grader_options["glossary"].values())


def english_with_terms_swapped(row):
    text = row.grader_options["source"]
    for term, rendering in row.grader_options["glossary"].items():
        text = text.replace(term, rendering)
    return text


@pytest.mark.parametrize("reply", [bare_terms, english_with_terms_swapped])
def test_the_glossary_alone_is_no_translation(reply):
    assert mean_quality(dataset_named("translation"), reply) == 0


@pytest.mark.parametrize(
    ("name", "tag", "share"),
    [
        ("entity-extraction-hard", "empty", 1 / 6),
        ("entity-extraction-hard", "written", 1 / 6),
        ("support-classification", "borderline", 4 / 11),
        ("grounded-qa", "unanswerable", 1 / 4),
        ("agents", "no-tool", 1 / 5),
    ],
)
def test_each_side_has_its_share_of_the_special_rows(name, tag, share):
    dataset = dataset_named(name)
    for rows in (dataset.train, dataset.held_out):
        assert mean(tag in row.tags for row in rows) == pytest.approx(share, abs=0.07)


def test_a_reply_to_another_request_is_off_topic():
    dataset = dataset_named("instructions")
    answers = list({row.group: row for row in dataset}.values())
    passed = [
        grade("follows_constraints", other.expected, constraints={}, topic=topic).value
        for row in answers
        for topic in [row.grader_options["topic"]]
        for other in answers
        if other.group != row.group
    ]
    assert mean(passed) < 0.03  # Neighbours, such as rain and rainbows, share words.
    filler = "Sorry, I would rather talk about my weekend. It was lovely, and we ate well."
    for row in dataset:
        options = row.grader_options | {"constraints": {}}
        assert grade("follows_constraints", filler, **options).value == 0, row.id


def test_every_constraint_is_stated_in_its_row():
    for row in dataset_named("instructions"):
        constraints = row.grader_options["constraints"]
        assert 3 <= len(constraints) <= 6
        for value in constraints.values():
            stated = value if isinstance(value, list) else [] if value is True else [value]
            assert value and all(str(each) in row.input for each in stated), row.id


def test_no_document_of_the_input_is_the_answer():
    dataset = dataset_named("structured-output")
    for row in dataset:
        documents = [fence.content for fence in ParsedReply(row.input).fences]
        assert documents and not any(dataset.assess(row, each).quality for each in documents)


def test_a_grounded_answer_stands_in_its_sources():
    for row in dataset_named("grounded-qa"):
        sources = " ".join(row.grader_options["evidence"]).casefold()
        assert (row.expected.casefold() in sources) != ("unanswerable" in row.tags), row.id


def test_an_agent_that_makes_the_expected_calls_is_perfect_by_every_grader():
    dataset = dataset_named("agents")
    for row in dataset:
        calls = row.grader_options["expected_calls"]
        scores = dataset.assess(row, dataset.ideal_reply(row), tool_calls=calls).scores
        tool_scores = {"tool_choice": 1, "tool_success": 1} if calls else {"tool_choice": 1}
        assert scores == {"numeric_close": 1} | tool_scores, row.id
