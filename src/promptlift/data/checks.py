"""What is wrong with a dataset, found before any call is paid for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any

from promptlift import grading
from promptlift.data import split
from promptlift.data.example import Example, as_label, as_text
from promptlift.data.golds import is_prose
from promptlift.data.scorer import Scorer
from promptlift.grading.graders.form import json_schema
from promptlift.grading.reading import LONGEST_PROSE
from promptlift.grading.thinking import has_tag
from promptlift.grouping import grouped
from promptlift.phrasing import counted
from promptlift.text import occurs

LINES_SHOWN = 5
FEWEST_ROWS_TO_SPREAD = 10
DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Problem:
    message: str
    """Complete in itself: it gives the count and the lines."""
    lines: list[int] = field(default_factory=list)
    """The first few."""


@dataclass
class Checks:
    """The checks of one dataset. None of them runs a user's grader."""

    examples: list[Example]
    scored: list[Example]
    golds: list[list[Example]]
    scorer: Scorer
    schema_is_inferred: bool

    def problems(self) -> list[Problem]:
        return [
            *self._unscored(),
            *self._duplicates(),
            *self._sides(),
            *self._labels(),
            *self._one_sided_labels(),
            *self._prose(),
            *self._imbalance(),
            *self._not_in_input(),
            *self._gold_below_one(filterfalse(self.scorer.runs_code, self.scored)),
            *self._against_schema(),
        ]

    def run_gold_code(self) -> list[Problem]:
        """The one check that is too slow for every run: reference solutions against their tests."""
        return list(self._gold_below_one(filter(self.scorer.runs_code, self.scored)))

    def _quote(self, value: Any) -> str:
        return "" if self.scorer.private else f", such as {as_text(value)[:60]!r}"

    def _unscored(self) -> Iterator[Problem]:
        scored = {example.id for example in self.scored}
        rows = [example for example in self.examples if example.id not in scored]
        blank = (row for row in rows if not row.input.strip())
        yield from _report(blank, "an empty input", "Left out of every run.")
        yield from _report(
            (row for row in rows if row.input.strip()),
            "no gold that a grader can use",
            "Left out of every run: add the answer, or a grader that needs none.",
        )

    def _duplicates(self) -> Iterator[Problem]:
        sizes = Counter(example.group for example in self.scored)
        in_groups = (row for row in self.scored if sizes[row.group] > 1)
        repeated: list[Example] = []
        conflicting: list[Example] = []
        for twins in grouped((split.bare_text(row), row) for row in in_groups).values():
            if len(twins) > 1 and len(set(map(self.scorer.gold_key, twins))) > 1:
                conflicting += twins
            elif len(twins) > 1:
                repeated += twins
        yield from _report(
            conflicting,
            "the same input, or nearly, but different gold",
            "They stay on one side of the split, and a prompt can hardly get them all right.",
        )
        yield from _report(
            repeated, "a duplicate input, or a near-copy", "They stay on one side of the split."
        )

    def _sides(self) -> Iterator[Problem]:
        held_out = [row for row in self.scored if row.held_out]
        if any(row.split not in split.TRAIN for row in self.examples):
            yield from _report(
                (row for row in held_out if row.split in split.TRAIN),
                "split 'train' but the input or group of a held-out row",
                "Held out too, so that no search sees a duplicate of a held-out row.",
            )
        known = split.TRAIN | split.HELD_OUT | split.VALIDATION | {""}
        unknown = (row for row in self.examples if row.split not in known)
        yield from _report(unknown, "a split other than 'train' or 'test'", "Placed by hash.")
        if self.scored and len(held_out) in (0, len(self.scored)):
            side = "held out, so no prompt can be fitted" if held_out else "in train"
            yield Problem(
                f"Every row is {side}. Add rows of other groups, or drop the split column."
            )

    def _labels(self) -> Iterator[Problem]:
        if not self.scorer.task.labels:
            return
        spellings = {as_label(label): as_text(label) for label in self.scorer.task.labels}
        unlisted: list[Example] = []
        respelt: list[Example] = []
        for rows in self.golds:
            if isinstance(rows[0].expected, dict | list):
                continue
            if (spelling := spellings.get(as_label(rows[0].expected))) is None:
                unlisted += (row for row in rows if "labels" not in row.grader_options)
            else:
                respelt += (row for row in rows if as_text(row.expected) != spelling)
        if unlisted:
            fault = f"gold that is not among the labels{self._quote(unlisted[0].expected)}"
            yield from _report(unlisted, fault, "Correct the gold, or add it to the labels.")
        yield from _report(
            respelt,
            "a label that differs in case, spacing or punctuation",
            "Counted as the same label.",
        )

    def _one_sided_labels(self) -> Iterator[Problem]:
        is_split = len({row.held_out for row in self.scored}) > 1
        if self.scorer.task.labels and is_split and len(self.scored) >= FEWEST_ROWS_TO_SPREAD:
            classes = (rows for rows in self.golds if not isinstance(rows[0].expected, list))
            lonely = (rows for rows in classes if len({row.held_out for row in rows}) == 1)
            yield from _report(
                (row for rows in lonely for row in rows),
                "a label that is on one side of the split only",
                "It is either never learnt from or never measured: add rows of it.",
            )

    def _prose(self) -> Iterator[Problem]:
        rows = (row for row in self._expecting("phrase") if isinstance(row.expected, str))
        yield from _report(
            filter(is_prose, rows),
            "long gold that is graded word for word",
            "A right reply in other words scores 0: consider --judge correct.",
        )

    def _expecting(self, *sorts: str) -> Iterator[Example]:
        """The rows whose first grader expects one of these sorts of answer."""
        graders_for = self.scorer.graders_for
        return (row for row in self.scored if graders_for(row).leaders[0].expects in sorts)

    def _imbalance(self) -> Iterator[Problem]:
        commonest = max(self.golds, key=len, default=[])
        if len(commonest) < max(2, DOMINANT_SHARE * len(self.scored)):
            return
        if constant := self.scorer.constant_score(commonest, self.scored):
            share = len(commonest) / len(self.scored)
            answer = "" if self.scorer.private else f" ({as_text(commonest[0].expected)[:60]!r})"
            yield Problem(
                f"{share:.0%} of the rows have the same answer{answer}: always giving it scores "
                f"{constant.value:.2f}. Add rows with other answers."
            )

    def _not_in_input(self) -> Iterator[Problem]:
        """Gold missing from its input, in the fields whose values are mostly copied from it."""
        counts: Counter[str] = Counter()
        missing: dict[str, list[tuple[Example, str]]] = {}
        for example in self._expecting("data", "anything"):
            if isinstance(example.expected, dict | list):
                padded = f" {example.input} "
                for path, value in _strings(example.expected, ""):
                    counts[path] += 1
                    if f" {value} " not in padded and not occurs(value, example.input):
                        missing.setdefault(path, []).append((example, value))
        absent = {
            example.line: (example, value)
            for path, misses in missing.items()
            if len(misses) <= counts[path] / 2
            for example, value in misses
        }
        if absent:
            quoted = self._quote(absent[min(absent)][1])
            yield from _report(
                (example for example, _ in absent.values()),
                f"gold that is not in the input word for word{quoted}",
                "A model that copies from the input will be marked wrong.",
            )

    def _gold_below_one(self, examples: Iterable[Example]) -> Iterator[Problem]:
        scores: dict[tuple[str, str], float | None] = {}

        def score(example: Example) -> float | None:
            if example.expected is None or not (headline := self.scorer.headline_of(example)):
                return None
            has_rules = example.grader_options or example.response_schema or self.scorer.task.gates
            if has_rules or not headline.surely_takes(example.expected):
                return self.scorer.quality(example, self.scorer.ideal_reply(example) or "")
            key = headline.name, _shape_of(headline, repr(example.expected))
            if key not in scores:
                scores[key] = self.scorer.quality(example, self.scorer.ideal_reply(example) or "")
            return scores[key]

        failing = (row for row in examples if score(row) not in (1, None))
        yield from _report(
            failing,
            "gold that its own headline grader scores below 1",
            "No reply may be able to score 1: correct the gold, the grader or its options.",
        )

    def _against_schema(self) -> Iterator[Problem]:
        def breaks(row: Example) -> bool:
            if not isinstance(row.expected, dict | list) or not self.scorer.schema_for(row):
                return False
            reply = self.scorer.ideal_reply(row) or ""
            return json_schema(grading.ParsedReply(reply), self.scorer.schema_for(row)).value < 1

        rows = (row for row in self.scored if row.response_schema or not self.schema_is_inferred)
        yield from _report(
            filter(breaks, rows),
            "gold that does not meet the schema",
            "A reply held to the schema cannot match it: correct one or the other.",
        )


def _report(rows: Iterable[Example], fault: str, advice: str) -> Iterator[Problem]:
    if lines := sorted(row.line for row in rows):
        shown = lines[:LINES_SHOWN]
        where = ", ".join(map(str, shown)) + (", ..." if len(lines) > len(shown) else "")
        where = f"lines {where}" if len(lines) > 1 else f"line {where}"
        message = f"{counted(len(lines), 'row')} with {fault} ({where}). {advice}"
        yield Problem(message, shown)


def _strings(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        if value.strip():
            yield path, value
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member, path)
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _strings(member, f"{path}.{key}")


def _shape_of(grader: grading.Grader, gold: str) -> str:
    """Equal for golds that are sure to score the same as their own reply, so one is enough."""
    if grader.reads_number:
        return re.sub("[1-9]", "1", gold)
    if grader.expects in ("data", "phrase") and len(gold) < LONGEST_PROSE and not has_tag(gold):
        return ""  # It reads back as it was written.
    return gold
