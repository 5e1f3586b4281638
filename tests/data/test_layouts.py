"""Well-known layouts, each with a right and a wrong reply."""

import json

import pytest

from promptlift.errors import PromptliftError


def scores(dataset, *replies, row=0):
    return [dataset.assess(dataset.examples[row], reply).quality for reply in replies]


def test_alpaca_sends_the_instruction_and_keeps_rows_without_input(load):
    rows = [
        {"instruction": "Give the plural.", "input": "mouse", "output": "mice"},
        {"instruction": "Name the colour of snow.", "input": "", "output": "white"},
    ]
    dataset = load(json.dumps(rows), "a.json")
    assert sorted(row.input for row in dataset.scored) == [
        "instruction: Give the plural.\ninput: mouse",
        "instruction: Name the colour of snow.",
    ]
    assert scores(dataset, "mice", "mouses") == [1, 0]


SPANS = {"What colour is it?": ["red", "dark red", "red"], "Who built it?": []}
SQUAD = {
    "nested": {
        "version": "2",
        "data": [
            {
                "title": "Barn",
                "paragraphs": [
                    {
                        "context": "The barn is dark red.",
                        "qas": [
                            {"question": q, "answers": [{"text": t, "answer_start": 1} for t in ts]}
                            for q, ts in SPANS.items()
                        ],
                    }
                ],
            }
        ],
    },
    "flat": [
        {
            "title": "Barn",
            "context": "The barn is dark red.",
            "question": question,
            "answers": {"text": texts, "answer_start": [1] * len(texts)},
        }
        for question, texts in SPANS.items()
    ],
}


@pytest.mark.parametrize("form", SQUAD)
def test_squad(load, form):
    dataset = load(json.dumps(SQUAD[form]), "a.json")
    first, second = dataset
    assert first.input == "context: The barn is dark red.\nquestion: What colour is it?"
    assert first.group == second.group and "unanswerable" in dataset.task.instruction
    assert scores(dataset, "red", "Dark red.", "dark blue") == [1, 1, 0]
    assert scores(dataset, "unanswerable", "the barn", row=1) == [1, 0]


@pytest.mark.parametrize(
    "gold",
    [
        {"answers": ["oxygen", "O2"]},
        {"ideal": ["oxygen", "O2"]},
        {"answer": {"value": "oxygen", "aliases": ["O2"]}},
    ],
)
def test_any_accepted_answer_is_right(load, gold):
    dataset = load([{"question": "Which gas?", **gold}])
    assert scores(dataset, "oxygen", "O2", "ozone") == [1, 1, 0]


@pytest.mark.parametrize(
    ("working", "gold"),
    [
        ("3 * 11 = 33 jars.\n#### 33", "33"),
        ("So 1,000 + 200.\n#### 1,200\n", "1200"),
        (r"Not \boxed{2}, but $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"),
        (r"The set is $\boxed{\{1\}}$", r"\{1\}"),
        (r"It is $\boxed 9$.", "9"),
    ],
)
def test_the_gold_of_a_worked_answer_is_its_result(load, working, gold):
    dataset = load([{"problem": "How many?", "solution": working}])
    assert dataset.examples[0].expected == gold
    assert scores(dataset, gold, working.replace(gold[-1], "7") + " 7") == [1, 0]


def test_a_heading_in_one_answer_is_no_result(load):
    golds = ["Intro\n#### Steps", "Yes", "No"]
    rows = [{"question": f"q{n}", "answer": gold} for n, gold in enumerate(golds)]
    assert [row.expected for row in load(rows, graders="exact_match")] == golds


OPTIONS = ["cat", "dog", "eel"]
MARKED = [{"label": mark, "text": text} for mark, text in zip("123", OPTIONS, strict=True)]
CHOICES = {
    "mmlu": lambda q, n: {
        "question": q,
        "subject": "pets",
        "category": "all",
        "choices": OPTIONS,
        "answer": n,
    },
    "from one": lambda q, n: {"question": q, "options": OPTIONS, "answer": n + 1},
    "by text": lambda q, n: {"question": q, "options": OPTIONS, "answer": OPTIONS[n]},
    "medqa": lambda q, n: {
        "question": q,
        "options": dict(zip("ABC", OPTIONS, strict=True)),
        "answer": OPTIONS[n],
        "answer_idx": "ABC"[n],
    },
    "arc": lambda q, n: {"question": {"stem": q, "choices": MARKED}, "answerKey": "123"[n]},
    "arc on the hub": lambda q, n: {
        "question": q,
        "choices": {"text": OPTIONS, "label": list("ABC")},
        "answerKey": "ABC"[n],
    },
    "hellaswag": lambda q, n: {"ctx": q, "ctx_a": q, "endings": OPTIONS, "label": str(n)},
    "columns": lambda q, n: (
        {"question": q, "answer": f"({'abc'[n]})"}
        | {f"option_{mark}": text for mark, text in zip("abc", OPTIONS, strict=True)}
    ),
    "numbered": lambda q, n: (
        {"sentence": q, "label": n} | {f"ending{at}": text for at, text in enumerate(OPTIONS)}
    ),
}


@pytest.mark.parametrize("form", CHOICES)
def test_multiple_choice_sends_the_options_and_grades_a_letter(load, form):
    dataset = load([CHOICES[form](f"Which {n}?", n) for n in range(3)])
    assert [row.expected for row in dataset] == dataset.task.labels == ["A", "B", "C"]
    assert "Which 0?" in dataset.examples[0].input
    assert dataset.examples[0].input.endswith("A. cat\nB. dog\nC. eel")
    assert scores(dataset, "A", "B") == [1, 0]


@pytest.mark.parametrize("header", ["", "question,A,B,C,D,answer\n"])
def test_mmlu_as_a_csv(load, header):
    rows = "".join(
        f"What is {n} + 1?,{n + 1},{n + 2},{n + 3},none,{'AD'[n % 2]}\n" for n in range(6)
    )
    dataset = load(header + rows, "a.csv")
    assert len(dataset) == 6 and dataset.task.labels == list("ABCD")
    assert dataset.examples[0].input == "question: What is 0 + 1?\nA: 1\nB: 2\nC: 3\nD: none"


@pytest.mark.parametrize(
    ("golds", "message"),
    [([1, 2], "from 0 or by its place from 1"), (["A", "B", "Z"], "line 3: the gold names none")],
)
def test_an_option_is_never_guessed(load, golds, message):
    with pytest.raises(PromptliftError, match=message):
        load([CHOICES["mmlu"](f"Which {n}?", gold) for n, gold in enumerate(golds)])


def cells(name, golds):
    return f"text\t{name}\n" + "".join(f"Row {n}\t{gold}\n" for n, gold in enumerate(golds * 3))


@pytest.mark.parametrize(
    ("name", "golds", "labels"),
    [
        ("labels", ["3,12", "3", "7", "1,10"], ["1", "3", "7", "10", "12"]),
        ("label", ["billing|fraud", "billing", "fraud"], ["billing", "fraud"]),
        ("tags", ["billing; fraud", "bug"], ["billing", "bug", "fraud"]),
    ],
)
def test_a_cell_may_hold_several_labels(load, name, golds, labels):
    dataset = load(cells(name, golds), "a.tsv")
    both = dataset.examples[0].expected
    assert (dataset.task.labels, len(both)) == (labels, 2)
    right, half = scores(dataset, json.dumps(both[::-1]), json.dumps(both[:1]))
    assert right == 1 > half


@pytest.mark.parametrize(
    ("golds", "graders"),
    [
        (["3,5", "3", "5"], ["label_set", "numeric_close"]),
        (["NYC|New York", "Oslo"], ["label_set", "any_answer", "exact_match"]),
    ],
)
def test_a_cell_that_may_be_a_list_is_asked_about(load, doubt, golds, graders):
    text = cells("answer", golds)
    assert doubt(text, "a.tsv") == [{"grader": [name]} for name in graders]
    found = [load(text, "a.tsv", grader=name).examples[0].expected for name in graders]
    assert [isinstance(gold, list) for gold in found] == [True] * (len(graders) - 1) + [False]


@pytest.mark.parametrize("golds", [["Paris, France", "Oslo"], ["1,200", "1", "200"], ["3,5", "4"]])
def test_a_comma_alone_makes_no_list(load, golds):
    assert isinstance(load(cells("answer", golds), "a.tsv").examples[0].expected, str)


def test_promptfoo_assertions_grade_and_every_variable_is_sent(load):
    text = (
        "colour,kind,__description,__expected1,__expected2\n"
        'red,fruit,x,icontains:cherry,"not-contains-any: plum, fig"\n'
        "any,object,y,is-json,\nany,word,z,Note: hello,\n"
    )
    dataset = load(text, "a.csv")
    assert dataset.examples[0].input == "colour: red\nkind: fruit"
    assert scores(dataset, "A Cherry.", "A lime.", "cherry or fig") == [1, 0, 0]
    assert scores(dataset, "{}", "no", row=1) == [1, 0]
    assert scores(dataset, "Note: hello", "hello", row=2) == [1, 0]


@pytest.mark.parametrize(
    ("cell", "name"),
    [("llm-rubric: is kind", "llm-rubric"), ("similar(0.8):hi", "similar"), ("is-sql", "is-sql")],
)
def test_another_assertion_is_refused_by_name(load, cell, name):
    with pytest.raises(PromptliftError, match=f"line 2: promptfoo's assertion '{name}'"):
        load(f"text,__expected\nHello,{cell}\n", "a.csv")
