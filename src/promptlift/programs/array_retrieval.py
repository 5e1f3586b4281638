"""The demo index as runs use it: exactly the ranking that exports get, worked out with NumPy."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from threading import Lock

import numpy as np

from promptlift.programs.retrieval import spaced

MIXER = np.uint64(0x9E3779B97F4A7C15)
COMMON_SHARE = 1 / 16
"""A gram in this share of the texts is quicker to add up as a whole row of a matrix."""
GRAMS_AT_ONCE = 64
ROUNDING = 1e-5
"""Twice the share by which a sum of that many products can be off in single precision."""
PRODUCTS_AT_ONCE = 2**14
"""More need buffers so large that asking the system for them takes longer than the sums."""


class ArrayIndex:
    """Rough sums settle the order down to the first near tie, and exact ones the rest."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.size = len(texts)
        documents = deque(map(counted_grams, texts))
        self.codes, self.spread = tally([codes for codes, _ in documents])
        """Each gram, and how many texts hold it."""
        rarities = [math.log((self.size + 1) / count) for count in range(1, self.size + 1)]
        self.rarity = np.array(rarities)[self.spread - 1]

        # From its start, each gram has the texts that hold it, and its weight in each.
        self.starts = np.cumsum(self.spread) - self.spread
        self.holders = np.empty(self.spread.sum(), np.int32)
        self.weights = np.empty(self.spread.sum())
        self.is_common = self.spread >= COMMON_SHARE * self.size
        self.rows = np.cumsum(self.is_common) - 1
        self.matrix = np.zeros((self.is_common.sum(), self.size), np.float32)
        free = self.starts.copy()
        for position in range(self.size):
            grams, weights = self._weigh(*documents.popleft())
            weights /= math.hypot(*weights.tolist())
            self.holders[free[grams]], self.weights[free[grams]] = position, weights
            free[grams] += 1
            common = self.is_common[grams]
            self.matrix[self.rows[grams[common]], position] = weights[common]

        # A row's repeats come together, and only the first need be ranked.
        self._turn = Lock()
        self._clear_leaders = lru_cache(64)(self._find_clear_leaders)
        self._ranking = lru_cache(64)(self._rank)

    def nearest(self, text: str) -> Iterator[int]:
        """The positions of the texts, the most similar first."""
        if not self.size:
            return
        with self._turn:
            leaders = self._clear_leaders(text)
        yield from map(int, leaders)
        with self._turn:
            ranking = self._ranking(text)
        yield from map(int, ranking[len(leaders) :])

    def _find_clear_leaders(self, text: str) -> np.ndarray:
        grams, weights = self._weigh(*counted_grams(text))
        common = self.is_common[grams]
        similarity = self._sums(grams[~common], weights[~common])
        rows, factors = self.rows[grams[common]], weights[common].astype(np.float32)
        for start in range(0, len(rows), GRAMS_AT_ONCE):
            some = slice(start, start + GRAMS_AT_ONCE)
            similarity += np.einsum("g,gt->t", factors[some], self.matrix[rows[some]])
        order = np.argsort(-similarity)
        ties = np.flatnonzero(similarity[order[1:]] >= (1 - ROUNDING) * similarity[order[:-1]])
        return order[: ties[0]] if len(ties) else order

    def _rank(self, text: str) -> np.ndarray:
        """It adds the same products as `Index`, in the same order."""
        codes, first, counts = np.unique(gram_codes(text), return_index=True, return_counts=True)
        in_order = np.argsort(first)
        similarity = self._sums(*self._weigh(codes[in_order], counts[in_order]))
        return np.argsort(-similarity, kind="stable")

    def _weigh(self, codes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the grams that are known, and their weights."""
        grams = self.codes.searchsorted(codes)
        known = self.codes.take(grams, mode="clip") == codes
        grams, counts = grams[known], counts[known]
        damped = damped_counts(int(counts.max(initial=0)).bit_length())
        return grams, damped[counts - 1] * self.rarity[grams]

    def _sums(self, grams: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each text, these weights times its own, added up in the order of the grams."""
        similarity, spread = np.zeros(self.size), self.spread[grams]
        step = max(1, PRODUCTS_AT_ONCE * len(grams) // max(1, spread.sum()))
        for start in range(0, len(grams), step):
            some = slice(start, start + step)
            lengths = spread[some]
            places = np.repeat(self.starts[grams[some]] - (np.cumsum(lengths) - lengths), lengths)
            places += np.arange(len(places))
            products = np.repeat(weights[some], lengths) * self.weights[places]
            np.add.at(similarity, self.holders[places], products)
        return similarity


def gram_codes(text: str) -> np.ndarray:
    """A 64-bit hash of each run of two, then of three, then of four characters."""
    letters = np.frombuffer(spaced(text).encode("utf-32-le", "surrogatepass"), np.uint32)
    runs = [letters.astype(np.uint64) + np.uint64(1)]
    for at in (1, 2, 3):
        runs.append(runs[-1][:-1] * MIXER + letters[at:])
    return np.concatenate(runs[1:])


def counted_grams(text: str) -> tuple[np.ndarray, np.ndarray]:
    codes, counts = np.unique(gram_codes(text), return_counts=True)
    return codes, counts.astype(np.int32)


def tally(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with counts, which would copy them all once more."""
    every = np.concatenate([np.empty(0, np.uint64), *arrays])
    every.sort()
    starts = np.flatnonzero(np.r_[len(every) > 0, every[1:] != every[:-1]])
    return every[starts], np.diff(starts, append=len(every))


@lru_cache(maxsize=32)
def damped_counts(bits: int) -> np.ndarray:
    """For each count of up to so many bits. NumPy's own logarithm may round otherwise."""
    return np.array([1 + math.log(count) for count in range(1, 2**bits)])


_built, _building = lru_cache(maxsize=8)(ArrayIndex), Lock()
_recent: deque[tuple[object, ArrayIndex]] = deque(maxlen=8)


def array_index_of(pool: object, texts: Iterable[str]) -> ArrayIndex:
    """A pool never changes, so its texts are read only when it is first seen."""
    with _building:  # Or every thread would build its own.
        if not (index := next((index for seen, index in _recent if seen is pool), None)):
            _recent.append((pool, index := _built(tuple(texts))))
        return index
