"""Short phrases for reasons and messages."""

from collections.abc import Iterable, Mapping, Sequence

from promptlift.text import nfc


def clip(text: str, limit: int = 80) -> str:
    """The text on one line, cut to a length that suits a reason."""
    line = " ".join(nfc(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def quote(text: str) -> str:
    return f'"{clip(text)}"'


def listing(parts: Iterable[str], limit: int = 8) -> str:
    """The first few parts, and how many more there are."""
    parts = list(parts)
    shown = ", ".join(parts[:limit])
    return shown if len(parts) <= limit else f"{shown} and {len(parts) - limit} more"


def listings(lists: Mapping[str, Sequence[str]], limit: int = 8) -> str:
    """A sentence for each list that is not empty: `Missing: a, b. Extra: c.`"""
    return " ".join(f"{name}: {listing(parts, limit)}." for name, parts in lists.items() if parts)


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def described(error: BaseException) -> str:
    return clip(f"{type(error).__name__}: {error}", 300)
