"""Comparing text: normal forms, words, and whether a phrase occurs."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_WORD_CHAR = rf"[[\p{{L}}\p{{M}}\d]--{_UNSPACED}]"
_INSIDE = r"(?:(?<={0})|(?<={0}_))(?=_?{0})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)"
_INSIDE_WORD, _INSIDE_ASCII_WORD = _INSIDE.format(_WORD_CHAR), _INSIDE.format("[A-Za-z0-9]")
_TOKEN = rf"\d++(?:[.,]\d++)++|{_WORD_CHAR}+|{_UNSPACED}"
_SURROGATE = r"\p{Cs}"
_MARK = r"[[\p{M}\p{Grapheme_Extend}]--\u034f]"
_PILE_OF_MARKS = rf"{_MARK}{{30}}(?={_MARK})"


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = found = getattr(re.compile(*self._arguments), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled when it is first used. A run needs few of them."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))


@cache
def unicode_pattern(source: str) -> "regex.Pattern[str]":
    """A pattern that names Unicode properties. Many runs need none, and are spared the import."""
    import regex

    return regex.compile(source, regex.V1)


def storable(text: str) -> str:
    """The text with its lone surrogates replaced, since UTF-8 cannot hold them."""
    return text if text.isascii() else unicode_pattern(_SURROGATE).sub("\ufffd", text)


def nfc(text: str) -> str:
    """The text in Unicode NFC, fit to be stored."""
    if text.isascii():
        return text
    # Normalising is quadratic in a run of combining marks, so absurd runs are broken up with a
    # grapheme joiner, as in Unicode's stream-safe format.
    stream_safe = unicode_pattern(_PILE_OF_MARKS).sub("\\g<0>\u034f", storable(text))
    return unicodedata.normalize("NFC", stream_safe)


def fold(text: str) -> str:
    """The text case-folded, with each run of white space made one space. Accents stay."""
    return " ".join(nfc(nfc(text).casefold()).split())


def occurs(needle: str, text: str) -> bool:
    """Whether the needle is in the text, folded, and not as part of a longer word or number."""
    return any(spans(fold(needle), fold(text)))


def spans(needle: str, text: str, *, prefix: bool = False) -> Iterator[tuple[int, int]]:
    """Where a folded needle stands in folded text as whole words, or starts a word (`prefix`)."""
    start = text.find(needle) if needle else -1
    while start >= 0:
        end = start + len(needle)
        if not _is_inside_word(text, start) and (prefix or not _is_inside_word(text, end)):
            yield start, end
        start = text.find(needle, start + 1)


def _is_inside_word(text: str, at: int) -> bool:
    if text.isascii():
        return bool(re.compile(_INSIDE_ASCII_WORD).match(text, at))
    return bool(unicode_pattern(_INSIDE_WORD).match(text, at))


def tokens(text: str) -> list[str]:
    """The folded words and numbers. In a script without spaces, each character is one."""
    return unicode_pattern(_TOKEN).findall(fold(text))
