"""A row's previous and next rows in a filtered list, and the page of the list that it is on."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from promptlift.history.pairing import FILTERS, PAGE_SIZE, Pairing


class Neighbours(NamedTuple):
    show: str
    previous: int | None
    next: int | None
    page: int

    @classmethod
    def of(cls, pairing: Pairing, show: str, position: int) -> "Neighbours":
        show = show if show in FILTERS else "all"
        listed = sorted(pair.positions[1] for pair in filter(FILTERS[show], pairing.pairs))
        before, after = bisect_left(listed, position), bisect_right(listed, position)
        previous = listed[before - 1] if before else None
        following = listed[after] if after < len(listed) else None
        return cls(show, previous, following, before // PAGE_SIZE + 1)
