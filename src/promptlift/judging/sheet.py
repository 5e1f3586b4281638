"""People's verdicts as a file: the CSV that we hand out, and any table of replies and verdicts."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from promptlift.data import names
from promptlift.data.chat import labelled
from promptlift.data.inputs import cell_text
from promptlift.data.read_options import ReadOptions
from promptlift.data.readers import read_table
from promptlift.data.table import Record, Table
from promptlift.errors import PromptliftError
from promptlift.files import errors_about
from promptlift.judging.case import CONTEXTS, Case
from promptlift.phrasing import listing, quote

ID = "reply_id"
VERDICTS = ({"verdict"}, {"acceptable", "human", "human_verdict", "pass", "passed", "is_correct"})
REPLIES = ({"reply"}, {"response", "output", "completion", "prediction", "actual_output"})
PASSES = {"pass", "passed", "p", "yes", "y", "true", "1", "1.0", "correct", "good", "ok"}
FAILS = {"fail", "failed", "f", "no", "n", "false", "0", "0.0", "incorrect", "wrong", "bad"}
MISREAD = re.compile(r"\s*[=+\-@']|[\t\r]|0\d|\d+[-/:]\d|\d{12}")
"""How a cell starts that a spreadsheet would run as a formula, or rewrite as a date or a number."""


class ColumnNames(NamedTuple):
    """The columns that a user names. The others are found by their usual names."""

    input: Sequence[str] = ()
    expected: str | None = None
    reply: str | None = None
    verdict_column: str | None = None
    group: str | None = None


class Verdict(NamedTuple):
    id: str
    passes: bool
    line: int
    input: str
    gold: Any
    columns: Record
    reply: str
    group: str


def write_sheet(path: Path, text: str) -> None:
    """Never over a file, as that may hold an afternoon of someone's verdicts."""
    if path.suffix.lower() != ".csv":
        raise PromptliftError(f"The sample is a CSV file. Write --out {path.stem}.csv.")
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        raise PromptliftError(f"{path} already exists. Name a new file with --out.") from None
    except OSError as error:
        raise PromptliftError(f"Cannot write {path}: {error.strerror}.") from None


def sheet_text(cases: Sequence[Case], verdicts: dict[str, bool], groups: dict[str, str]) -> str:
    """A CSV with a line for each case. Its byte order mark tells Excel that it is UTF-8.

    The verdicts and the groups are by the ids of the cases, and either may be empty.
    """
    parts = [name for name in Case._fields if any(getattr(case, name) for case in cases)]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([ID, *parts, "verdict", *["group"] * bool(groups)])
    for case in cases:
        cells = (getattr(case, name) for name in parts)
        safe = ("'" * bool(MISREAD.match(cell)) + cell for cell in cells)
        verdict = {True: "pass", False: "fail", None: ""}[verdicts.get(case.id)]
        writer.writerow([case.id, *safe, verdict, *([groups[case.id]] if groups else [])])
    return "\ufeff" + text.getvalue()


def read_verdicts(path: str | Path, named: ColumnNames | None = None) -> list[Verdict]:
    """The lines that have a verdict."""
    with errors_about(path):
        if not Path(path).is_file():
            raise PromptliftError("there is no such file. `promptlift verdicts` writes one.")
        table = read_table(Path(path), ReadOptions())
        reader = VerdictReader(table, named or ColumnNames())
        verdicts = [each for line, row in table.rows if (each := reader.verdict(line, row))]
        if not verdicts:
            raise PromptliftError(
                f"no line has a verdict. Write pass or fail in the column {reader.verdicts!r}."
            )
    return verdicts


class VerdictReader:
    def __init__(self, table: Table, named: ColumnNames) -> None:
        self.free = list(table.columns)
        self.all = listing(map(repr, table.columns), 30)
        self.ids = self._take(None, {ID})
        self.verdicts = self._take(named.verdict_column, *VERDICTS)
        self.replies = self._take(named.reply, *REPLIES)
        self.golds = self._take(named.expected, *names.GOLDS)
        self.inputs = list(map(self._take, named.input)) or [self._take(None, *names.INPUTS)]
        self.groups = self._take(named.group, {"group"})
        self.contexts = names.called(self.free, CONTEXTS)
        needed = {"verdict": self.verdicts}
        if not self.ids:
            needed |= {"reply": self.replies, "input": self.inputs[0]}
        if missing := [name for name, column in needed.items() if not column]:
            raise PromptliftError(
                f"it has no column called {missing[0]!r}. Its columns are {self.all}. Rename one."
            )

    def verdict(self, line: int, row: Record) -> Verdict | None:
        if not (word := cell_text(row.get(self.verdicts)).strip().rstrip(".").casefold()):
            return None
        if word not in PASSES | FAILS:
            raise PromptliftError(
                f"line {line} has the verdict {quote(word)}. Write pass or fail, or leave it empty."
            )
        if self.ids:
            row = {name: cell_text(cell).removeprefix("'") for name, cell in row.items()}
        input = labelled({name: cell_text(row.get(name)) for name in self.inputs})
        reply = cell_text(row.get(self.replies)).strip()
        id = cell_text(row.get(self.ids)).strip() or Case("", input, "", reply).id
        contexts = {name: row.get(name) for name in self.contexts}
        group = cell_text(row.get(self.groups)) or input
        return Verdict(id, word in PASSES, line, input, row.get(self.golds), contexts, reply, group)

    def _take(self, name: str | None, *usual: set[str]) -> str:
        """The column of that name, or else of a usual one. It is empty if there is none."""
        if name:
            if not (found := names.called(self.free, {names.column_key(name)})):
                raise PromptliftError(f"it has no column {name!r}. Its columns are {self.all}.")
            return found[0]
        found = names.called(self.free, *usual)
        if len(found) > 1:
            raise PromptliftError(
                f"the columns {found[0]!r} and {found[1]!r} could mean the same. Rename one."
            )
        self.free = [column for column in self.free if column not in found]
        return "".join(found)
