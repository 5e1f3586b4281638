"""Whatever has happened to a file's bytes, reading it gives a result or one message."""

import io
import json
import zipfile
from contextlib import suppress

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from promptlift import PromptliftError, load_dataset
from promptlift.paths import bundled
from promptlift.programs import Program

SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "enum": ["Köln", "Oslo"]}}}
ROWS = [
    {"id": "a", "input": "Köln", "expected": {"city": "Köln"}, "response_schema": SCHEMA},
    {"id": "b", "input": "1 + 1", "expected": 2, "tags": ["sum"], "variables": {"x": "1"}},
    {"input": "Hi", "expected": "x", "graders": ["label_accuracy"], "split": "test"}
    | {"grader_options": {"labels": ["x", "y"]}, "group": "g"},
]
GRID = [["text", "label"], ["Köln, im\nMai", '{"a": [1]}'], ["two", '{"a": []}'], ["3", "{}"]]
TASK = f"rows: rows.jsonl\nlabels: [x, 2]\ngraders: [exact_match]\nanswer_schema: {SCHEMA}\n"
PIECES = [*b"\"',;:\t\r\n{}[]\\-*&!#\x00\xff1 "]
WORDS = [b"null", b"[]", b"{}", b'""', b"true", b"-1", b"1e999", b"\\ud800", b"\xef\xbb\xbf"]


def workbook():
    book, file = Workbook(), io.BytesIO()
    for row in GRID:
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:  # Without the time of saving, so that runs are alike.
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def parquet():
    file, rows = io.BytesIO(), [dict(zip(GRID[0], row, strict=True)) for row in GRID[1:]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


MEMBERS = workbook()
SOUND = {
    "jsonl": "\n".join(map(json.dumps, ROWS)).encode(),
    "json": json.dumps({"train": ROWS[:1], "test": ROWS[1:]}, indent=1).encode(),
    "csv": 'id,text,label,tags\r\n1,"Köln, im\nMai","{""a"": [1]}",x\r\n2,two,{},y\r\n'.encode(),
    "tsv": "text\tanswer\nKöln\t1,5\ntwo\t2.000\nTotal\t3\n".encode("utf-16"),
    "conll": "# id 1\nIn O\nKöln B-LOC\nSüd I-LOC\n\nAda\tB-PER\n".encode(),
    "xlsx": zipped(MEMBERS),
    "parquet": parquet(),
    "yaml": TASK.encode(),
}
PIECE = st.sampled_from([b"", *WORDS, *(bytes([each]) for each in PIECES)]) | st.binary(max_size=3)
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), PIECE), min_size=1, max_size=3)
fuzzed = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])


def damaged(content, edits):
    for place, length, piece in edits:
        at = place % (len(content) + 1)
        content = content[:at] + piece + content[at + length :]
    return content


def read(folder, suffix, content):
    (folder / "rows.jsonl").write_bytes(SOUND["jsonl"])
    (path := folder / f"data.{suffix}").write_bytes(content)
    return load_dataset(path).summary()


@pytest.mark.parametrize("suffix", SOUND)
def test_the_undamaged_file_is_read(tmp_path, suffix):
    assert read(tmp_path, suffix, SOUND[suffix])["rows"] >= 2


@pytest.mark.parametrize("suffix", SOUND)
@fuzzed
@given(EDITS)
def test_a_damaged_dataset(tmp_path, suffix, edits):
    with suppress(PromptliftError):
        assert read(tmp_path, suffix, damaged(SOUND[suffix], edits))["rows"] > 0


@fuzzed
@example("xl/workbook.xml", [(MEMBERS["xl/workbook.xml"].index(b"visible"), 7, b"hidden")])
@given(st.sampled_from(["xl/workbook.xml", "xl/worksheets/sheet1.xml"]), EDITS)
def test_a_workbook_that_is_damaged_inside(tmp_path, member, edits):
    members = MEMBERS | {member: damaged(MEMBERS[member], edits)}
    with suppress(PromptliftError):
        assert read(tmp_path, "xlsx", zipped(members))["rows"] > 0


@fuzzed
@given(EDITS)
def test_a_damaged_program(tmp_path, edits):
    sound = (bundled("programs") / "self-refine.yaml").read_bytes()
    (path := tmp_path / "program.yaml").write_bytes(damaged(sound, edits))
    with suppress(PromptliftError):
        assert Program.load(path).stages
