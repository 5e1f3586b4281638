"""Which prompt prefixes the engine has computed, so that siblings can wait for a new one."""

from collections import OrderedDict
from itertools import accumulate

BLOCK = 32
"""Tokens in a block of the CPU plugin's cache. Prefixes are shared by whole blocks."""


def block_keys(tokens: list[int]) -> list[int]:
    """One key for each whole block. It stands for all tokens up to that block's end."""
    blocks = (tuple(tokens[end - BLOCK : end]) for end in range(BLOCK, len(tokens), BLOCK))
    return list(accumulate(blocks, lambda before, block: hash((before, block)), initial=0))[1:]


class Prefixes:
    """An estimate of the engine's cache. A wrong one costs time and changes no prompt."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._recent: OrderedDict[int, None] = OrderedDict()

    def add(self, keys: list[int]) -> None:
        for key in reversed(keys):
            self._recent[key] = None
            self._recent.move_to_end(key)
        while len(self._recent) > self._capacity:
            self._recent.popitem(last=False)

    def first_missing(self, keys: list[int]) -> int | None:
        return next((key for key in keys if key not in self._recent), None)
