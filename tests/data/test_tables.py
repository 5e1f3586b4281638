"""Finding the sheet, the header and the columns, and asking where they are in doubt."""

import csv
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from promptlift.data import preview
from promptlift.errors import PromptliftError

QUEUES = ["billing", "shipping", "account", "bug"]
TICKETS = [[f"Ticket {n}: hello, something went wrong today", QUEUES[n % 4]] for n in range(24)]
WIDE = [[1000 + n, text, ["Ann", "Bo", "Cy"][n % 3], q] for n, (text, q) in enumerate(TICKETS)]
NAMES = ["Tkt #", "Cust. msg (raw)", "Agent", "Queue, final"]
NAMED = {"input": "Cust. msg (raw)", "expected": "Queue, final"}


def pairs(dataset):
    return [[example.input, example.expected] for example in dataset]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, code in formats:
        sheet[cell].number_format = code
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([["Tickets Q3", None, None, "Exported 2026-10-01"], []], []),
        ([["Tickets Q3"], []], [[], [None, "Total tickets", None, 24]]),
        ([["Tickets Q3"], ["Exported:", "2026-10-01"], ["Rows", 24]], [["Sum", None, None, 24]]),
    ],
)
def test_a_title_block_and_totals_are_no_rows(load, above, below):
    rows = [*above, NAMES, *WIDE, *below]
    assert pairs(load(as_xlsx(Rows=rows), "a.xlsx", **NAMED)) == TICKETS
    assert pairs(load(as_csv(rows), "a.csv", **NAMED)) == TICKETS


@pytest.mark.parametrize(
    "above",
    [[], [["Tickets"], ["Exported:", "2026-10-01"]], [["Author", "Ann"], ["Rows", 24], []]],
)
def test_texts_beside_classes_need_no_names(load, above):
    assert pairs(load(as_xlsx(Rows=[*above, ["Anfrage", "Team"], *TICKETS]), "a.xlsx")) == TICKETS


def test_a_question_about_a_total_is_a_row(load):
    rows = [["question", "answer"], ["Two and two?", 4], ["Total of two and three?", 5]]
    assert len(load(as_csv(rows), "a.csv")) == 2


def test_a_doubtful_header_is_asked_about(load, doubt):
    text = as_csv([["Author", "Ann"], ["Anfrage", "Team"], *TICKETS])
    assert doubt(text, "a.csv") == [{"header_row": 1}, {"header_row": 2}, {"header_row": 0}]
    assert pairs(load(text, "a.csv", header_row=2)) == TICKETS
    with pytest.raises(PromptliftError, match="no row starts on line 99"):
        load(text, "a.csv", header_row=99)


def test_a_doubtful_sheet_is_asked_about(load, doubt, tmp_path):
    book = as_xlsx(Summary=[["Queue", "Count"], ["bug", 6]], Rows=[NAMES, *WIDE])
    assert doubt(book, "a.xlsx") == [{"sheet": "Summary"}, {"sheet": "Rows"}]
    assert preview(tmp_path / "a.xlsx").guessed == {"input": [], "expected": []}
    assert preview(tmp_path / "a.xlsx", sheet="Rows").columns == NAMES
    assert pairs(load(book, "a.xlsx", **NAMED)) == TICKETS
    assert [choice["expected"] for choice in doubt(book, "a.xlsx", sheet="rows")] == [
        ["Agent"],
        ["Queue, final"],
    ]
    with pytest.raises(PromptliftError, match="Its sheets are 'Summary', 'Rows'"):
        load(book, "a.xlsx", sheet="Data")


@pytest.mark.parametrize("first", ["billing", "question"])
def test_a_table_without_a_header_keeps_its_first_row(load, first):
    rows = [[TICKETS[0][0], first], *TICKETS[1:], ["One more ticket", first]]
    assert pairs(load(as_csv([row[::-1] for row in rows], delimiter="\t"), "a.tsv")) == rows


def test_a_first_row_is_kept_among_many_classes(load):
    rows = [["Lost it" if n == 0 else f"{TICKETS[0][0]} {n}", f"c{n % 77}"] for n in range(400)]
    assert pairs(load(as_csv(rows), "a.csv")) == rows


def test_a_long_first_line_with_a_class_of_its_own_may_be_either(doubt):
    text = as_csv([["What went wrong today? Please tell us all about it", "Team"], *TICKETS])
    assert doubt(text, "a.csv") == [{"header_row": 1}, {"header_row": 0}]


def test_columns_without_a_header_go_by_number(load, doubt):
    text = as_csv([n % 2 + 1, f"News {n}", text] for n, (text, _) in enumerate(TICKETS))
    [choice] = doubt(text, "a.csv")
    assert choice == {"input": ["column 2", "column 3"], "expected": ["column 1"]}
    assert len(load(text, "a.csv", **choice)) == 24
    words = "cat,Katze\ndog,Hund\n"
    assert len(load(words, "a.csv", input="column 1", expected="column 2")) == 2


@pytest.mark.parametrize("options", [{}, {"input": "text"}, {"expected": "nothing"}])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "SECRET,one\nb,two\nc,three\n"),
        ("a.csv", "SECRET,one,1\nb,two,1\n"),
        ("a.csv", as_csv([[f"SECRET {TICKETS[0][0]}", "question"], *TICKETS])),
        ("a.json", '{"SECRET": "one", "b": "two"}'),
        ("a.csv", "text,image,label\n,SECRET.png,a\n"),
    ],
)
def test_no_error_quotes_a_private_row(load, name, content, options):
    options = {"input": "image"} if "image" in content else options
    with pytest.raises(PromptliftError) as raised:
        load(content, name, private=True, **options)
    assert "SECRET" not in f"{raised.value} {getattr(raised.value, 'choices', '')}"


@settings(derandomize=True, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(['"open', 'shut"', "plain", 'a "b" c']), min_size=1, max_size=9))
def test_quotes_in_a_tsv_never_swallow_rows(load, texts):
    text = "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)
    assert [row.input for row in load(text, "a.tsv")] == texts


def test_a_quoted_cell_of_a_tsv_may_hold_lines(load):
    rows = [["def f():\n\treturn 1", "code"], ["Dear Ann,\nhello", "mail"]]
    assert pairs(load(as_csv([["text", "label"], *rows], delimiter="\t"), "a.tsv")) == rows


def test_reading_leaves_the_limit_of_the_csv_module_alone(load):
    before = csv.field_size_limit()
    assert len(load(f"text,label\n{'a' * 200_000},x\n", "a.csv").examples[0].input) == 200_000
    assert csv.field_size_limit() == before


def test_a_number_keeps_the_zeros_that_its_cell_shows(load):
    rows = [[], [None, "text", "answer"], [None, "a", 7], [None, "b", 21340001], [None, "c", 7]]
    book = as_xlsx([("C3", "00000"), ("C4", r"00000\-0000")], Other=[], Rows=rows)
    assert [row.expected for row in load(book, "a.xlsx")] == ["00007", "02134-0001", "7"]


@pytest.mark.parametrize(
    ("delimiter", "cells", "numbers"),
    [
        (";", ["0,125", "1,250", "2,375"], ["0.125", "1.25", "2.375"]),
        (";", ["1,250", "2.375", "1.002,500"], ["1.25", "2375", "1002.5"]),
        (";", ["1,250", "2.5"], ["1250", "2.5"]),
        (",", ["0,125", "1,250"], ["0.125", "1.25"]),
        (",", ["1,250", "17"], ["1250", "17"]),
    ],
)
def test_decimal_commas(load, delimiter, cells, numbers):
    dataset = load(
        as_csv([["question", "answer"], *zip("abc", cells, strict=False)], delimiter=delimiter),
        "a.csv",
    )
    assert {dataset.assess(*pair).quality for pair in zip(dataset, numbers, strict=True)} == {1}


def test_a_column_named_group_is_honoured(load):
    rows = [["text", "label", "Group"], *([*row, n // 3] for n, row in enumerate(TICKETS))]
    assert len({row.group for row in load(as_csv(rows), "a.csv")}) == 8


def table(*names):
    return [{name: f"{name} {n}" for name in names} for n in range(6)]


@pytest.mark.parametrize(
    ("names", "inputs", "gold"),
    [
        (["Category", "Question", "Best Answer"], ["Question"], "Best Answer"),
        (["question", "passage", "answer", "notes"], ["passage", "question"], "answer"),
        (["premise", "hypothesis", "label"], ["premise", "hypothesis"], "label"),
        (["instruction", "input", "output", "text"], ["instruction", "input"], "output"),
        (["problem", "solution", "answer"], ["problem"], "answer"),
        (["Anfrage", "label"], ["Anfrage"], "label"),
    ],
)
def test_columns_with_usual_names(load, names, inputs, gold):
    first = load(table(*names), graders="exact_match").examples[0]
    assert (list(first.inputs), first.expected) == (inputs, f"{gold} 0")


@pytest.mark.parametrize(
    ("names", "key", "choices"),
    [
        (["prompt", "response", "category"], "expected", [["response"], ["category"]]),
        (["category", "question", "reply"], "expected", [["category"], ["reply"]]),
        (["subject", "body", "label"], "input", [["subject", "body"], ["body"], ["subject"]]),
        (["english", "german"], "expected", [["german"], ["english"]]),
        (["text", "title_de"], "expected", [["title_de"]]),
        (["ticket_no", "text"], "expected", []),
    ],
)
def test_nothing_is_chosen_by_elimination(doubt, names, key, choices):
    assert [choice[key] for choice in doubt(table(*names))] == choices


def test_a_passage_under_an_unknown_name_is_asked_about(doubt):
    rows = [row | {"source_text": "A long passage. " * 9} for row in table("question", "answer")]
    assert doubt(rows)[:2] == [{"input": ["question", "source_text"]}, {"input": ["question"]}]


def test_a_path_names_a_nested_field(load):
    rows = [
        {"data": {"text": text}, "annotations": [{"value": {"choices": [queue]}}]}
        for text, queue in TICKETS
    ]
    with pytest.raises(PromptliftError, match=r"'data\.text', 'annotations\.0\.value\.choices\.0'"):
        load(rows)
    for gold in ("annotations.0.value.choices.0", "annotations[-1].value.choices[0]"):
        assert pairs(load(rows, input="data.text", expected=gold)) == TICKETS
    with pytest.raises(PromptliftError, match="gives the answer away"):
        load(rows, input="annotations", expected="annotations.0.value")


def test_a_nested_variable_goes_by_its_path(load):
    row = {"input": "a", "expected": "b", "variables": {"user": {"tier": "gold"}}}
    assert load([row]).examples[0].values["user.tier"] == "gold"
