"""What sort of answers a file's gold holds, and so which graders fit them.

A grader is inferred only where it cannot give a wrong answer credit.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from string import ascii_uppercase
from typing import Any
from zlib import crc32

from promptlift import grading
from promptlift.data.doubts import AmbiguousData, Choice
from promptlift.data.example import Example, as_label, as_text, label_order
from promptlift.grading.graders.calls import as_calls
from promptlift.grading.values import as_list, is_number, is_structured
from promptlift.text import lazy_pattern, occurs, tokens

MAX_LABELS = 1000
ROWS_PER_LABEL = 5
ROWS_PER_RECURRING_LABEL = 3
"""Fewer rows will do where hardly any value occurs only once."""
MAX_NUMERIC_LABEL = 10
MAX_RARE_LABELS = 7
ALWAYS_LABELS = ({"0", "1"}, {"true", "false"})
OPTION_LETTERS = "ABCDE"
NUMBER = lazy_pattern(r"[-−+]?[$€£]?\s?-?(?!0\d)(\d[\d,.\s]*|\.\d+)([eE][-+]?\d+|/\d+)?\s?[%$€£]?")

SAMPLE = 400
"""So many rows are enough to tell how the gold relates to the input."""
SENTENCE_WORDS, LONG_WORDS, LONG_CHARS = 6, 11, 300
MOST_PROSE = 0.2
FORMULA = lazy_pattern(r"[=<>*{}|\\_^]|^select\b", re.IGNORECASE)

FIELDS = ["field_f1", "exact_match"]


def reads_as_number(gold: Any) -> bool:
    if isinstance(gold, str):
        return bool(NUMBER.fullmatch(gold.strip())) and grading.parse_number(gold) is not None
    return is_number(gold)


def labels_among(values: Iterable[Any], wanted: bool = False) -> list[Any] | None:
    """The distinct values, if they are classes. Listing free answers would leak the gold.

    Where labels are `wanted`, because the user's grader reads them, it is enough that they recur.
    """
    spellings = Counter((type(value), value) for value in values)
    counts: Counter[str] = Counter()
    labels: dict[str, Any] = {}
    if len(spellings) > 10 * MAX_LABELS:
        return None
    for (_, value), count in sorted(spellings.items(), key=lambda s: (-s[1], repr(s[0][1]))):
        key = as_label(value)
        counts[key] += count
        labels.setdefault(key, value)
    if not 0 < len(labels) <= MAX_LABELS:
        return None
    recur = counts.total() >= 2 * len(labels)
    if not ((wanted and recur) or _are_labels(counts, list(labels.values()))):
        return _option_letters(list(labels.values()))
    return [labels[key] for key in sorted(labels, key=label_order)]


def _are_labels(counts: Counter[str], values: list[Any]) -> bool:
    if any(counts.keys() <= pair for pair in ALWAYS_LABELS) or counts.keys() == {"yes", "no"}:
        return True
    rare = sum(count == 1 for count in counts.values())
    has_long_tail = rare > max(MAX_RARE_LABELS, len(counts) / 2)
    rows_needed = ROWS_PER_LABEL if 20 * rare > counts.total() else ROWS_PER_RECURRING_LABEL
    if counts.total() < rows_needed * len(counts) or has_long_tail:
        return False
    if all(map(reads_as_number, values)):
        small = (re.fullmatch(r"-?(\d+)(\.0)?", key) for key in counts)
        return all(match and int(match[1]) <= MAX_NUMERIC_LABEL for match in small)
    return True


def _option_letters(values: list[Any]) -> list[str] | None:
    """A few rows of multiple choice need not hold every letter."""
    letters = [re.fullmatch(rf"(\(?)([{OPTION_LETTERS}])(\)?)", str(value)) for value in values]
    if len(values) < 2 or not (found := [each for each in letters if each]) or None in letters:
        return None
    last = max(each[2] for each in found)
    return [f"{found[0][1]}{letter}{found[0][3]}" for letter in ascii_uppercase if letter <= last]


def classes_of(rows: list[Example], read: Callable[[Any], list[Any]]) -> list[Any] | None:
    """The labels among the values that `read` finds in each gold, unless the input holds them."""
    if are_copied(rows, read):
        return None
    values = [value for row in rows for value in read(row.expected)]
    return None if any(map(is_structured, values)) else labels_among(values)


def graders_for_text(rows: list[Example]) -> list[str]:
    """For gold that is neither labels, numbers nor JSON."""
    rows = some_of(rows)
    if share_of(rows, is_prose) > MOST_PROSE:
        raise AmbiguousData(
            "its gold is long free text. A right reply may be written in another way, so no "
            "grader can be inferred.",
            [
                Choice("a model's verdict against the gold", {"judge": "correct"}),
                Choice("the share of words in common, a rough guide", {"grader": ["token_f1"]}),
                Choice("the gold's very words", {"grader": ["short_answer"]}),
            ],
        )
    if share_of(rows, _changes_only_spelling) > 0.5:
        return ["exact_match"]
    return ["short_answer", "exact_match"]


def is_prose(row: Example) -> bool:
    """Whether the gold is long enough to have other right wordings."""
    gold = as_text(row.expected).strip()
    # In a script without spaces, a word takes about two characters.
    length = max(len(gold.split()), 0 if gold.isascii() else len(tokens(gold)) // 2)
    if len(gold) > LONG_CHARS or gold.rstrip("\"'”)").endswith(tuple(".!?。！？")):
        return len(gold) > LONG_CHARS or length >= SENTENCE_WORDS
    is_code = "\n" in gold and length >= SENTENCE_WORDS // 2 and bool(re.search("[=(]", gold))
    if is_code or length < LONG_WORDS:
        return is_code
    is_reordered = Counter(tokens(gold)) <= Counter(tokens(row.input))
    return not (FORMULA.search(gold) or (is_reordered and not occurs(gold, row.input)))


def _changes_only_spelling(row: Example) -> bool:
    """As in a task about capitals or punctuation, where those are the whole answer."""
    gold = as_text(row.expected)
    words, given = (" ".join(tokens(text)) for text in (gold, row.input))
    return len(row.input) <= 100 + 2 * len(gold) and gold not in row.input and occurs(words, given)


def are_calls(rows: list[Example]) -> bool:
    """Whether the gold is tool calls. `[]` alone says so only where the rows bring tools."""
    return any(
        is_structured(row.expected)
        and (calls := as_calls(row.expected)) is not None
        and (calls or row.tools)
        for row in rows
    )


def field_classes(rows: list[Example], key: str) -> list[str] | None:
    """Every spelling that a field of text has in the gold, if the field is a class."""

    def read(gold: Any) -> list[Any]:
        return [value for value in as_list(gold.get(key)) if value is not None]

    if len(classes_of(rows, read) or ()) < 2:
        return None
    return sorted({value for row in rows for value in read(row.expected)})


def are_copied(rows: list[Example], read: Callable[[Any], list[Any]]) -> bool:
    """Whether most of the values that `read` finds in the gold stand in the input too."""
    pairs = [(row, value) for row in some_of(rows) for value in read(row.expected)]
    return share_of(pairs, lambda pair: occurs(as_text(pair[1]), pair[0].input)) > 0.5


def some_of(rows: Iterable[Example]) -> list[Example]:
    """A sample that does not depend on the order of the rows, and is quick to draw."""
    return nsmallest(SAMPLE, rows, key=lambda row: (crc32(row.id.encode()), row.id))


def share_of(cases: Sequence[Any], holds: Callable[[Any], bool]) -> float:
    return sum(map(holds, cases)) / len(cases) if cases else 0
