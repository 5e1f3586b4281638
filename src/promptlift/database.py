"""SQLite files that carry a format version and that several processes may share."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic, sleep
from typing import Any, cast

from promptlift.errors import PromptliftError
from promptlift.paths import make_folder

BUSY_SECONDS = 30
DAMAGED = "is damaged. Move it away, and a new one is started"
UNWRITABLE = "cannot be written. Check its permissions, or set PROMPTLIFT_HOME to another folder"
TROUBLES = {
    sqlite3.SQLITE_BUSY: "is locked by another process. Try again when that has ended",
    sqlite3.SQLITE_CANTOPEN: UNWRITABLE,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space and run again",
    sqlite3.SQLITE_IOERR: "met a disk error; the disk may be full. Free some space and run again",
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_READONLY: UNWRITABLE,
}


def _explained(method: Callable[..., Any]) -> Callable[..., Any]:
    def explaining(cursor: sqlite3.Cursor, *arguments: Any) -> Any:
        try:
            return method(cursor, *arguments)
        except sqlite3.DatabaseError as error:
            if trouble := TROUBLES.get(_code(error)):
                path = cast(Database, cursor.connection).path
                raise PromptliftError(f"{path} {trouble}.") from error
            raise

    return explaining


class Cursor(sqlite3.Cursor):
    """SQLite reads a page only when a row needs it, so damage may show at any step."""

    execute = _explained(sqlite3.Cursor.execute)
    executemany = _explained(sqlite3.Cursor.executemany)
    fetchone = _explained(sqlite3.Cursor.fetchone)
    fetchall = _explained(sqlite3.Cursor.fetchall)
    __next__ = _explained(sqlite3.Cursor.__next__)


class Database(sqlite3.Connection):
    """A connection that commits each statement, and explains the faults that a user can mend."""

    path: Path

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return Cursor(self).execute(sql, parameters)

    def executemany(self, sql: str, rows: Any, /) -> sqlite3.Cursor:
        return Cursor(self).executemany(sql, rows)

    def loads(self, stored: str) -> Any:
        """Parse JSON that was stored here. SQLite does not notice damage to the end of a value."""
        try:
            return json.loads(stored)
        except ValueError as error:
            raise PromptliftError(f"{self.path} {DAMAGED}.") from error


def connect(path: Path, migrations: Sequence[str]) -> Database:
    """Open or create a database, and run the migrations that it has not had yet.

    A migration is SQL statements parted by semicolons. The format version is their number, so
    add new ones at the end. Threads that share the connection must take turns.
    """
    try:
        make_folder(path.parent)
        database = sqlite3.connect(
            path, BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=Database
        )
    except (OSError, sqlite3.OperationalError) as error:
        raise PromptliftError(f"{path} {UNWRITABLE} ({error}).") from error
    database.path = path
    try:
        # A new file holds nothing that a power cut could lose, so it need not wait for the disk.
        database.execute(f"PRAGMA synchronous = {'NORMAL' if path.stat().st_size else 'OFF'}")
        _use_write_ahead_log(database)
        if _version(database) != len(migrations):
            _migrate(database, migrations)
        database.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        database.close()
        raise
    return database


def _use_write_ahead_log(database: Database) -> None:
    # This one statement ignores the busy timeout when two processes start at once.
    deadline = monotonic() + BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            break
        except PromptliftError as error:
            if _code(error.__cause__) != sqlite3.SQLITE_BUSY or monotonic() > deadline:
                raise
            sleep(0.01)


def _migrate(database: Database, migrations: Sequence[str]) -> None:
    database.execute("BEGIN IMMEDIATE")
    version = _version(database)  # Another process may have got here first.
    if version > len(migrations):
        raise PromptliftError(
            f"{database.path} was written by a newer promptlift (format {version}; this one reads "
            f"up to {len(migrations)}). Upgrade, or set PROMPTLIFT_HOME to another folder."
        )
    for migration in migrations[version:]:
        for statement in migration.split(";"):
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {len(migrations)}")
    database.execute("COMMIT")


def _version(database: Database) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
