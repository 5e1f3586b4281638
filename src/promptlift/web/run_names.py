"""The names that a user gives to runs. They are kept apart, as a run rewrites its own record."""

from contextlib import closing

from promptlift.database import Database, connect
from promptlift.paths import home

MIGRATIONS = ["CREATE TABLE names (run TEXT PRIMARY KEY, name TEXT NOT NULL)"]
LONGEST = 100


def opened() -> closing[Database]:
    return closing(connect(home() / "names.sqlite", MIGRATIONS))


def all_names() -> dict[str, str]:
    with opened() as names:
        return dict(names.execute("SELECT run, name FROM names"))


def name_of(run_id: str) -> str:
    return all_names().get(run_id, "")


def rename(run_id: str, name: str) -> None:
    """An empty name removes it."""
    with opened() as names:
        names.execute("DELETE FROM names WHERE run = ?", (run_id,))
        if name := " ".join(name.split()):
            names.execute("INSERT INTO names VALUES (?, ?)", (run_id, name))
