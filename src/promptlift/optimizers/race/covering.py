"""Chooses a fixed set of demos that covers the kinds of answer, and leans to the failed kinds."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence

from promptlift.data import Dataset, Example
from promptlift.grouping import grouped
from promptlift.optimizers.presets import DEMO_CHARACTERS


def size_of(row: Example) -> int:
    return len(row.input) + len(str(row.expected))


def kind_of(row: Example, dataset: Dataset) -> Hashable:
    """A row's label, or which parts of its answer are empty."""
    if dataset.task.labels:
        return str(row.expected)
    if isinstance(row.expected, dict):
        return tuple(key for key, value in row.expected.items() if value)
    return bool(row.expected)


def covering(
    rows: Sequence[Example],
    count: int,
    dataset: Dataset,
    chance: random.Random,
    failed: Sequence[Example] = (),
) -> list[Example]:
    """One row of each kind, then each kind in proportion. A group repeats only when it must."""
    shuffled = distinct_groups_first(chance.sample(rows, len(rows)))
    by_kind = grouped((kind_of(row, dataset), row) for row in shuffled)
    failures = Counter(kind_of(row, dataset) for row in failed)
    turns = [
        (place / (len(own) / len(rows) + failures[kind] / max(1, len(failed))), row)
        for kind, own in by_kind.items()
        for place, row in enumerate(own)
    ]
    chosen: list[Example] = []
    room = DEMO_CHARACTERS
    for _, row in sorted(turns, key=lambda turn: turn[0]):
        if size_of(row) <= room and len(chosen) < count:
            chosen.append(row)
            room -= size_of(row)
    return chance.sample(chosen, len(chosen))


def distinct_groups_first(rows: list[Example]) -> list[Example]:
    seen = Counter[str]()

    def earlier_in_group(row: Example) -> int:
        seen[row.group] += 1
        return seen[row.group]

    return sorted(rows, key=earlier_in_group)
