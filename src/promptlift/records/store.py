"""The run store: one SQLite file that holds every run, with its rows and replies."""

import copy
import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from promptlift.data import Example
from promptlift.database import connect
from promptlift.errors import PromptliftError
from promptlift.files import write_whole
from promptlift.grading import ParsedReply
from promptlift.models.call import Message
from promptlift.paths import home
from promptlift.records import privacy
from promptlift.records.replies import FirstReply, RowScore, StoredCall, StoredOutcome
from promptlift.records.run import Arm, Run

MIGRATIONS = [
    """
    CREATE TABLE runs (id TEXT PRIMARY KEY, created TEXT NOT NULL, record TEXT NOT NULL);
    CREATE TABLE examples (run TEXT, position INTEGER, record TEXT, PRIMARY KEY (run, position));
    CREATE TABLE messages (run TEXT, number INTEGER, record TEXT, PRIMARY KEY (run, number));
    CREATE TABLE outcomes (
        run TEXT, arm INTEGER, position INTEGER, repeat INTEGER,
        quality REAL, answer TEXT, error TEXT, record TEXT,
        PRIMARY KEY (run, arm, position, repeat)
    );
    CREATE TABLE picks (held_out TEXT, contest TEXT, PRIMARY KEY (held_out, contest));
    """,
    "CREATE TABLE verdicts (run TEXT, reply TEXT, passes INTEGER, PRIMARY KEY (run, reply))",
]
ROW_TABLES = ("examples", "messages", "outcomes")
RUN_TABLES = (*ROW_TABLES, "verdicts")
Rows = dict[str, list[tuple[Any, ...]]]
CHECK_SUFFIX = "-check"


class Store:
    """Arms are numbered as in `Run.results`, and rows by their position among those scored.

    Of a private run it gives only figures, unless it is asked to `reveal` all. That is for code
    which works on a run, and never for what is shown.
    """

    def __init__(self, folder: Path | None = None, *, reveal: bool = False) -> None:
        self.folder, self.reveal = folder or home(), reveal
        self._private: dict[str, bool] = {}
        self.db = connect(self.folder / "runs.sqlite", MIGRATIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def revealing(self) -> Self:
        """The same store, with nothing withheld."""
        store = copy.copy(self)
        store.reveal = True
        return store

    def withholds(self, run_id: str) -> bool:
        if run_id not in self._private:
            query = "SELECT json_extract(record, '$.dataset.private') FROM runs WHERE id = ?"
            self._private[run_id] = any(self.db.execute(query, (run_id,)).fetchone() or ())
        return self._private[run_id] and not self.reveal

    def write(self, *statements: tuple[str, Iterable[tuple[Any, ...]]]) -> None:
        """Run the statements on their rows, all or none."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            for sql, rows in statements:
                self.db.executemany(sql, rows)
            self.db.execute("COMMIT")

    def save(self, run: Run) -> None:
        record = run.model_dump(mode="json")
        row = (run.run_id, run.created.isoformat(), json.dumps(record))
        self.write(("REPLACE INTO runs VALUES (?, ?, ?)", [row]))

    def amend(self, run_id: str, **fields: float | str | None) -> None:
        """Change some of a stored run's plain fields."""
        patch = "UPDATE runs SET record = json_patch(record, ?) WHERE id = ?"
        self.db.execute(patch, (json.dumps(fields), run_id))

    def save_programs(self, run: Run) -> None:
        """Write out each program that a search found."""
        for arm in run.results:
            if arm.search:
                path = run.program_path(arm, self.folder)
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, arm.program.to_yaml())

    def delete(self, run_id: str) -> None:
        self.write(
            ("DELETE FROM runs WHERE id = ?", [(run_id,)]),
            *((f"DELETE FROM {table} WHERE run = ?", [(run_id,)]) for table in RUN_TABLES),
        )
        shutil.rmtree(self.folder / "programs" / run_id, ignore_errors=True)

    def dump_rows(self, run_id: str) -> Rows:
        """A run's examples and outcomes, for another store to restore."""
        query = "SELECT * FROM {} WHERE run = ?"
        return {name: list(self.db.execute(query.format(name), (run_id,))) for name in ROW_TABLES}

    def restore_rows(self, tables: Rows) -> None:
        self.write(
            *(
                (f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
                for name in ROW_TABLES
                if (rows := tables[name])
            )
        )

    def runs_of_cell(self, cell: str | None) -> list[Run]:
        query = "SELECT id FROM runs WHERE json_extract(record, '$.cell') = ? ORDER BY created"
        return [self.load(run_id) for (run_id,) in self.db.execute(query, (cell,)).fetchall()]

    def runs(self) -> list[Run]:
        """The newest first."""
        found = self.db.execute("SELECT record FROM runs ORDER BY created DESC")
        return [self._run(record) for (record,) in found]

    def load(self, run_id: str) -> Run:
        """The run with this id, or the `latest`, which a check does not displace."""
        query = (
            "SELECT record FROM runs WHERE ?1 IN (id, 'latest') "
            f"ORDER BY id LIKE '%{CHECK_SUFFIX}', created DESC LIMIT 1"
        )
        if not (found := self.db.execute(query, (run_id,)).fetchone()):
            raise PromptliftError(f"There is no run {run_id!r} in {home()}. See `promptlift runs`.")
        return self._run(found[0])

    def examples(self, run_id: str, positions: list[int] | None = None) -> list[Example]:
        """The rows that a run scored, or those at the given positions."""
        if positions is None:
            query = "SELECT record FROM examples WHERE run = ? ORDER BY position"
            records = self.db.execute(query, (run_id,)).fetchall()
        else:
            query = "SELECT record FROM examples WHERE run = ? AND position = ?"
            records = [self.db.execute(query, (run_id, at)).fetchone() for at in positions]
        rows = (Example(**self.db.loads(record)) for (record,) in records)
        return list(map(privacy.shown_example, rows) if self.withholds(run_id) else rows)

    def scores(self, run_id: str, arm: int) -> dict[int, RowScore]:
        found = self.db.execute(
            "SELECT position, avg(quality), count(error), count(DISTINCT answer) FROM outcomes "
            "WHERE run = ? AND arm = ? GROUP BY position",
            (run_id, arm),
        )
        return {position: RowScore(*rest) for position, *rest in found}

    def metric(self, run_id: str, arm: int, name: str = "quality") -> dict[int, float]:
        """By row: `quality`, `pass_all`, or a grader's score on the rows that it applies to."""
        source = "outcomes WHERE run = ?1 AND arm = ?2"
        if value := {"quality": "avg(quality)", "pass_all": "min(quality) = 1"}.get(name):
            query = f"SELECT position, {value} FROM {source} GROUP BY position"
            return dict(self.db.execute(query, (run_id, arm)))
        query = (
            f"SELECT position, avg(value) FROM (SELECT * FROM {source}), "
            "json_each(record, '$.scores') WHERE key = ?3 GROUP BY position"
        )
        return dict(self.db.execute(query, (run_id, arm, name)))

    def groups(self, run_id: str) -> list[tuple[str, str]]:
        """The id and the group of each row that a run scored."""
        return self.db.execute(
            "SELECT json_extract(record, '$.id'), json_extract(record, '$.group') FROM examples "
            "WHERE run = ? ORDER BY position",
            (run_id,),
        ).fetchall()

    def outcomes(self, run_id: str, arm: int, position: int) -> list[StoredOutcome]:
        """Each repeat of an arm on a row, with the exact messages of every call."""
        found = self.db.execute(
            "SELECT quality, error, record FROM outcomes "
            "WHERE run = ? AND arm = ? AND position = ? ORDER BY repeat",
            (run_id, arm, position),
        )
        outcomes = []
        for quality, error, text in found.fetchall():
            record = self.db.loads(text)
            record["calls"] = [
                StoredCall(stage, [self._message(run_id, number) for number in numbers], *reply)
                for stage, numbers, *reply in record["calls"]
            ]
            outcomes.append(StoredOutcome(quality, error, **record))
        return list(map(privacy.shown_outcome, outcomes)) if self.withholds(run_id) else outcomes

    def first_replies(self, run_id: str, arm: int) -> list[FirstReply]:
        """An arm's first reply to each row."""
        found = self.db.execute(
            "SELECT quality, record FROM outcomes "
            "WHERE run = ? AND arm = ? AND repeat = 0 ORDER BY position",
            (run_id, arm),
        )
        records = ((quality, self.db.loads(record)) for quality, record in found)
        hidden = privacy.WITHHELD * self.withholds(run_id)
        return [
            FirstReply(hidden or ParsedReply(record["output"]).text, quality, record["scores"])
            for quality, record in records
        ]

    def verdicts(self, run_id: str) -> dict[str, bool]:
        """Whether people pass a reply, by its id."""
        query = "SELECT reply, passes FROM verdicts WHERE run = ? AND passes IS NOT NULL"
        return {reply: bool(passes) for reply, passes in self.db.execute(query, (run_id,))}

    def save_verdicts(self, run_id: str, verdicts: Mapping[str, bool | None]) -> None:
        rows = [(run_id, *each) for each in verdicts.items()]
        self.write(("REPLACE INTO verdicts VALUES (?, ?, ?)", rows))

    def worst_repeat(self, run_id: str, arm: int, position: int) -> StoredOutcome:
        return min(self.outcomes(run_id, arm, position), key=lambda each: each.quality)

    def worst(self, run: Run, arm: Arm, count: int) -> list[tuple[Example, StoredOutcome]]:
        """An arm's lowest-scoring rows, each with its worst repeat."""
        if self.withholds(run.run_id):
            return []
        number = run.results.index(arm)
        scores = self.scores(run.run_id, number)
        failed = sorted((at for at in scores if scores[at].quality < 1), key=scores.__getitem__)
        return [
            (example, self.worst_repeat(run.run_id, number, at))
            for at, example in zip(failed, self.examples(run.run_id, failed[:count]), strict=False)
        ]

    def _run(self, record: str) -> Run:
        run = Run.model_validate(self.db.loads(record))
        return run if self.reveal else privacy.shown_run(run)

    def _message(self, run_id: str, number: int) -> Message:
        query = "SELECT record FROM messages WHERE run = ? AND number = ?"
        record = self.db.loads(self.db.execute(query, (run_id, number)).fetchone()[0])
        # A plain message is stored as its role and its text.
        return record if isinstance(record, dict) else {"role": record[0], "content": record[1]}
