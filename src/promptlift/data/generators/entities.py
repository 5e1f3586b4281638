"""Entity extraction. The material marks a person as `P[name]` and a place as `L[name]`."""

import re
from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts

MARK = re.compile(r"([PL])\[([^\]]+)\]")


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        marks = list(dict.fromkeys(MARK.findall(draft.content)))
        gold = {
            "people": [entity for kind, entity in marks if kind == "P"],
            "places": [entity for kind, entity in marks if kind == "L"],
        }
        if not marks:
            draft.tags.append("empty")
        yield draft.row(MARK.sub(r"\2", draft.content), gold)
