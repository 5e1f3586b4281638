"""Has the proposer read the train rows, and describe each label or field in one sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from promptlift.data import Dataset, Example
from promptlift.data.example import as_text
from promptlift.grading.values import as_list
from promptlift.grouping import grouped
from promptlift.optimizers.rewriting import both_ends, without_placeholders
from promptlift.optimizers.search import Search
from promptlift.phrasing import clip

MOST_PARTS = 80
"""Labels or fields. More would take more calls, and a longer prompt, than they are worth."""
SHOWN, SHOWN_CHARACTERS = 12, 300
LONGEST_SENTENCE = 300
# What the requests share comes first, where a server can cache it.
OF_A_LABEL = """\
Texts are sorted under these labels: {names}.

These texts have the label "{name}":
{shown}

Define the label in at most 15 words, so that a reader can tell it from the others. Reply with one \
line that starts with "{name}: ".\
"""
OF_A_FIELD = """\
Answers have these fields: {names}.

These are right values of "{name}":
{shown}

Define the field in at most 20 words: what kind of thing it holds, and how that is written. Reply \
with one line that starts with "{name}: ".\
"""

Samples = Mapping[str, Sequence[str]]


def describe_gold(rows: Sequence[Example], search: Search) -> str:
    """Lines to add to an instruction. There are none for gold that is worked out or long."""
    if search.train.task.labels:
        return describe(texts_by_label(rows, search.train), OF_A_LABEL, search)
    return describe_values(values_by_field(rows, search.train), search)


def describe_values(samples: Samples, search: Search) -> str:
    return describe(samples, OF_A_FIELD, search)


def subject_of(search: Search) -> str:
    if search.train.task.labels:
        return "each label"
    return "the answer" if search.train.expects == "phrase" else "each field"


def describe(samples: Samples, request: str, search: Search) -> str:
    if len(samples) > min(MOST_PARTS, search.left):
        return ""
    names = sorted(samples)
    requests = [
        request.format(name=name, names=", ".join(names), shown=bullets(samples[name], SHOWN))
        for name in names
    ]
    described = zip(names, sentences(requests, search), strict=True)
    lines = (f"- {name}: {after_name(text, name)}" for name, text in described if text)
    return without_placeholders("\n".join(lines))


def after_name(line: str, name: str) -> str:
    """Less the name that it starts with, and any quotes or stars around either."""
    if re.fullmatch(r'"[^"]*"', line):
        line = line[1:-1]
    spelt = re.escape(name).replace("_", "[_ ]")
    return re.sub(rf"^\W*{spelt}\W*?:[*\s]*", "", line, flags=re.IGNORECASE)


def sentences(requests: Sequence[str], search: Search) -> list[str]:
    """The proposer's likeliest answer to each, on one line."""
    chats = [[{"role": "user", "content": text}] for text in requests]
    replies = search.propose_each(chats, temperature=0)
    return [without_placeholders(clip(reply or "", LONGEST_SENTENCE)) for reply in replies]


def bullets(texts: Iterable[str], count: int) -> str:
    distinct = list(dict.fromkeys(texts))[:count]
    return "\n".join(
        f"- {both_ends(' '.join(text.split()), SHOWN_CHARACTERS)}" for text in distinct
    )


def texts_by_label(rows: Sequence[Example], dataset: Dataset) -> Samples:
    def labels_of(row: Example) -> list[Any]:
        return row.expected if isinstance(row.expected, list) else [dataset.label_of(row)]

    labelled = (row for row in rows if row.expected is not None)
    return grouped((str(label), row.input) for row in labelled for label in labels_of(row))


def values_by_field(rows: Sequence[Example], dataset: Dataset) -> Samples:
    is_short = dataset.expects == "phrase"
    golds = ({"answer": row.expected} if is_short else row.expected for row in rows)
    fields = (field for gold in golds if isinstance(gold, dict) for field in gold.items())
    return grouped((name, as_text(x)) for name, values in fields for x in as_list(values) if x)
