"""What a list in the gold is: labels, things to find, accepted answers, or a sequence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any

from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.example import Example, as_text
from promptlift.data.golds import are_copied, classes_of, reads_as_number, share_of, some_of
from promptlift.grading.values import Ordered
from promptlift.grouping import grouped
from promptlift.text import fold, tokens

SEQUENCE_WORDS = {"steps", "sequence", "ranking", "ranked", "sorted", "ordered", "ordering"}
SEQUENCE_WORDS |= {"route", "path", "itinerary", "timeline", "moves"}
SET_WORDS = {"tags", "labels", "keywords", "categories", "topics", "entities", "unordered"}
MOST_ITEMS = 20
"""So many of a list's items are enough to tell whether rows agree on their order."""


def label_sets_of(rows: list[Example]) -> list[Any] | None:
    """The labels of gold that lists any number of them. Numbers must be written as a set's are."""
    lists = [row.expected for row in rows]
    if any(map(_has_repeats, rows)):
        return None
    are_ids = all(all(type(v) is int for v in each) and sorted(each) == each for each in lists)
    return classes_of(rows, list) if are_ids or not is_ordered(rows) else None


def is_table(gold: Any) -> bool:
    """Whether this is a list of numbers, or of such lists."""
    return isinstance(gold, list) and all(reads_as_number(v) or is_table(v) for v in gold)


def is_ordered(rows: list[Example]) -> bool:
    """Whether lists of plain values are sequences, as numbers and sorted words are."""
    rows = some_of(row for row in rows if len(row.expected) > 1)
    if share_of(rows, lambda row: is_table(row.expected)) > 0.5:
        return True
    return max(share_of(rows, _reorders_input), share_of(rows, _has_repeats) / 2) > 0.25


def ordered_keys(rows: list[Example], private: bool) -> Ordered:
    """Which lists inside objects are sequences: all, none, or those under some keys.

    It stops where the order may be the answer, and nothing says whether it is.
    """
    rows = some_of(rows)
    lists = grouped(
        (key, replace(row, expected=value))
        for row in rows
        for key, value in _lists_in(row.expected)
    )
    verdicts = {key: _is_sequence(key, own, len(rows)) for key, own in sorted(lists.items())}
    if unclear := [key for key, verdict in verdicts.items() if verdict is None]:
        name = "in its gold" if private else f"under {unclear[0]!r} in its gold"
        raise AmbiguousData(
            f"the order of the lists {name} may or may not be part of the answer.",
            [
                Choice("items in any order", {"grader": ["field_f1"]}),
                Choice("every list in the gold's order", {"grader": ["ordered_match"]}),
            ],
        )
    keys = [key for key, verdict in verdicts.items() if verdict]
    return bool(keys) and (len(keys) == len(verdicts) or keys)


def _lists_in(value: Any, key: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each list of several items, at any depth, with the key that it stands under."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _lists_in(member, name)
    elif isinstance(value, list):
        if len(value) > 1:
            yield key, value
        for member in value:
            if isinstance(member, dict):
                yield from _lists_in(member)


def _is_sequence(key: str, rows: list[Example], all_rows: int) -> bool | None:
    """Of the lists under one key, each given as a row's gold. None if it cannot be told."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)}
    if words & SEQUENCE_WORDS:
        return True
    if len(rows) < all_rows / 4:
        return False  # Most rows have one item or none, which a task about order would not.
    if any(isinstance(item, dict) for row in rows for item in row.expected):
        return False  # Records, such as the lines of an invoice.
    if are_copied(rows, list):
        if not words & SET_WORDS and share_of(rows, _reorders_input) > 0.25:
            return True
    elif share_of(rows, lambda row: is_table(row.expected) or _has_repeats(row)) > 0.25:
        return True
    return False if words & SET_WORDS or _order_says_nothing(rows) else None


def _order_says_nothing(rows: list[Example]) -> bool:
    """Whether the items stand as in the input, by the alphabet, or as a fixed list of labels."""
    if are_copied(rows, list):
        return max(share_of(rows, _follows_input), share_of(rows, _is_alphabetical)) >= 0.75
    if share_of(rows, _is_alphabetical) >= 0.9:
        return True
    pairs = {pair for row in rows for pair in combinations(_texts(row)[:MOST_ITEMS], 2)}
    return bool(classes_of(rows, list)) and not any(pair[::-1] in pairs for pair in pairs)


def _texts(row: Example) -> list[str]:
    return [fold(as_text(item)) for item in row.expected]


def _is_alphabetical(row: Example) -> bool:
    return _texts(row) == sorted(_texts(row))


def _follows_input(row: Example) -> bool:
    """Whether the items that the input holds come in the order in which it has them."""
    text, place = fold(row.input), 0
    for item in filter(text.__contains__, _texts(row)):
        if (place := text.find(item, place)) < 0:
            return False
    return True


def check_lists_are_items(rows: list[Example]) -> None:
    """A list may be things to find or answers to accept. Stop where the gold does not tell."""
    if not all(row.expected for row in rows):
        return
    several = [row for row in some_of(rows) if len(row.expected) > 1]
    if not are_copied(rows, list) or share_of(several, _has_overlap) > 0.5:
        raise AmbiguousData(
            "each gold is a list, which may be read in two ways.",
            [
                Choice("accepted answers, of which one is enough", {"grader": ["any_answer"]}),
                Choice("items that must all be found", {"grader": ["field_f1"]}),
            ],
        )


def _reorders_input(row: Example) -> bool:
    """Whether the input lists just these values side by side, in another order."""
    text = f" {' '.join(tokens(row.input))} "
    values = [f" {' '.join(tokens(as_text(value)))} " for value in row.expected]
    places = [(text.rfind(value), value) for value in values]
    in_input = sorted(places)
    gaps = (text[at + len(value) : after] for (at, value), (after, _) in pairwise(in_input))
    return in_input[0][0] >= 0 and in_input != places and all(gap in ("", "and") for gap in gaps)


def _has_repeats(row: Example) -> bool:
    return len(set(map(str, row.expected))) < len(row.expected)


def _has_overlap(row: Example) -> bool:
    values = sorted((fold(as_text(value)) for value in row.expected), key=len)
    return any(values[0] in other for other in values[1:])
