"""Keeps a server's own words, which may quote a private row, out of what a run shows and stores."""

import re

from promptlift.models.call import Reply
from promptlift.text import lazy_pattern

SERVERS_WORDS = lazy_pattern(r"(“.*”)", re.DOTALL)
"""Every error puts a server's words, and nothing else, in these marks."""
WITHHELD = "(its words are withheld, as the data is private)"
TOO_LONG = lazy_pattern(r"context|too l|token|window", re.IGNORECASE)


def withhold_words(error: BaseException) -> None:
    if SERVERS_WORDS.search(str(error)):
        error.args = (SERVERS_WORDS.sub(WITHHELD, str(error)),)
    error.__cause__ = error.__context__ = None


def without_words(reply: Reply) -> Reply:
    if not reply.detail:
        return reply
    is_too_long = reply.finish == "rejected" and TOO_LONG.search(reply.detail)
    cause = "The prompt is too long" if is_too_long else "The server gave a reason"
    return reply._replace(detail=f"{cause} {WITHHELD}.")
