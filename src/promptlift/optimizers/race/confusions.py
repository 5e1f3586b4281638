"""Has the proposer tell apart the pairs of labels that the model confuses."""

from collections.abc import Collection, Mapping, Sequence

from promptlift.data import Dataset, Example
from promptlift.grouping import grouped
from promptlift.optimizers.descriptions import bullets, sentences, texts_by_label
from promptlift.optimizers.rewriting import Failure
from promptlift.optimizers.search import Search

MOST_PAIRS = 3
SHOWN = 6
CONTRAST = """\
A model that labels texts mixes up two labels.

Texts that have the label "{one}":
{of_one}

Texts that have the label "{other}":
{of_other}

In one sentence of at most 30 words that names both labels, say how to tell them apart. Reply with \
that sentence only."""

Pair = tuple[str, str]


def confusions(
    failed: Sequence[Failure], done: Collection[Pair], dataset: Dataset
) -> dict[Pair, list[Failure]]:
    """The pairs that are mixed up most, but for those that are `done`, with their failures."""
    labels = set(map(dataset.label_of, dataset))
    said = ((dataset.label_of(row) or "", outcome.answer) for row, outcome in failed)
    pairs = ((min(two), max(two)) for two in said)
    by_pair = grouped(
        (pair, failure)
        for pair, failure in zip(pairs, failed, strict=True)
        if len(labels.intersection(pair)) == 2 and pair not in done
    )
    return dict(sorted(by_pair.items(), key=lambda each: -len(each[1]))[:MOST_PAIRS])


def contrast(pairs: Mapping[Pair, list[Failure]], rows: Sequence[Example], search: Search) -> str:
    """A line about each pair."""

    def request(one: str, other: str) -> str:
        # The rows that were misread come first, as they lie nearest to the other label.
        texts = texts_by_label([*(row for row, _ in pairs[one, other]), *rows], search.train)
        of_one, of_other = (bullets(texts.get(label, ()), SHOWN) for label in (one, other))
        return CONTRAST.format(one=one, other=other, of_one=of_one, of_other=of_other)

    return "\n".join(filter(None, sentences([request(*pair) for pair in pairs], search)))
