"""Summaries. The values in a template's slots are the facts that a summary must keep."""

from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        source, summary = draft.content
        yield draft.row(source, summary, contains=draft.values)
