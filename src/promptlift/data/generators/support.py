"""Support tickets. A template's first tag is its label."""

from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        label = draft.tags.pop(0)
        yield draft.row(draft.content, label)
