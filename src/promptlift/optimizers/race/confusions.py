"""Has the proposer tell apart the pairs of labels that the model confuses."""

from collections import Counter
from collections.abc import Sequence

from promptlift.data import Example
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


def confused_pairs(failed: Sequence[Failure], labels: Sequence[str], search: Search) -> list[Pair]:
    """The most frequent first."""
    mistakes = ((search.train.label_of(row) or "", outcome.answer) for row, outcome in failed)
    pairs = Counter((min(pair), max(pair)) for pair in mistakes if len({*pair} & {*labels}) == 2)
    return [pair for pair, _ in pairs.most_common()]


def contrast(
    failed: Sequence[Failure], rows: Sequence[Example], done: set[Pair], search: Search
) -> tuple[list[Pair], str]:
    """The pairs that are not yet `done`, and a line about each."""
    # The rows that were misread come first, as they lie nearest to the other label.
    texts = texts_by_label([*(row for row, _ in failed), *rows], search.train)
    pairs = [pair for pair in confused_pairs(failed, list(texts), search) if pair not in done]
    requests = [
        CONTRAST.format(
            one=one,
            other=other,
            of_one=bullets(texts[one], SHOWN),
            of_other=bullets(texts[other], SHOWN),
        )
        for one, other in pairs[:MOST_PAIRS]
    ]
    return pairs[:MOST_PAIRS], "\n".join(filter(None, sentences(requests, search)))
