"""Ids, groups and the train / held-out split. None of them depends on the order of the rows."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection
from itertools import accumulate

from promptlift.data.example import Example, digest, folded_text
from promptlift.errors import PromptliftError
from promptlift.grouping import grouped
from promptlift.text import lazy_pattern

TRAIN = {"train", "training"}
HELD_OUT = {"test", "testing", "held_out", "held-out", "heldout", "holdout", "eval"}
VALIDATION = {"validation", "valid", "val", "dev"}
MIDDLE_HASH = "8"
SLACK = 0.05
"""How far from half the held-out share may be before the cut moves."""
MARKS = """.,;:!?…'"“”„‘’«»*()¡¿。，、！？：；—–-"""
_MARKS = f"[{re.escape(MARKS)}]"
_BYTES_OF_MARKS = f"{MARKS} ".encode()
# Marks beside a word. Those of a sum, a number or a string of symbols are part of the question.
PUNCTUATION = lazy_pattern(
    rf"""(?={_MARKS}) (?: (?<=[^\W\d]) {_MARKS}{{1,4}}+ (?!{_MARKS}|(?<=[-.])\d)
                        | (?<!{_MARKS}) {_MARKS}{{1,4}}+ (?=[^\W\d]) )
      | [.!?…。！？"”]{{1,4}}$""",
    re.VERBOSE,
)
SPACE_IN_NUMBERS = lazy_pattern(r" (?<=\d )(?=\d)")


def organise(examples: list[Example]) -> None:
    """Give every row an id, a group and a side."""
    fingerprints = [example.fingerprint for example in examples]
    _name_rows(examples, fingerprints)
    _link_groups(examples, _shared_by_near_copies(examples, fingerprints))
    sides = _given_sides(examples)
    sides |= _halve(Counter(row.group for row in examples if row.group not in sides))
    for example in examples:
        example.held_out = sides[example.group]


def spread_labels(examples: list[Example], labels_of: Callable[[Example], Collection[str]]) -> None:
    """Where chance left all of a label's groups on one side, move half of them to the other."""
    found = {(label, example.held_out) for example in examples for label in labels_of(example)}
    one_sided = sorted((label, side) for label, side in found if (label, not side) not in found)
    if not one_sided:
        return
    sides = {example.group: example.held_out for example in examples}
    labels_in: dict[str, set[str]] = {}
    for example in examples:
        labels_in.setdefault(example.group, set()).update(labels_of(example))
    counts = Counter((label, sides[group]) for group in sides for label in labels_in[group])
    rare, placed = dict(one_sided), _given_sides(examples)
    free = [group for group in sides if group not in placed and labels_in[group] & rare.keys()]
    free.sort(key=_hash_of)
    for label, side in one_sided:
        for group in (group for group in free if label in labels_in[group]):
            is_uneven = counts[label, side] > counts[label, not side] + 1
            is_spare = all(counts[each, side] > 1 for each in labels_in[group])
            if sides[group] == side and is_uneven and is_spare:
                sides[group] = not side
                counts.subtract((each, side) for each in labels_in[group])
                counts.update((each, not side) for each in labels_in[group])
    for example in examples:
        example.held_out = sides[example.group]


def bare_text(example: Example) -> str:
    """The input without its case, spacing and punctuation. Near-copies have the same."""
    text = SPACE_IN_NUMBERS.sub("\t", folded_text(example.input)).replace(" ", "")
    return PUNCTUATION.sub("", text) or text


def _shared_by_near_copies(examples: list[Example], fingerprints: list[str]) -> list[str]:
    """For each row, the least fingerprint among its near-copies: its own, if it has none."""
    # Dropping the bytes of every mark is quick, and leaves few rows that need a closer look.
    texts = (_folded(example.input).encode(errors="replace") for example in examples)
    rough = [hash(text.translate(None, _BYTES_OF_MARKS)) for text in texts]
    counts = Counter(rough)
    suspects = (place for place, key in enumerate(rough) if counts[key] > 1)
    alike = grouped((digest(bare_text(examples[place])), place) for place in suspects)
    shared = list(fingerprints)
    for places in alike.values():
        least = min(fingerprints[place] for place in places)
        for place in places:
            shared[place] = least
    return shared


def _folded(text: str) -> str:
    return text.lower() if text.isascii() and text.isprintable() else folded_text(text)


def _hash_of(group: str) -> str:
    return digest(f"split:{group}")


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
            ours = root(example.group)
            theirs = root(group_of.setdefault(fingerprint, example.group))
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
    hashes = {_hash_of(group): group for group in sizes}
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
