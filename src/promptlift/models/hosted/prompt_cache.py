"""Asks Anthropic to cache the start that prompts share, where that pays."""

from typing import Any

MOST_REMEMBERED = 50_000
BYTES_PER_TOKEN = 3
"""A low estimate, since asking to cache a start that is too short costs nothing."""


class PromptCache:
    """Writing a start costs a quarter more than sending it, and reading it a tenth or less.

    So a start is marked only once a second, different prompt has begun with it.
    """

    def __init__(self, least_tokens: float) -> None:
        self._least_size = least_tokens * BYTES_PER_TOKEN
        self._first_prompts: dict[int, int | None] = {}
        """For each start, the one prompt that has had it, or None if several have."""

    def mark(self, body: dict[str, Any]) -> None:
        """Mark the last block of the longest shared start of this request."""
        turns = [block for turn in body["messages"] for block in turn["content"]]
        blocks = [*body.get("tools", ()), *body.get("system", ()), *turns]
        if any("cache_control" in each for each in (body, *blocks)):
            return  # The user has chosen.
        starts, start, size = [], hash(str(body.get("output_config"))), 0
        for block in blocks:
            written = str(block)
            start, size = hash((start, written)), size + len(written.encode(errors="replace"))
            if size >= self._least_size:
                starts.append((start, block))
        if shared := [block for each, block in starts[:-1] if self._is_shared(each, start)]:
            shared[-1]["cache_control"] = {"type": "ephemeral"}

    def _is_shared(self, start: int, prompt: int) -> bool:
        if len(self._first_prompts) > MOST_REMEMBERED:
            self._first_prompts.clear()
        if self._first_prompts.setdefault(start, prompt) == prompt:
            return False
        self._first_prompts[start] = None
        return True
