"""Has the proposer read the train rows, and describe each label or field in one sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from promptlift.data import Example
from promptlift.data.example import as_text
from promptlift.grading.values import as_list
from promptlift.optimizers.rewriting import without_placeholders
from promptlift.optimizers.search import Search
from promptlift.phrasing import clip

MOST_PARTS = 60
"""Labels or fields. More would take more calls, and a longer prompt, than they are worth."""
SHOWN = 12
LONGEST_SENTENCE = 300
OF_A_LABEL = """\
These texts all have the label "{name}". The other labels are: {others}.

{shown}

In one sentence of at most 25 words, say which texts get the label "{name}". Reply with that \
sentence only."""
OF_A_FIELD = """\
These values were taken from texts and filed under "{name}". The other fields are: {others}.

{shown}

In one sentence of at most 25 words, say what belongs under "{name}", and how it is written. \
Reply with that sentence only."""


def describe(rows: Sequence[Example], search: Search) -> str | None:
    """A line for each label or field, to add to an instruction. None if the gold has neither."""
    samples: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for name, text in parts_of(row, search):
            samples[name].append(clip(text, 200))
    if not 1 < len(samples) <= min(MOST_PARTS, search.left):
        return None
    request, names = OF_A_LABEL if search.train.task.labels else OF_A_FIELD, sorted(samples)
    asked = [
        request.format(
            name=name,
            others=", ".join(other for other in names if other != name),
            shown="\n".join(f"- {text}" for text in list(dict.fromkeys(samples[name]))[:SHOWN]),
        )
        for name in names
    ]
    sentences = search.propose_each([[{"role": "user", "content": text}] for text in asked])
    lines = [
        f"- {name}: {without_placeholders(clip(sentence, LONGEST_SENTENCE))}"
        for name, sentence in zip(names, sentences, strict=True)
        if sentence
    ]
    return "\n".join(lines) or None


def parts_of(row: Example, search: Search) -> Iterator[tuple[str, str]]:
    """A row's label with its input, or each of its fields with each value."""
    if search.train.task.labels and row.expected is not None:
        is_several = isinstance(row.expected, list)
        labels = row.expected if is_several else [search.train.label_of(row)]
        yield from ((str(label), row.input) for label in labels)
    elif isinstance(row.expected, dict):
        for field, values in row.expected.items():
            yield from ((field, as_text(value)) for value in as_list(values) if value)
