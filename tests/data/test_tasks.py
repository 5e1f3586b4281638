import json

import pytest

from promptlift.data import Source, list_datasets, load_dataset
from promptlift.errors import PromptliftError


def rows_of(golds, **fields):
    return [{"input": f"row {n}", "expected": gold, **fields} for n, gold in enumerate(golds)]


def problem(dataset, words):
    [found] = [each for each in dataset.problems if words in each.message]
    return found


@pytest.mark.parametrize(
    ("golds", "headline", "labels"),
    [
        (["b", "a"] * 5, "label_accuracy", ["a", "b"]),
        (
            ["Spam", "spam.", "spam", "spam", "spam"] + ["ham"] * 5,
            "label_accuracy",
            ["ham", "spam"],
        ),
        ([0, 1, 1], "label_accuracy", [0, 1]),
        ([True, False], "label_accuracy", [False, True]),
        (["10", "2", "1"] * 5, "label_accuracy", ["1", "2", "10"]),
        ([120, 450] * 10, "numeric_close", None),
        (["14%", "$1,200.50", "-3"], "numeric_close", None),
        (["02134", "00501"], "short_answer", None),
        (["2024-01-02", "1.2.3"], "short_answer", None),
        (["Paris", "Oslo", "Paris"], "short_answer", None),
        (["unknown"] * 180 + [f"town {n}" for n in range(20)], "short_answer", None),
        ([["a"], []], "field_f1", None),
        (["yes", "no", "no"], "label_accuracy", ["no", "yes"]),
        (["(A)", "(C)"], "label_accuracy", ["(A)", "(B)", "(C)"]),
        ((list("pqrstuv") * 5)[:34], "label_accuracy", list("pqrstuv")),
        (
            [{"mood": "sad"}, {"mood": "Sad"}, {"mood": "glad"}] * 4,
            "label_accuracy",
            ["glad", "Sad"],
        ),
        ([["x"], ["x", "y"], []] * 5, "label_set", ["x", "y"]),
        ([[3, 40], [12, 5]], "exact_match", None),
        ([{"name": "f", "arguments": '{"a": 1}'}, []], "tool_calls", None),
    ],
)
def test_the_gold_chooses_the_task(load, golds, headline, labels):
    dataset = load(rows_of(golds))
    assert (dataset.headline, dataset.task.labels) == (headline, labels)
    assert {dataset.assess(row, dataset.ideal_reply(row)).quality for row in dataset} == {1}
    if headline in ("short_answer", "numeric_close"):
        assert dataset.task.answer_schema is None
        assert not any(str(gold) in dataset.task.instruction for gold in golds)


def test_a_label_task_replies_in_one_enum_field(load):
    dataset = load(rows_of(["a", "b"]), labels="a, b,c")
    assert dataset.task.answer_schema == {
        "type": "object",
        "properties": {"label": {"type": "string", "enum": ["a", "b", "c"]}},
        "required": ["label"],
        "additionalProperties": False,
    }
    assert dataset.ideal_reply(dataset.examples[1]) == '{"label": "b"}'
    assert "a, b, c" in dataset.task.instruction


def test_labels_are_still_listed_under_another_grader(load):
    dataset = load(rows_of(["yes", "no"] * 5), graders="exact_match")
    assert "no, yes. Reply with the label alone." in dataset.task.instruction


def test_a_schema_covers_the_whole_file(load):
    dataset = load(rows_of([{"who": [], "age": 3}, {"who": ["Ann"], "age": 3.5, "city": "Oslo"}]))
    assert dataset.task.answer_schema == {
        "type": "object",
        "properties": {
            "who": {"type": "array", "items": {"type": "string"}},
            "age": {"type": "number"},
            "city": {"type": ["string", "null"]},
        },
        "required": ["who", "age", "city"],
        "additionalProperties": False,
    }
    first = dataset.examples[0]
    assert dataset.ideal_reply(first) == '{"who": [], "age": 3, "city": null}'
    assert set(dataset.assess(first, dataset.ideal_reply(first)).scores.values()) == {1}
    assert "Oslo" not in dataset.task.instruction


def test_keys_that_are_answers_stay_out_of_the_prompt(load):
    dataset = load(rows_of([{f"word{n}": 1} for n in range(20)]))
    assert dataset.task.answer_schema == {"type": "object"}
    assert "word" not in dataset.task.instruction


def test_rows_keep_their_own_graders_and_options(load):
    dataset = load(
        [
            {
                "input": "a",
                "expected": 10,
                "graders": ["numeric_close"],
                "grader_options": {"tolerance": 2},
            },
            {"input": "b", "graders": ["contains_all"], "grader_options": {"contains": ["11"]}},
            {"input": "c", "expected": "eleven"},
        ]
    )
    assert [dataset.assess(row, "11").scores for row in dataset] == [
        {"numeric_close": 1},
        {"contains_all": 1},
        {"short_answer": 0, "exact_match": 0},
    ]
    assert len(dataset.train + dataset.held_out) == 3


def test_a_users_grader_leads_and_the_source_reloads(load, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from promptlift.grading import grader\n"
        "@grader\ndef is_loud(output):\n    return output.isupper()\n"
        "@grader\ndef is_brief(output):\n    return len(output) < 3\n"
    )
    dataset = load(rows_of("ab", graders=["exact_match"]), graders=f"{tmp_path}/mine.py:is_loud")
    assert dataset.assess(dataset.examples[0], "NO").scores == {"is_loud": 1, "exact_match": 0}
    assert dataset.headline == "is_loud"
    again = Source.model_validate_json(dataset.source.model_dump_json()).load()
    assert again.content_hash == dataset.content_hash


@pytest.mark.parametrize(
    ("text", "stops", "reversed_score"),
    [
        ("Plan trip {n}: Oslo, Bern, Rome", ["Bern", "Rome", "Oslo"], 0),
        ("Give the squares after trip {n}.", [400, 441, 484], 0),
        ("On trip {n} we saw Oslo, and then went by Bern to Rome.", ["Oslo", "Bern", "Rome"], 1),
    ],
)
def test_the_order_of_a_list_in_an_object_counts_where_it_is_the_answer(
    load, text, stops, reversed_score
):
    rows = [{"input": text.format(n=n), "expected": {"n": n, "stops": stops}} for n in range(12)]
    dataset = load(rows)
    row = dataset.examples[0]
    replies = row.expected, row.expected | {"stops": stops[::-1]}
    scores = [dataset.assess(row, json.dumps(reply)).quality for reply in replies]
    assert scores == [1, reversed_score]


def test_a_task_file_never_runs_python(load, tmp_path):
    (tmp_path / "a.csv").write_text("input,expected\nIs it?,yes\n")
    (tmp_path / "m.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef m(output): ...")
    with pytest.raises(PromptliftError, match="never runs Python"):
        load(f"rows: a.csv\nmetric: {tmp_path}/m.py:m", "task.yaml")
    assert not (tmp_path / "ran").exists()


def test_a_task_file(load, tmp_path):
    (tmp_path / "a.csv").write_text("q,a,note\nIs it?,yes,x\nIs it not?,no,y\n")
    text = "rows: a.csv\ninput: q\nexpected: a\nlabels: [yes, no]\ninstruction: Say.\nprivate: true"
    dataset = load(text, "task.yaml")
    assert (dataset.task.labels, dataset.task.instruction) == (
        ["yes", "no"],
        "Say.\nChoose exactly one of these labels: yes, no.",
    )
    assert dataset.private and dataset.problems == []


def test_names():
    kinds = {each.name: each.kind for each in list_datasets()}
    assert (kinds["entity-extraction"], kinds["gsm8k"]) == ("bundled", "preset")
    with pytest.raises(PromptliftError, match="Did you mean entity-extraction"):
        load_dataset("entity-extration")


def test_unscorable_rows_are_reported_and_left_out(load):
    rows = [*rows_of([{"a": 1}, None, {"a": 2}]), {"input": " ", "expected": {"a": 3}}]
    dataset = load(rows)
    assert (len(dataset), len(dataset.train + dataset.held_out)) == (4, 2)
    assert (problem(dataset, "no gold").lines, problem(dataset, "empty input").lines) == ([2], [4])
    assert problem(load(rows_of([1, "many"]), graders="numeric_close"), "no gold").lines == [2]


def test_conflicting_duplicates(load):
    dataset = load([*rows_of("abc"), {"input": "ROW 1", "expected": "z"}])
    assert problem(dataset, "different gold").lines == [2, 4]


@pytest.mark.parametrize("private", [False, True])
def test_an_entity_that_is_not_in_its_input(load, private):
    cases = [("Bo left", "Bo"), ("Annual leave", "Ann"), ("Cy ran", "Cy")]
    rows = [{"input": text, "expected": {"who": [who], "mood": "calm"}} for text, who in cases]
    found = problem(load(rows, private=private), "word for word")
    assert (found.lines, "Ann" in found.message) == ([2], not private)


@pytest.mark.parametrize("private", [False, True])
def test_one_label_dominates(load, private):
    dataset = load(rows_of(["ham"] * 95 + ["spam"] * 5), private=private)
    assert dataset.constant_score == (0.95, None if private else "ham")
    assert ("ham" in problem(dataset, "scores 0.95").message) == (not private)


def test_gold_that_cannot_win(load, tmp_path):
    rows = rows_of(
        ["red fox", "dog"], graders=["contains_all"], grader_options={"contains": ["fox"]}
    )
    assert problem(load(rows), "below 1").lines == [2]
    assert problem(load(rows_of("abz"), labels=["a", "b"]), "not among the labels").lines == [3]
    (tmp_path / "schema.json").write_text(json.dumps({"properties": {"n": {"maximum": 5}}}))
    dataset = load(rows_of([{"n": 9}, {"n": 1}]), schema=tmp_path / "schema.json")
    assert problem(dataset, "meet the schema").lines == [1]


def test_an_inferred_instruction_gives_the_form_in_words_not_as_a_sketch_to_copy(load):
    golds = [{"names": [f"row {n}"], "year": 2000 + n} for n in range(3)]
    instruction = load(rows_of(golds)).task.instruction
    assert '"names" (a list of strings), "year" (integer)' in instruction
    assert "{" not in instruction


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        ([("Day 1 of month 2?", "2031-02-01")], "2031-01-02"),
        ([("Sort: l k j i h g f e d c b a", "a b c d e f g h i j k l")], "l k j i h g f e d c b a"),
        ([("Sort: pear, fig and lime", ["fig", "lime", "pear"])], '["pear", "fig", "lime"]'),
        ([("Where is the point?", [3, 4])], "[4, 3]"),
        ([("Turn the grid.", [[1, 2], [3, 4]])], "[[3, 4], [2, 1]]"),
        ([("In capitals: good day", "GOOD DAY")], "good day"),
        ([(f"Fee {n}", f"card_fee_{n}") for n in range(500)], "card_fee_eu"),
        (
            [("The old ones", "SELECT name, town FROM people WHERE age > 60 ORDER BY name")],
            "SELECT name, town FROM people WHERE age < 60 ORDER BY name",
        ),
    ],
)
def test_an_inferred_grader_gives_a_wrong_answer_nothing(load, rows, wrong):
    dataset = load([{"input": text, "expected": gold} for text, gold in rows])
    row = dataset.examples[0]
    assert [dataset.assess(row, r).quality for r in (dataset.ideal_reply(row), wrong)] == [1, 0]


@pytest.mark.parametrize(
    ("golds", "flags", "grader"),
    [
        (["The pears were picked too early this year."], "--judge correct.*token_f1", "token_f1"),
        (["def f(x):\n    return x"], "--judge correct", "exact_match"),
        ([["ice", "frozen water"], ["O2"]], "--grader any_answer.*--grader field_f1", "any_answer"),
    ],
)
def test_gold_that_code_cannot_be_sure_of_needs_a_choice(load, golds, flags, grader):
    with pytest.raises(PromptliftError, match=flags):
        load(rows_of(golds))
    dataset = load(rows_of(golds), grader=grader)
    assert {dataset.assess(row, dataset.ideal_reply(row)).quality for row in dataset} == {1}
    assert dataset.task.answer_schema is None


NAMES = ["Ann", "Bo", "Cy", "Di"]
ACTS = ["wash", "peel", "boil", "mash"]


def rotated(items, by):
    return items[by % len(items) :] + items[: by % len(items)]


def objects(gold):
    story = "Day {}: Di met Ann before noon, and later Cy saw Bo."
    return [{"input": story.format(n), "expected": gold(n)} for n in range(40)]


def reversed_lists(value):
    if isinstance(value, dict):
        return {key: reversed_lists(each) for key, each in value.items()}
    return value[::-1] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("gold", "order_counts"),
    [
        (lambda n: {"steps": ACTS, "day": n}, True),
        (lambda n: {"plan": {"nextSteps": ACTS}, "day": n}, True),
        (lambda n: {"final_ranking": rotated(NAMES, n), "day": n}, True),
        (lambda n: {"route": [{"at": name} for name in NAMES], "day": n}, True),
        (lambda n: {"marks": ["out", "out", "in"], "day": n}, True),
        (lambda n: {"people": ["Di", "Ann", "Cy"], "day": n}, False),
        (lambda n: {"people": NAMES, "day": n}, False),
        (lambda n: {"tags": rotated(ACTS, n), "day": n}, False),
        (lambda n: {"chores": ACTS[: 2 + n % 3], "day": n}, False),
        (lambda n: {"lines": [{"who": name} for name in rotated(NAMES, n)], "day": n}, False),
    ],
)
def test_whether_the_order_of_a_list_in_an_object_counts(load, gold, order_counts):
    dataset = load(objects(gold))
    for row in dataset.examples[:4]:
        replies = (json.dumps(each) for each in (row.expected, reversed_lists(row.expected)))
        assert [dataset.assess(row, reply).quality for reply in replies] == [1, not order_counts]


def test_one_object_may_hold_a_sequence_and_a_set(load):
    dataset = load(objects(lambda n: {"steps": ACTS, "tags": NAMES}))
    replies = [{"steps": ACTS, "tags": NAMES[::-1]}, {"steps": ACTS[::-1], "tags": NAMES}]
    assert [dataset.assess(dataset.examples[0], json.dumps(r)).quality for r in replies] == [1, 0]
    assert any("with steps in the gold's order" in line for line in dataset.inferred)


@pytest.mark.parametrize(("ordered", "score"), [("[result]", 0), ("false", 1)])
def test_a_task_file_says_which_lists_have_an_order(tmp_path, ordered, score):
    rows = objects(lambda n: {"result": rotated(ACTS, n), "day": n})
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    (task := tmp_path / "task.yaml").write_text(
        f"rows: rows.json\ngrader_options: {{ordered: {ordered}}}"
    )
    dataset = load_dataset(task)
    row = dataset.examples[0]
    assert dataset.assess(row, json.dumps(reversed_lists(row.expected))).quality == score


@pytest.mark.parametrize("items", [NAMES, ACTS])
def test_an_order_that_may_be_the_answer_needs_a_choice(load, items):
    rows = objects(lambda n: {"result": rotated(items, n), "day": n})
    with pytest.raises(PromptliftError, match=r"'result'.*--grader field_f1.*ordered_match"):
        load(rows)
    for grader, score in ("field_f1", 1), ("ordered_match", 0):
        dataset = load(rows, grader=grader)
        row = dataset.examples[0]
        assert dataset.assess(row, dataset.ideal_reply(row)).quality == 1
        assert dataset.assess(row, json.dumps(reversed_lists(row.expected))).quality == score
        assert dataset.task.answer_schema and '"result"' in dataset.task.instruction


def test_names_copied_from_the_input_are_items_to_find(load):
    dataset = load([{"input": "Cy met Bo in May", "expected": ["Bo", "Cy"]}])
    assert dataset.assess(dataset.examples[0], '["Cy", "Bo"]').quality == 1


def test_tools_and_a_system_message_leave_the_request_as_it_is(load):
    calls = load(rows_of([[{"name": "f", "arguments": {}}], []] * 10))
    turns = [{"role": "system", "content": "Say yes or no."}, {"role": "user", "content": "Hm?"}]
    chat = load([{"input": turns, "expected": gold} for gold in ("yes", "no")])
    assert [(each.task.instruction, each.task.answer_schema) for each in (calls, chat)] == [
        ("", None)
    ] * 2
    assert calls.assess(calls.examples[1], "Hello.", tool_calls=[]).quality == 1


@pytest.mark.parametrize(
    ("golds", "task", "added"),
    [
        (["spam", "ham"], "Is it spam?", "Choose exactly one of these labels: ham, spam."),
        (["spam", "ham"], "Spam or ham?", ""),
        (["card_fee", "refund"], "A card fee, or a refund?", ""),
        ([1, 2, 3], "Rate it from 1 to 3.", ""),
        (["A", "B"], "Pick a letter, such as B.", "Choose exactly one of these labels: A, B."),
        ([["x"], ["x", "y"]], "Tag it.", "Choose among these labels: x, y."),
        ([{"n": 1, "m": 2}], "Give n and m.", ""),
        (
            [{"n": 1, "mood": "sad"}, {"n": 2, "mood": "glad"}],
            "Give n and mood.",
            'Reply with only JSON: an object with the keys "n" (integer), '
            '"mood" ("glad" or "sad").',
        ),
    ],
)
def test_an_instruction_is_given_the_labels_and_keys_that_it_lacks(load, golds, task, added):
    assert load(rows_of(golds * 5), task=task).task.instruction == f"{task}\n{added}".strip()


def test_the_keys_behind_a_reference_are_stated(load):
    node = {"properties": {"name": {"type": "string"}, "next": {"$ref": "#/$defs/Node"}}}
    schema = {"$defs": {"Node": node}, "properties": {"head": {"$ref": "#/$defs/Node"}}}
    dataset = load(rows_of([{"head": {"name": "a"}}]), task="Find the head.", schema=schema)
    assert '"head" (an object with the keys "name" (string), "next"' in dataset.task.instruction
