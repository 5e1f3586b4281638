import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from promptlift.data import load_dataset, preview
from promptlift.errors import PromptliftError

ROWS = [("Où, José; where?", "ship"), ('Said "no"\nthen left', "bill"), ("=1+1 {{x}}", "ship")]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def pairs(dataset):
    return [(example.input, example.expected) for example in dataset]


def delimited(rows=ROWS, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


FILES = {
    "plain.csv": delimited(),
    "excel.csv": delimited(delimiter=";").replace('"\nthen', '"\r\nthen').encode("utf-8-sig"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "tabs.tsv": delimited(delimiter="\t"),
    "hint.csv": "sep=|\r\n" + delimited(delimiter="|"),
    "title.csv": "Export, March\n\n" + delimited() + ",\n\n",
    "spaced.csv": delimited(header=("Text", " LABEL ")),
    "spare.csv": delimited([(*row, "", "") for row in ROWS], ("text", "label", "", "")),
    "index.csv": delimited([(n, *row) for n, row in enumerate(ROWS)], ("", "text", "label")),
    "joined.csv": delimited(ROWS[:1]) + delimited(ROWS[1:]),
    "total.csv": delimited() + "Total,3\n",
    "fenced.csv": f"```csv\n{delimited()}```\n",
    "windows.jsonl": JSONL.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "comment.jsonl": "// March\n" + JSONL,
    "lines.json": JSONL,
    "list.jsonl": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "pandas.json": json.dumps({k: dict(enumerate(r[k] for r in RECORDS)) for k in RECORDS[0]}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, name):
    assert pairs(load(FILES[name], name)) == ROWS


@settings(derandomize=True, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text('ab ,;\t|"\n\u2028é').filter(str.strip), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_csv(load, texts, delimiter):
    # Such a cell cannot be told from rows of a file without quoting, which is far more common.
    assume(delimiter != "\t" or not any("\t" in text and "\n" in text for text in texts))
    rows = [(text, "x") for text in texts]
    assert pairs(load(delimited(rows, delimiter=delimiter), "a.csv")) == rows


def test_labels_stay_as_typed_and_apart(load):
    labels = ["007", "NA", "null", "1", "1.0"]
    dataset = load(delimited((f"row {n}", labels[n % 5]) for n in range(25)), "a.csv")
    assert sorted(dataset.task.labels) == sorted(labels)
    assert dataset.problems == []
    assert dataset.assess(dataset.examples[3], '{"label": "1.0"}').quality == 0


def test_a_quote_is_a_character_in_unquoted_tsv(load):
    dataset = load('text\tlabel\n"Fine" he said\ta\n"open\tb\n', "a.tsv")
    assert pairs(dataset) == [('"Fine" he said', "a"), ('"open', "b")]


def test_a_header_may_have_a_gap_above_row_numbers(load):
    dataset = load(",a,b\n0,x,y\n1,z,w\n", "a.csv", input="a", expected="b")
    assert pairs(dataset) == [("x", "y"), ("z", "w")]


def test_cells_that_hold_json_are_parsed(load):
    rows = [("a", '["Ann"]'), ("b", "[]"), ("c", "['Bo', \"O'Neil\"]")]
    assert [e.expected for e in load(delimited(rows), "a.csv")] == [["Ann"], [], ["Bo", "O'Neil"]]


def test_decimal_commas_decide_the_numbers_that_could_go_either_way(load):
    dataset = load("question;answer\na;3,5\nb;1.234\nc;1,234\n", "a.csv")
    replies = zip(dataset, ["3.5", "1234", "1.234"], strict=True)
    assert [dataset.assess(example, reply).quality for example, reply in replies] == [1, 1, 1]


def test_several_columns_and_a_spare_one(load):
    dataset = load(
        "subject,body,who,city,leak\nHi,Ann in Oslo,Ann,Oslo,SECRET\nYo,Bo left,Bo,,SECRET\n",
        "a.csv",
        input=["subject", "body"],
        expected=["who", "city"],
    )
    assert pairs(dataset)[1] == ("subject: Yo\nbody: Bo left", {"who": "Bo", "city": None})
    assert dataset.examples[0].variables == {"subject": "Hi", "body": "Ann in Oslo"}
    assert "SECRET" not in repr(dataset)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Rows")
    golds = [7, 0.1 + 0.2, "007", datetime.date(2024, 2, 1), True, None]
    for row, values in enumerate([("question", "answer"), *zip("abcdef", golds, strict=True)], 3):
        for column, value in enumerate(values, 2):
            sheet.cell(row, column, value)
    book.save(tmp_path / "a.xlsx")
    dataset = load_dataset(tmp_path / "a.xlsx")
    assert [e.expected for e in dataset] == ["7", "0.3", "007", "2024-02-01", "TRUE", None]
    assert dataset.problems[0].lines == [9]


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("text", "label"), ("a", "x"), ("b", None), ("c", None), ("d", "y")]:
        book.active.append((None, *row))
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")
    assert [e.expected for e in load_dataset(tmp_path / "a.xlsx")] == ["x", "x", None, "y"]


def test_parquet(tmp_path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert pairs(load_dataset(tmp_path / "a.parquet")) == ROWS


def test_conll(load):
    text = (
        "-DOCSTART- -X- O O\n\n# id 1\tdomain=en\nAnn _ _ B-PER\nLee _ _ I-PER\nBo _ _ B-PER\n"
        "# _ _ O\n\n\nin\tO\nOslo\tS-LOC"
    )
    assert pairs(load(text, "a.conll")) == [
        ("Ann Lee Bo #", {"LOC": [], "PER": ["Ann Lee", "Bo"]}),
        ("in Oslo", {"LOC": ["Oslo"], "PER": []}),
    ]


def test_every_json_value_but_null_is_gold(load):
    golds = [0, False, "", [], {}, None, float("nan")]
    dataset = load([{"input": str(n), "expected": gold} for n, gold in enumerate(golds)])
    assert [example.expected for example in dataset] == [*golds[:-1], None]
    assert len(dataset.train + dataset.held_out) == 5


GOOD = '{"input": "a", "expected": "b"}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", GOOD * 56 + '{"input": "a\n', "line 57 is not valid JSON"),
        ("a.jsonl", GOOD + "[1]", "line 2 is not an object"),
        ("a.jsonl", GOOD + '{"expected": 1}', "line 2: the row has no 'input'"),
        ("a.jsonl", '{"id": 1, "input": "a"}\n' * 2, "line 2: the id '1' is repeated from line 1"),
        ("a.jsonl", GOOD + '{"input": "c", "graders": ["feild_f1"]}', "line 2: .*field_f1"),
        ("a.jsonl", '{"input": "c", "graders": ["mine.py"]}', "line 1: Unknown grader"),
        ("a.jsonl", '{"input": "c", "grader_options": {"pattern": "("}}', "line 1: The pattern"),
        ("a.jsonl", '{"input": "c", "response_schema": {"type": "x"}}', "line 1: The schema"),
        ("a.jsonl", '{"input": "c", "expected": ' + "[" * 40 + "]" * 40 + "}", "32 levels"),
        ("a.jsonl", '{"input": ' + "[" * 5000, "line 1 is not valid JSON"),
        ("a.jsonl", "", "no rows"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", 'text,label\na,b\n"open,c\nd,e\n', "line 3 has a quote"),
        ("a.csv", "text,label\na,b\nc,d,e\n", "line 3 has 3 cells"),
        ("a.csv", "a,b,c\nd,e,f\n", "'a', 'b', 'c'. Name them with --input"),
        ("a.csv", "text,label,category\na,b,c\n", "which column is the gold"),
        ("a.csv", 'text,label\na,[]\nb,"[""x"\n', "line 3: the 'label' cell is broken JSON"),
        ("a.csv", "text,label\ncafé,b\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("a.xlsx", "text", "not a readable workbook"),
        ("a.parquet", "text", "not a readable Parquet"),
        ("a.pdf", "text", "type is unknown"),
        ("a.yaml", "rows: gone.csv", "`rows` must name a data file"),
        ("a.yaml", "rows: a.csv\ninstrution: Hi", "instrution"),
        ("a.yaml", "rows: [", "line 2"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_names_its_cause(load, name, content, message):
    with pytest.raises(PromptliftError, match=message):
        load(content, name)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(PromptliftError, match="limit of 200,000,000 bytes"):
        load_dataset(tmp_path / "a.csv")


def test_preview_guesses_only_what_is_clear(tmp_path):
    (tmp_path / "a.csv").write_text("text,x,y\na,b,\nd,e,f\n")
    assert preview(tmp_path / "a.csv", 1) == (
        ["text", "x", "y"],
        [{"text": "a", "x": "b", "y": ""}],
        {"input": ["text"], "expected": []},
    )
