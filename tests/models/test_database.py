from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from promptlift.database import connect
from promptlift.errors import PromptliftError
from promptlift.paths import home

FIRST = ["CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept');"]
SECOND = [*FIRST, "ALTER TABLE notes ADD COLUMN stars DEFAULT 0"]


def notes(path, migrations):
    with closing(connect(path, migrations)) as database:
        return database.execute("SELECT * FROM notes").fetchall()


def test_an_older_format_is_migrated_and_a_newer_one_refused(tmp_path):
    path = tmp_path / "new folder" / "notes.db"
    assert notes(path, FIRST) == [("kept",)]
    assert notes(path, SECOND) == [("kept", 0)]
    with pytest.raises(PromptliftError, match="newer promptlift"):
        connect(path, FIRST)


def test_connections_that_start_at_once_migrate_once(tmp_path):
    together = Barrier(8)

    def start(number):
        together.wait()
        return notes(tmp_path / f"{number // 8}.db", SECOND)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(start, range(40))) == [[("kept", 0)]] * 40


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    path = tmp_path / "notes.db"
    path.write_text("not a database " * 99)
    with pytest.raises(PromptliftError, match=r"notes\.db is damaged"):
        connect(path, FIRST)
    assert path.read_text() == "not a database " * 99


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with closing(connect(tmp_path / "notes.db", FIRST)) as database:
        database.execute("PRAGMA max_page_count = 2")
        with pytest.raises(PromptliftError, match="disk is full"):
            database.execute("INSERT INTO notes VALUES (zeroblob(99999))")
    assert notes(tmp_path / "notes.db", FIRST) == [("kept",)]


def test_a_home_that_is_a_file_names_the_fix(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PromptliftError, match="PROMPTLIFT_HOME"):
        connect(tmp_path / "file" / "notes.db", FIRST)


def test_a_zeroed_page_is_named_wherever_it_is_read(tmp_path):
    path = tmp_path / "notes.db"
    with closing(connect(path, FIRST)) as database:
        database.executemany("INSERT INTO notes VALUES (?)", [("text " * 40,)] * 200)
    with path.open("r+b") as file:
        file.seek(5 * 4096)
        file.write(bytes(4096))
    with closing(connect(path, FIRST)) as database:
        for read in (list, lambda rows: rows.fetchall()):
            with pytest.raises(PromptliftError, match=r"notes\.db is damaged"):
                read(database.execute("SELECT * FROM notes"))
        with pytest.raises(PromptliftError, match=r"notes\.db is damaged"):
            database.loads('{"cut": \0\0')


def test_a_new_home_is_private_and_ignored_by_git(tmp_path, monkeypatch):
    notes(home() / "inner" / "notes.db", FIRST)
    assert (home().stat().st_mode & 0o777, (home() / ".gitignore").read_text()) == (0o700, "*\n")
    monkeypatch.setenv("PROMPTLIFT_HOME", str(tmp_path))
    notes(home() / "notes.db", FIRST)
    assert not (tmp_path / ".gitignore").exists()
