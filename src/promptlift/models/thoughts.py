"""Takes a model's leading thoughts out of its reply, where the server has left them in."""

import re

from promptlift.models.call import Reply, Request
from promptlift.models.messages import text_of, tokens_in

NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "seed:think", "inner_monologue")
CLOSERS = {
    **{f"<{name}>": f"</{name}>" for name in NAMES},
    **{f"[{name}]": f"[/{name}]" for name in ("think", "thinking")},
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
    "<|channel>thought": "<channel|>",
}
OPENER = re.compile(rf"\s*({'|'.join(map(re.escape, CLOSERS))})", re.IGNORECASE | re.ASCII)
LONE_CLOSER = "</think>"
"""Some chat templates write the opening tag themselves, as the end of the prompt."""


def without_thoughts(reply: Reply, request: Request) -> Reply:
    """The reply with only its answer as text, and with the thoughts counted as reasoning."""
    text = reply.text
    if LONE_CLOSER in text and "<think>" not in text and not _mentions(request, LONE_CLOSER):
        text = text.partition(LONE_CLOSER)[2].lstrip()
    while (opener := OPENER.match(text)) and not _is_field(opener[1].lower(), request):
        closer = re.search(re.escape(CLOSERS[opener[1].lower()]), text, re.IGNORECASE)
        text = text[closer.end() :].lstrip() if closer else ""
    if text == reply.text:
        return reply
    thoughts = re.sub(r"<[^<>]*>|\s", "", reply.text.removesuffix(text))
    counted = max(0, reply.output_tokens - tokens_in(text)) if thoughts else 0
    return reply._replace(text=text, reasoning_tokens=reply.reasoning_tokens or counted)


def _is_field(opener: str, request: Request) -> bool:
    """Whether the prompt asks for this tag as an output, as DSPy's XML adapter does."""
    may_be_asked_for = request.native is not None or "think" not in opener
    return may_be_asked_for and _mentions(request, opener)


def _mentions(request: Request, tag: str) -> bool:
    return any(tag in text_of(message).lower() for message in request.messages)
