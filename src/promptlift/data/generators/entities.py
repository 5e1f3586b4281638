"""Entity extraction. The material marks a person as `P[name]` and a place as `L[name]`.

A text tagged `written` has no slots, and gives one row.
"""

import re
from collections.abc import Iterator

from promptlift.data.generators.templates import Row, drafts

MARK = re.compile(r"([PL])\[([^\]]+)\]")


def rows(name: str) -> Iterator[Row]:
    for draft in drafts(name):
        if draft.turn and "written" in draft.tags:
            continue
        marks = list(dict.fromkeys(MARK.findall(draft.content)))
        gold = {
            "people": [entity for kind, entity in marks if kind == "P"],
            "places": [entity for kind, entity in marks if kind == "L"],
        }
        if not marks:
            draft.tags.append("empty")
        yield draft.row(MARK.sub(r"\2", draft.content), gold)
