"""Counts how often held-out rows have picked a winner. The count outlasts a few new rows."""

from collections.abc import Sequence

from promptlift.data import Example
from promptlift.data.example import digest
from promptlift.records.store import Store

MARKERS = 32
"""How many rows identify the set. They have the lowest hashes, so new rows seldom change them."""


def count_uses(store: Store, held_out: Sequence[Example], contest: str | None) -> int:
    """The sets of arms that at least half of these rows have judged, with the given one if any."""
    fingerprints = sorted(row.fingerprint for row in held_out)
    markers = list(dict.fromkeys(fingerprints))[:MARKERS]
    # Format 1 filed a use under one hash of all the rows. Such uses move to the markers.
    query = "SELECT contest FROM picks WHERE held_out = ?"
    contests = [each for (each,) in store.db.execute(query, (digest("".join(fingerprints)),))]
    contests += [contest] if contest else []
    uses = [(f"row {marker}", each) for marker in markers for each in contests]
    store.write(("INSERT OR IGNORE INTO picks VALUES (?, ?)", uses))
    found = store.db.execute(
        f"SELECT contest FROM picks WHERE held_out IN ({', '.join('?' * len(markers))}) "
        "GROUP BY contest HAVING 2 * count(*) >= ?",
        (*(f"row {marker}" for marker in markers), len(markers)),
    )
    return len(found.fetchall())
