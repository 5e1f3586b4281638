"""Learns from the gold which phrases of an input are worth labelling. It makes no call."""

import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from promptlift.data import Dataset, Example
from promptlift.programs import Demo
from promptlift.programs.program import Spans
from promptlift.programs.spans import describe, spot

FOLDS, EPOCHS, RATE = 4, 6, 0.2
MOST_TOKENS = 20_000
SMALLEST_WEIGHT = 0.05
LEAN = 0.75
"""Added to every token's log-odds: the model can reject a phrase, but cannot add a missed one."""
WORD_FOR_WORD = 0.9
FEWEST_ROWS = 12

Token = tuple[list[str], bool]


def list_fields(dataset: Dataset) -> list[str]:
    """The answer's fields, if each is a list of texts copied from the input. Else none."""
    golds = [row.expected for row in dataset]
    if len(golds) < FEWEST_ROWS or not all(isinstance(gold, dict) for gold in golds):
        return []
    lists = [value for gold in golds for value in gold.values()]
    if not all(isinstance(each, list) and all(isinstance(x, str) for x in each) for each in lists):
        return []
    copied = [item in row.input for row in dataset for item in gold_labels(row)]
    if not copied or fmean(copied) < WORD_FOR_WORD or any(row.response_schema for row in dataset):
        return []
    return list(dict.fromkeys(field for gold in golds for field in gold))


def gold_labels(row: Example) -> dict[str, str]:
    return {item: field for field, items in row.expected.items() for item in items if item}


def tokens_of(row: Example) -> list[Token]:
    items = [
        found.span()
        for item in gold_labels(row)
        for found in re.finditer(re.escape(item), row.input)
    ]
    return [
        (traits, any(start <= token.start() and token.end() <= end for start, end in items))
        for token, traits in describe(row.input)
    ]


def fit(rows: Sequence[Example]) -> dict[str, float]:
    """Logistic regression on whether a token lies inside a gold item."""
    tokens: list[Token] = []
    for row in rows:
        if len(tokens) < MOST_TOKENS:
            tokens += tokens_of(row)
    weights: dict[str, float] = defaultdict(float)
    chance = random.Random(0)
    for epoch in range(EPOCHS):
        for traits, is_inside in chance.sample(tokens, len(tokens)):
            belief = (1 + math.tanh(sum(weights[trait] for trait in traits) / 2)) / 2
            for trait in traits:
                weights[trait] += RATE / (1 + epoch / 3) * (is_inside - belief)
    weights["any"] += LEAN
    return {t: round(weight, 2) for t, weight in weights.items() if abs(weight) >= SMALLEST_WEIGHT}


class Spotter:
    def __init__(self, rows: Sequence[Example], fields: list[str]) -> None:
        other = "other" if "other" not in fields else "none of these"
        self.spans = Spans(fields=fields, other=other, weights=fit(rows))
        # Each row is spotted by weights that never saw its group, as a new input would be.
        groups = list(dict.fromkeys(row.group for row in rows))
        self.spotted: dict[str, list[str]] = {}
        for fold in range(FOLDS):
            unseen = set(groups[fold::FOLDS])
            weights = fit([row for row in rows if row.group not in unseen])
            self.spotted |= {r.id: spot(r.input, weights) for r in rows if r.group in unseen}

    def demo(self, row: Example) -> Demo:
        """The gold items with their fields, among the phrases that would be spotted in error."""
        labels = {item: field for item, field in gold_labels(row).items() if item in row.input}
        wrong = [p for p in self.spotted[row.id] if not any(p in x or x in p for x in labels)]
        labels |= dict.fromkeys(wrong, self.spans["other"])
        reply = json.dumps(
            dict(sorted(labels.items(), key=lambda pair: row.input.find(pair[0]))),
            ensure_ascii=False,
        )
        return {"values": row.values, "reply": reply, "group": row.group}
