"""The demo index as runs use it: the ranking that exports get, worked out with NumPy."""

from functools import lru_cache
from threading import Lock

from promptlift.programs.retrieval import Index, character_grams

_building = Lock()


class ArrayIndex(Index):
    """It adds the same products in the same order, so even ties fall alike."""

    def nearest(self, text: str, among: list[int]) -> list[int]:
        import numpy as np

        weights = self.weigh(character_grams(text))
        holders = [self.holders[gram] for gram in weights]
        products = np.repeat(list(weights.values()), list(map(len, holders)) or 0)
        products *= np.frombuffer(b"".join(self.weights[gram] for gram in weights))
        similarity = np.bincount(np.frombuffer(b"".join(holders), np.int64), products, self.size)
        positions = np.array(among, np.int64)
        return positions[np.argsort(-similarity[positions], kind="stable")].tolist()


_built = lru_cache(maxsize=8)(ArrayIndex)


def array_index_of(texts: tuple[str, ...]) -> Index:
    with _building:  # Or every thread would build its own.
        return _built(texts)
