"""English to Spanish. The material puts glossary terms in brackets, in one order in both."""

import re
from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts

TERM = re.compile(r"\[([^\]]+)\]")


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        glossary = dict(zip(*map(TERM.findall, draft.content), strict=True))
        english, spanish = (TERM.sub(r"\1", text) for text in draft.content)
        entries = "\n".join(f"- {term}: {glossary[term]}" for term in sorted(glossary))
        text = f"Glossary:\n{entries}\n\nText: {english}"
        yield draft.row(text, spanish, glossary=glossary, source=english)
