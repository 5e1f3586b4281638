"""Questions on given sources. Each row of a template asks another of its questions."""

from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts, shuffled


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        question, *answer = draft.content["ask"][draft.turn]
        if not answer:
            draft.tags.append("unanswerable")
        sources = draft.content["sources"]
        listed = "\n".join(f"- {source}" for source in shuffled(sources, question))
        text = f"Sources:\n{listed}\n\nQuestion: {question}"
        yield draft.row(text, answer[0] if answer else "INSUFFICIENT_EVIDENCE", evidence=sources)
