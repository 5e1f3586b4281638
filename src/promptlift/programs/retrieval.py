"""Finds the demos nearest to an input. Standard library only: exports carry this source."""

import math
import unicodedata
from array import array
from collections import Counter
from functools import lru_cache


def spaced(text: str) -> str:
    """The text case-folded, with one space around each word."""
    return f" {' '.join(unicodedata.normalize('NFC', text).casefold().split())} "


def character_grams(text: str) -> Counter[str]:
    """Runs of two to four characters, which need no word edges and so suit any script."""
    text = spaced(text)
    return Counter(text[at : at + n] for n in (2, 3, 4) for at in range(len(text) - n + 1))


class Index:
    """Cosine similarity over TF-IDF weights."""

    def __init__(self, texts: tuple[str, ...]) -> None:
        documents = [character_grams(text) for text in texts]
        counts = Counter(gram for grams in documents for gram in grams)
        self.size = len(texts)
        self.rarity = {gram: math.log((self.size + 1) / count) for gram, count in counts.items()}
        self.holders = {gram: array("q") for gram in counts}
        self.weights = {gram: array("d") for gram in counts}
        for position, grams in enumerate(documents):
            weights = self.weigh(grams)
            length = math.hypot(*weights.values())
            for gram, weight in weights.items():
                self.holders[gram].append(position)
                self.weights[gram].append(weight / length)

    def weigh(self, grams: Counter[str]) -> dict[str, float]:
        known = ((gram, count) for gram, count in grams.items() if gram in self.rarity)
        return {gram: (1 + math.log(count)) * self.rarity[gram] for gram, count in known}

    def nearest(self, text: str) -> list[int]:
        """The positions of the texts, the most similar first."""
        similarity = [0.0] * self.size
        for gram, weight in self.weigh(character_grams(text)).items():
            for position, other in zip(self.holders[gram], self.weights[gram], strict=True):
                similarity[position] += weight * other
        return sorted(range(self.size), key=similarity.__getitem__, reverse=True)


@lru_cache(maxsize=8)
def index_of(texts: tuple[str, ...]) -> Index:
    return Index(texts)
