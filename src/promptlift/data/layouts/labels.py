"""Cells that hold several labels, such as `billing|fraud` or `3,12`."""

import re
from collections import Counter

from promptlift.data import names
from promptlift.data.cells import THOUSANDS
from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.example import Example, label_order
from promptlift.data.inputs import cell_text
from promptlift.data.layouts.draft import Draft

SEPARATORS = "|;,"
LABEL = re.compile(r"\w[\w &/+#.:'’()-]{0,59}")
LIST_GRADERS = ("label_set", "any_answer")


def read_label_sets(draft: Draft) -> None:
    rows = draft.with_gold
    if not draft.gold_name or not rows or any(isinstance(row.expected, dict) for row in rows):
        return
    asked = [name for name in draft.options.graders if name in LIST_GRADERS]
    if draft.is_graded_already and not asked:
        return
    if any(isinstance(row.expected, list) for row in rows):
        return
    cells = Counter(cell_text(row.expected) for row in rows)
    separator = next((each for each in SEPARATORS if any(each in cell for cell in cells)), None)
    if not (asked or (separator and _are_sets(draft, cells, separator))):
        return
    is_label_set = "any_answer" not in asked
    if not is_label_set and separator == ",":
        separator = None  # As in "Paris, France".
    for row in rows:
        row.expected = _members(cell_text(row.expected), separator)
    if is_label_set:
        labels = {label for row in rows for label in row.expected}
        draft.hints.graders = ["label_set"]
        draft.hints.labels = sorted(labels, key=label_order)
    if separator:
        draft.notes.append(f"Layout: a gold cell is a list, with {separator!r} between its items.")


def _members(cell: str, separator: str | None) -> list[str]:
    parts = cell.split(separator) if separator else [cell]
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _are_sets(draft: Draft, cells: Counter[str], separator: str) -> bool:
    """Whether the cells are sets of labels. Raises where they may as well be something else."""
    joined = {cell: _members(cell, separator) for cell in cells if separator in cell}
    parts = {part for members in joined.values() for part in members}
    if not all(map(LABEL.fullmatch, parts)) or all(map(THOUSANDS.fullmatch, joined)):
        return False
    if given := set(draft.options.labels):
        return parts <= given and given.isdisjoint(joined)
    # Labels combine freely: each is met alone, or in more than one set.
    uses = Counter(part for cell in cells for part in _members(cell, separator))
    combining = sum(uses[part] > 1 for part in parts) / (len(parts) or 1)
    rows_per_label = cells.total() / (len(uses) or 1)
    if draft.gold_name in names.LABEL_SETS and (combining > 0 or separator != ","):
        return True
    first = next(row for row in draft.with_gold if cell_text(row.expected) in joined)
    several = Choice("several labels", {"grader": ["label_set"]})
    whole = Choice("one answer", {"grader": ["exact_match"]})
    if separator == "," and all(re.fullmatch(r"\d+,\d+", cell) for cell in joined):
        if combining < 1 or rows_per_label < 2 or draft.table.delimiter == ";":
            return False
        raise _doubt(
            first, separator, [several, Choice("a decimal", {"grader": ["numeric_close"]})]
        )
    is_class = draft.gold_name in names.CATEGORIES | {"label"}
    if combining > 0.5 and (rows_per_label >= 2 or is_class):
        met_alone = sum(part in cells for part in parts) / len(parts)
        if met_alone > 0.5 and (separator != "," or is_class):
            return True
        raise _doubt(first, separator, [several, whole])
    if separator == "|" or draft.gold_name in names.LABEL_SETS | names.ACCEPTED_ANSWERS:
        either = [Choice("accepted answers", {"grader": ["any_answer"]})] * (separator != ",")
        raise _doubt(first, separator, [several, *either, whole])
    return False


def _doubt(row: Example, separator: str, choices: list[Choice]) -> AmbiguousData:
    return AmbiguousData(
        f"line {row.line}: the gold has {separator!r} in it, and can be read in more than one way.",
        choices,
    )
