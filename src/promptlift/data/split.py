"""Ids, groups and the train / held-out split. None of them depends on the order of the rows."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate

from promptlift.data.example import Example, digest
from promptlift.errors import PromptliftError

TRAIN = {"train", "training"}
HELD_OUT = {"test", "testing", "held_out", "held-out", "heldout", "holdout", "eval"}
VALIDATION = {"validation", "valid", "val", "dev"}
MIDDLE_HASH = "8"
SLACK = 0.05
"""How far from half the held-out share may be before the cut moves."""


def organise(examples: list[Example]) -> None:
    """Give every row an id, a group and a side."""
    fingerprints = [example.fingerprint for example in examples]
    _name_rows(examples, fingerprints)
    _link_groups(examples, fingerprints)
    sides = _given_sides(examples)
    sides |= _halve(Counter(row.group for row in examples if row.group not in sides))
    for example in examples:
        example.held_out = sides[example.group]


def _name_rows(examples: list[Example], fingerprints: list[str]) -> None:
    lines: dict[str, int] = {}
    unnamed: dict[str, list[Example]] = {}
    for example, fingerprint in zip(examples, fingerprints, strict=True):
        if not example.id:
            unnamed.setdefault(fingerprint, []).append(example)
        elif example.id in lines:
            raise PromptliftError(
                f"line {example.line}: the id {example.id!r} is repeated from line "
                f"{lines[example.id]}. Give each row its own id, or none."
            )
        else:
            lines[example.id] = example.line
    for fingerprint, twins in unnamed.items():
        if len(twins) > 1:
            twins.sort(key=Example.content)
        for number, example in enumerate(twins, 1):
            example.id = fingerprint if number == 1 else f"{fingerprint}-{number}"


def _link_groups(examples: list[Example], fingerprints: list[str]) -> None:
    """Merge the groups that share an input, under the first of their names in sorted order."""
    merged_into: dict[str, str] = {}

    def root(group: str) -> str:
        while (parent := merged_into.get(group)) is not None:
            merged_into[group] = merged_into.get(parent, parent)
            group = merged_into[group]
        return group

    group_of: dict[str, str] = {}
    for example, fingerprint in zip(examples, fingerprints, strict=True):
        if example.group:
            ours, theirs = (
                root(example.group),
                root(group_of.setdefault(fingerprint, example.group)),
            )
            if ours != theirs:
                merged_into[max(ours, theirs)] = min(ours, theirs)
    for example, fingerprint in zip(examples, fingerprints, strict=True):
        example.group = root(group_of.get(fingerprint, fingerprint))


def _given_sides(examples: list[Example]) -> dict[str, bool]:
    """Whether each group that the file places is held out. One held-out row holds out them all."""
    names = {example.split for example in examples}
    if names <= TRAIN or names <= VALIDATION:
        return {}
    held_out = HELD_OUT if names & HELD_OUT else VALIDATION
    sides: dict[str, bool] = {}
    for example in examples:
        if example.split in held_out:
            sides[example.group] = True
        elif example.split in TRAIN or example.split in VALIDATION:
            sides.setdefault(example.group, False)
    return sides


def _halve(sizes: Counter[str]) -> dict[str, bool]:
    """Hold out the groups with a low hash, so that adding rows leaves the others where they were.

    Where chance makes the sides uneven, the cut moves along the hashes just far enough.
    """
    hashes = {digest(f"split:{group}"): group for group in sizes}
    order = sorted(hashes)
    total = sizes.total()
    held = [0, *accumulate(sizes[hashes[each]] for each in order)]
    middle = bisect_left(order, MIDDLE_HASH)
    cut = min(
        range(1, len(order)),
        key=lambda cut: (max(abs(held[cut] / total - 0.5), SLACK), abs(cut - middle)),
        default=1,
    )
    return {hashes[each]: place < cut for place, each in enumerate(order)}
