"""The most tokens that a call can be billed for, which a cap on cost reserves before sending it."""

import json

from promptlift.models.call import Reply, Request
from promptlift.models.messages import images_of, without_images
from promptlift.models.provider import Provider

UNLIMITED_TOKENS = 1024
"""Assumed for a reply with no limit, until replies have shown more."""
HEADROOM = 4
"""How many times the longest output so far is allowed for, where no limit is sure to hold."""


class Bounds:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._longest_reply = self._longest_reasoning = self._most_past_limit = 0

    @property
    def seen_reasoning(self) -> bool:
        return self._longest_reasoning > 0

    def note(self, request: Request, reply: Reply) -> None:
        self._longest_reply = max(self._longest_reply, reply.output_tokens)
        self._longest_reasoning = max(self._longest_reasoning, reply.reasoning_tokens)
        if limit := request.token_limit:
            self._most_past_limit = max(self._most_past_limit, reply.output_tokens - limit)

    def input_tokens(self, request: Request) -> int:
        """A token is at least one byte."""
        sent = [without_images(request.messages), request.schema, *(request.tools or ())]
        size = len(json.dumps(sent, ensure_ascii=False).encode(errors="replace"))
        images = sum(len(images_of(message)) for message in request.messages)
        return size + (images and images * self._provider.traits.most_image_tokens)

    def output_tokens(self, request: Request) -> int:
        if (limit := self._provider.token_limit(request)) is None:
            return max(UNLIMITED_TOKENS, HEADROOM * self._longest_reply)
        if self._provider.limit_covers_reasoning:
            return limit
        return limit + HEADROOM * max(self._longest_reasoning, self._most_past_limit)
