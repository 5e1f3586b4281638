"""Builds a stage's messages. Standard library only: exports carry this source."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from promptlift.programs.retrieval import index_of

PLACEHOLDER = re.compile(r"\{\{\s*(\w[\w .-]*?)\s*\}\}|\{(\w[\w .-]*)\}")


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill `{name}` and `{{name}}` in one pass, so that braces inside a value stay text."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1] or found[2], found[0]), template)


def nearest_demos(
    pool: Sequence[Any], text: str, count: int, group: str | None, indexer: Any = index_of
) -> list[Any]:
    """The demos most like the text, one a group, the nearest last. None is of the row's group."""
    index = indexer(tuple(demo["values"]["input"] for demo in pool))
    nearest: dict[object, Any] = {}
    for at in index.nearest(text):
        if len(nearest) == count:
            break
        if group is None or pool[at].get("group") != group:
            nearest.setdefault(pool[at].get("group", at), pool[at])
    return list(reversed(nearest.values()))


def build_messages(
    stage: Mapping[str, Any], values: Mapping[str, str], group: str | None = None
) -> list[dict[str, str]]:
    """The stage's turns, filled. Each demo repeats the last user turn and answers it."""
    turns = [{"role": stage["role"], "content": stage["instruction"]}, *stage["turns"]]
    messages = [{"role": turn["role"], "content": fill(turn["content"], values)} for turn in turns]
    demos = stage["demos"]
    if stage["retrieve"]:
        demos = nearest_demos(demos, values["input"], stage["retrieve"], group)
    question = max(at for at, turn in enumerate(turns) if turn["role"] == "user")
    messages[question:question] = [
        message
        for demo in demos
        for message in (
            {"role": "user", "content": fill(turns[question]["content"], demo["values"])},
            {"role": "assistant", "content": demo["reply"]},
        )
    ]
    return messages
