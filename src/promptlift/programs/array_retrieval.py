"""The demo index as runs use it: the ranking that exports get, worked out with NumPy."""

from functools import lru_cache
from threading import Lock

from promptlift.programs.retrieval import Index, character_grams

GRAMS_AT_ONCE = 32
"""More need buffers so large that asking the system for them takes longer than the sums."""

_turn = Lock()


class ArrayIndex(Index):
    """It adds the same products in the same order, so even ties fall alike."""

    def nearest(self, text: str) -> list[int]:
        with _turn:  # A row's repeats come together, and only the first need be ranked.
            return _ranked(self, text)


@lru_cache(maxsize=64)
def _ranked(index: Index, text: str) -> list[int]:
    import numpy as np

    weights, similarity = index.weigh(character_grams(text)), np.zeros(index.size)
    grams = list(weights)
    for start in range(0, len(grams), GRAMS_AT_ONCE):
        some = grams[start : start + GRAMS_AT_ONCE]
        holders = [index.holders[gram] for gram in some]
        products = np.repeat([weights[gram] for gram in some], list(map(len, holders)))
        products *= np.frombuffer(b"".join([index.weights[gram] for gram in some]))
        np.add.at(similarity, np.frombuffer(b"".join(holders), np.int64), products)
    return np.argsort(-similarity, kind="stable").tolist()


_built = lru_cache(maxsize=8)(ArrayIndex)


def array_index_of(texts: tuple[str, ...]) -> Index:
    with _turn:  # Or every thread would build its own.
        return _built(texts)
