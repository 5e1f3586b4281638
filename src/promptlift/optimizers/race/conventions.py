"""Rules for the instruction that code can read off the gold and the failures, with no proposer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, quantiles

from promptlift.data import Dataset, Example
from promptlift.grading import items
from promptlift.optimizers.rewriting import Failure

CUES_PER_LABEL = 6
MOST_LABELS = 20
MOST_MIX_UPS = 3


def conventions(dataset: Dataset, rows: Sequence[Example], failed: Sequence[Failure]) -> list[str]:
    rows = [row for row in rows if row.expected is not None]
    if len(rows) < 4:
        return []
    has_lists = any(isinstance(row.expected, list) for row in rows)
    if dataset.expects in ("number", "code", "calls", "labels") or (
        dataset.expects == "phrase" and has_lists
    ):
        return []
    if dataset.task.labels:
        return [*label_cues(rows), *mix_ups(failed)]
    if all(isinstance(row.expected, dict | list) for row in rows):
        return list(item_habits(rows))
    shortest, *_, longest = quantiles(
        [len(str(row.expected)) for row in rows], n=10, method="inclusive"
    )
    return [f"Most right answers are {shortest:.0f} to {longest:.0f} characters long."]


def label_cues(rows: Sequence[Example]) -> Iterator[str]:
    """Words that recur under one label and seldom elsewhere. A group counts once."""
    groups: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for row in rows:
        for word in re.findall(r"[^\W\d]{4,}", row.input.casefold()):
            groups[word].add((str(row.expected), row.group))
    cues: dict[str, Counter[str]] = defaultdict(Counter)
    for word in sorted(groups):
        [(label, count)] = Counter(label for label, _ in sorted(groups[word])).most_common(1)
        if count >= 2 and count >= 0.75 * len(groups[word]):
            cues[label][word] = count
    for label in sorted(cues)[:MOST_LABELS]:
        words = ", ".join(word for word, _ in cues[label].most_common(CUES_PER_LABEL))
        yield f'Words that point to "{label}": {words}.'


def mix_ups(failed: Sequence[Failure]) -> Iterator[str]:
    pairs = Counter(
        (str(row.expected), outcome.answer) for row, outcome in failed if outcome.answer
    )
    for (gold, given), count in pairs.most_common(MOST_MIX_UPS):
        if count > 1:
            yield f'Before you answer "{given}", check whether "{gold}" fits better.'


def item_habits(rows: Sequence[Example]) -> Iterator[str]:
    found = [items(row.expected) for row in rows]
    values = [(value, row) for row, own in zip(rows, found, strict=True) for _, value in own]
    if values and fmean(value in row.input.casefold() for value, row in values) >= 0.95:
        yield "Every value is copied from the input. Add nothing that it does not say."
    if (empty := fmean(not own for own in found)) > 0:
        yield f"About {empty:.0%} of inputs have nothing to report."
    fields = Counter(path for own in found for path in sorted({path for path, _ in own}) if path)
    for field, count in fields.most_common(MOST_LABELS):
        if count < 0.8 * len(rows):
            yield f'"{field}" is empty for about {1 - count / len(rows):.0%} of inputs.'
