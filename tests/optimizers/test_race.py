"""What is particular to `race`. test_optimizers.py holds what all optimizers share."""

import json
import re

import pytest
from scripted import completion
from toy import label, on, parity, parity_file, teachable, ticket, write_rows

import promptlift


def race(dataset, server, **options):
    return promptlift.optimize(dataset, repeats=1, **on(server), **options)


def stage_of(run):
    return run.arm("race").program.stages["answer"]


def test_it_is_the_default_and_says_what_each_change_added(tmp_path, serve):
    change, *_ = race(parity_file(tmp_path), serve(teachable)).arm("race").search.changes
    assert "demos" in change.what
    assert change.train_gain > 0
    assert change.rows >= 6


def test_it_stops_early_without_headroom(tmp_path, serve):
    run = race(parity_file(tmp_path), serve(lambda body: label(parity(ticket(body)))))
    assert run.arm("race").search.calls <= 31
    assert "stopped early" in run.arm("race").search.notes[0]
    assert run.winner == "baseline"


def test_of_equal_candidates_the_shorter_wins(tmp_path, serve):

    def billed(body):
        return completion(teachable(body), usage=(10 * len(body["messages"]), 5))

    stage = stage_of(race(parity_file(tmp_path), serve(billed), static=True))
    assert len(stage.demos) == 8
    assert {demo["reply"] for demo in stage.demos} == {label("even"), label("odd")}


def test_clear_losers_are_not_run_on_every_row(tmp_path, serve):
    def script(body):
        is_long = len(body["messages"]) > 40
        return label(parity(ticket(body) + (not is_long)))

    server = serve(script)
    run = race(parity_file(tmp_path), server, static=True)
    searched = server.requests[: run.arm("race").search.calls]
    sizes = [len(body["messages"]) for body in searched]
    assert sizes.count(2 + 2 * 8) < 10 < sizes.count(max(sizes))


def twins_file(folder):
    """Only a row's twin, which shares its rare word, shows its answer."""
    words = [f"{a}{b}{a}{b}" for a in ("ka", "lo", "mi", "nu", "pe") for b in "bcdfg"]
    rows = [
        {
            "input": f"{word} {copy}",
            "expected": f"code{at}",
            "split": "test" if copy > 3 else "train",
        }
        for at, word in enumerate(words)
        for copy in range(6)
    ]
    return write_rows(folder, rows)


def copies_the_last_demo(body):
    return body["messages"][-2]["content"] if len(body["messages"]) > 2 else "unsure"


@pytest.mark.parametrize(("static", "retrieves"), [(False, True), (True, False)])
def test_it_retrieves_where_that_pays_unless_static(tmp_path, serve, static, retrieves):
    run = race(twins_file(tmp_path), serve(copies_the_last_demo), static=static)
    assert bool(stage_of(run).retrieve) == retrieves == (run.arm("race").quality.value == 1)
    if retrieves:
        assert len(stage_of(run).demos) == 100


def visits_file(folder):
    def name(number):
        return "".join("bdgklmnprs"[int(digit)] + "a" for digit in f"{number:03}").title()

    rows = [
        {
            "input": f"we saw {name(n)} near {name(n + 500)}ville today",
            "expected": {"guests": [name(n)], "towns": [f"{name(n + 500)}ville"]},
        }
        for n in range(120)
    ]
    return write_rows(folder, rows)


def labels_but_cannot_list(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    phrases = [key for key in schema.get("properties", ()) if re.match("[A-Z]", key)]
    labels = {key: "towns" if key.endswith("ville") else "guests" for key in phrases}
    return json.dumps(labels or {"guests": [], "towns": []})


def test_extraction_can_become_labelling_of_spotted_phrases(tmp_path, serve):
    run = race(visits_file(tmp_path), serve(labels_but_cannot_list))
    assert stage_of(run).spans["fields"] == ["guests", "towns"]
    assert [arm.quality.value for arm in run.results] == [0, 1]
    assert not stage_of(
        race(visits_file(tmp_path), serve(labels_but_cannot_list), static=True)
    ).spans


def test_rules_from_the_gold_help_where_the_proposer_is_useless(tmp_path, serve):
    topics = {"invoice": "money", "parcel": "post"}
    rows = [
        {"input": f"{word} {n}", "expected": topics[word]} for word in topics for n in range(50)
    ]

    def script(body):
        instruction, word = (
            body["messages"][0]["content"],
            body["messages"][-1]["content"].split()[0],
        )
        cue = re.search(rf'point to "(\w+)": {word}', instruction)
        return label(cue[1] if cue else "money") if word in topics else ""

    assert race(write_rows(tmp_path, rows), serve(script), demos=False).arm().quality.value == 1


@pytest.mark.parametrize("technique", ["zero-shot-cot", "self-consistency", "retrieved-few-shot"])
def test_it_starts_from_any_technique(tmp_path, serve, technique):
    run = race(
        parity_file(tmp_path, 40), serve(lambda body: label("odd")), technique=technique, budget=150
    )
    assert (run.status, run.arm("race").program.technique) == ("complete", technique)
