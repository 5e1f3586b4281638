"""Where a row stands in a filtered list, so that its page can lead on and back."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from promptlift.history.pairing import FILTERS, PAGE_SIZE, Pairing


class Place(NamedTuple):
    show: str
    previous: int | None
    next: int | None
    page: int

    @classmethod
    def of(cls, pairing: Pairing, show: str, position: int) -> "Place":
        show = show if show in FILTERS else "all"
        listed = sorted(pair.positions[1] for pair in filter(FILTERS[show], pairing.pairs))
        before, after = bisect_left(listed, position), bisect_right(listed, position)
        previous = listed[before - 1] if before else None
        following = listed[after] if after < len(listed) else None
        return cls(show, previous, following, before // PAGE_SIZE + 1)
