"""What is particular to `race`. test_optimizers.py holds what all optimizers share."""

import json
import re

import pytest
from scripted import completion
from toy import HINT, label, on, parity, parity_file, teachable, ticket, write_rows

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


def test_it_stops_when_rules_mend_nothing(tmp_path, serve):
    def stubborn(body):
        return label("even") if ticket(body) is not None else f"Think {len(str(body))} times."

    search = race(parity_file(tmp_path), serve(stubborn), budget=2000).arm("race").search
    assert search.calls < 200
    assert "more search would not pay" in search.notes[1]


def test_a_change_that_mends_none_of_the_worst_rows_is_run_on_no_others(tmp_path, serve):
    server = serve(lambda body: label("even"))
    search = race(parity_file(tmp_path), server, static=True).arm("race").search
    with_few = [ticket(body) for body in server.requests if len(body["messages"]) == 2 + 2 * 8]
    assert list(map(parity, with_few)) == ["odd"] * 8
    assert re.match(r"It tried these in vain: .*\b8 fixed demos;", search.notes[0])


@pytest.mark.parametrize(("every", "rows"), [(2, range(32, 33)), (20, range(56, 76))])
def test_it_tests_on_more_rows_where_mistakes_are_rare(tmp_path, serve, every, rows):
    def slips(body):
        number = ticket(body) or 0
        return label(parity(number + (number % every == 0 and len(body["messages"]) == 2)))

    [change] = race(parity_file(tmp_path, 400), serve(slips), limit=10).arm("race").search.changes
    assert change.rows in rows


def test_its_tests_are_spread_over_groups_that_it_does_not_learn_from(tmp_path, serve):
    rows = [{"input": f"ticket #{n}#", "expected": parity(n), "group": n // 5} for n in range(900)]
    server = serve(teachable)
    run = race(write_rows(tmp_path, rows), server, static=True, limit=5)
    tested = {ticket(body) // 5 for body in server.requests[1:33]}
    shown = {int(demo["group"]) for demo in stage_of(run).demos}
    assert len(tested) >= 31
    assert shown and not shown & tested


def test_demos_that_do_harm_are_not_kept(tmp_path, serve):
    def spoilt_by_demos(body):
        if (number := ticket(body)) is None:
            return ""
        is_right = (number % 5 == 0) == (len(body["messages"]) > 2)
        return label(parity(number + (not is_right)))

    run = race(parity_file(tmp_path), serve(spoilt_by_demos))
    assert run.arm("race").program == run.arm("baseline").program


def test_more_demos_are_tried_where_a_few_are_not_enough(tmp_path, serve):
    def needs_many(body):
        return label(parity(ticket(body)) if len(body["messages"]) > 40 else "even")

    demos = stage_of(race(parity_file(tmp_path), serve(needs_many), static=True)).demos
    assert len(demos) > 20
    assert {demo["reply"] for demo in demos} == {label("even"), label("odd")}


QUEUES = {"invoice": "north", "parcel": "south", "password": "east"}


def queues_file(folder):
    """The names of the labels say nothing, so only the train rows show what they mean."""
    rows = [
        {"input": f"{word} #{n}", "expected": QUEUES[word]} for word in QUEUES for n in range(50)
    ]
    return write_rows(folder, rows)


def reads_descriptions(body):
    first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
    if shown := re.search(r'have the label "(\w+)":\n- (\w+)', last):
        start = {"north": "North: ", "south": '"south": ', "east": "**east:** "}[shown[1]]
        return f"{start}They mention a {{{shown[2]}}}."
    meant = re.search(rf"- (\w+): They mention a {last.split()[0]}", first)
    return label(meant[1] if meant else "north")


def test_it_describes_each_label_from_its_rows_in_one_call(tmp_path, serve):
    run = race(queues_file(tmp_path), serve(reads_descriptions), static=True)
    found = run.arm("race")
    assert (found.quality.value, found.search.proposals, stage_of(run).demos) == (1, 3, [])
    assert [change.what for change in found.search.changes] == ["a description of each label"]


@pytest.mark.parametrize("budget", [{"budget": 10}, {"budget_tokens": 6000}])
def test_a_budget_too_small_for_tests_goes_on_reading_the_rows(tmp_path, serve, budget):
    server = serve(lambda body: completion(reads_descriptions(body), usage=(150, 10)))
    found = race(queues_file(tmp_path), server, **budget).arm("race")
    assert (found.quality.value, found.search.calls) == (1, 4)
    assert found.search.notes[-1].endswith("for lack of budget: a description of each label.")


def test_it_contrasts_the_labels_that_get_confused(tmp_path, serve):
    def confuses_two(body):
        first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
        if "mixes up" in last:
            return "Parcels go south." if "parcel #" in last and "invoice #" in last else ""
        if (word := last.split()[0]) not in QUEUES:
            return ""
        return label("north" if word == "parcel" and "Parcels" not in first else QUEUES[word])

    found = race(queues_file(tmp_path), serve(confuses_two)).arm("race")
    assert found.quality.value == 1
    assert [change.what for change in found.search.changes] == [
        'how to tell north from south: "Parcels go south."'
    ]


def test_it_writes_rules_from_the_graders_reasons_and_quotes_them(tmp_path, serve):
    def learns_from_faults(body):
        if ticket(body) is None:
            return HINT if "Fault: " in body["messages"][0]["content"] else ""
        return label(parity(ticket(body)) if HINT in body["messages"][0]["content"] else "even")

    run = race(parity_file(tmp_path), serve(learns_from_faults))
    assert run.arm("race").quality.value == 1
    assert HINT in run.arm("race").search.changes[-1].what
    assert not run.arm("race").search.removed


def test_one_rule_after_another_is_learnt_from_the_rows_that_need_it(tmp_path, serve):
    rows = [{"input": f"{kind} {n}", "expected": f"{n}{kind}"} for kind in "abc" for n in range(60)]

    def knows_what_it_is_told(body):
        first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
        if asked := re.fullmatch(r"(\w) (\d+)", last):
            return asked[2] + asked[1] * (f"Mind {asked[1]}." in first)
        failed = re.search(r"Input: (\w)", first)
        return f"Mind {failed[1]}." if failed else ""

    found = race(write_rows(tmp_path, rows), serve(knows_what_it_is_told), demos=False).arm("race")
    assert (found.quality.value, len(found.search.changes)) == (1, 3)


def test_the_proposer_is_shown_how_a_long_input_ends(tmp_path, serve):
    rows = [{"input": f"{n} {'so ' * 999}{parity(n)}!", "expected": parity(n)} for n in range(60)]
    server = serve(lambda body: label("even"))
    race(write_rows(tmp_path, rows), server, demos=False)
    asked = [body["messages"][0]["content"] for body in server.requests]
    shown = [text for text in asked if "so so" in text]
    assert len(shown) >= 5
    assert all(re.search("(odd|even)!", text) and "so " * 999 not in text for text in shown)


def test_it_describes_the_fields_of_an_answer(tmp_path, serve):
    rows = [
        {"input": f"order {n} to town{n}", "expected": {"ref": f"R-{n}", "city": f"town{n}"}}
        for n in range(80)
    ]

    def script(body):
        first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
        if not (order := re.fullmatch(r"order (\d+) to (\w+)", last)):
            return "It starts with R-." if "\n- R-" in last else "A town."
        prefix = "R-" * ("- ref: It starts with R-." in first)
        return json.dumps({"ref": prefix + order[1], "city": order[2]})

    run = race(write_rows(tmp_path, rows), serve(script), demos=False)
    assert (run.winner, run.arm().quality.value) == ("race", 1)


def sums_file(folder):
    rows = [{"input": f"What is {n} times 37?", "expected": n * 37} for n in range(100, 180)]
    return write_rows(folder, rows)


def slips_in_arithmetic(body):
    last = body["messages"][-1]["content"]
    if not (asked := re.search(r"(\d+) times 37", last)):
        return ""
    return f"```python\nprint({asked[1]} * 37)\n```" if "Write the script" in last else "1"


def test_slips_in_arithmetic_call_for_a_script_unless_static(tmp_path, serve):
    found = race(sums_file(tmp_path), serve(slips_in_arithmetic)).arm("race")
    assert (found.program.technique, found.quality.value) == ("program-of-thought", 1)
    static = race(sums_file(tmp_path), serve(slips_in_arithmetic), static=True).arm("race")
    assert static.program.is_single_call


def test_bare_wrong_answers_call_for_reasoning(tmp_path, serve):
    def needs_room(body):
        if ticket(body) is None or "step by step" not in body["messages"][0]["content"]:
            return label("even")
        return json.dumps({"reasoning": "Halve it.", "answer": {"label": parity(ticket(body))}})

    run = race(parity_file(tmp_path), serve(needs_room))
    assert (stage_of(run).gives, run.arm().quality.value) == ("reasoned answer", 1)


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


@pytest.mark.parametrize("technique", ["zero-shot-cot", "self-consistency", "retrieved-few-shot"])
def test_it_starts_from_any_technique(tmp_path, serve, technique):
    run = race(
        parity_file(tmp_path, 40), serve(lambda body: label("odd")), technique=technique, budget=150
    )
    assert (run.status, run.arm("race").program.technique) == ("complete", technique)
