"""Taking a model's thinking out of its reply."""

import re

from promptlift.text import lazy_pattern

_TAG = lazy_pattern(
    r"""(?P<opens> <(?:seed:)?think(?:ing)?> | \[think\] | ◁think▷ | <\|channel>
                 | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|>analysis )
      | </(?:seed:)?think(?:ing)?> | \[/think\] | ◁/think▷ | <channel\|>
      | <\|(?:end_of_thought|end_thinking)\|> | <\|channel\|>final<\|message\|>""",
    re.VERBOSE | re.IGNORECASE,
)
# These may as well be elements of a document, so they count only where an answer follows them.
_PREAMBLE = lazy_pattern(
    r"\s*<(thoughts?|reasoning|reflection|scratchpad)>.*?</\1>(?=\s*\S)", re.IGNORECASE | re.DOTALL
)


def without_thinking(reply: str) -> str:
    """A block that is never closed runs to the end. A lone closing tag ends one from the start."""
    if not has_tag(reply):
        return reply
    kept: list[str] = []
    position, thinking = 0, False
    for tag in _TAG.finditer(reply):
        if not thinking:
            kept.append(reply[position : tag.start()])
            if not tag["opens"]:
                kept.clear()
        position, thinking = tag.end(), bool(tag["opens"])
    text = "".join(kept) + ("" if thinking else reply[position:])
    start = 0
    while preamble := _PREAMBLE.match(text, start):
        start = preamble.end()
    return text[start:]


def has_tag(text: str) -> bool:
    """Whether some of the text might be taken for thinking."""
    return any(mark in text for mark in "<◁") or "think]" in text.lower()
