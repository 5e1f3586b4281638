"""Finding which label an answer gives."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from promptlift.text import fold, spans

# A sign is no separator: -1 is not 1, and the grade A- is not A.
_SEPARATOR = re.compile(r"_|(?<=\w)-(?=\w)|(?<!\w)-(?!\d)")
_WRAPPING = " \"'`*“”„‘’«»「」"
_END_PUNCTUATION = ".,;:!?…。！？"
_NEGATION = re.compile(rf"(?:\bnot|n['’]t|\bне)[{_WRAPPING}]+(?:(?:an?|the) [{_WRAPPING}]*)?$")


@lru_cache(maxsize=1024)
def label_key(text: str) -> str:
    """The form in which labels compare: folded, unwrapped, with `_` and `-` as spaces."""
    plain = fold(text).replace("−", "-")
    spaced = " ".join(_SEPARATOR.sub(" ", plain).split())
    return spaced.lstrip(_WRAPPING).rstrip(_WRAPPING + _END_PUNCTUATION) or plain


def listed_as(text: str, labels: Iterable[Any]) -> str | None:
    """The label that the text is, as it is spelt in `labels`."""
    return _spellings(tuple(map(str, labels))).get(label_key(text))


def labels_given(answer: str, labels: Iterable[Any]) -> list[str]:
    """The labels that an answer is or asserts, as they are spelt in `labels`."""
    spellings = _spellings(tuple(map(str, labels)))
    text = label_key(answer)
    if text in spellings:
        return [spellings[text]]
    taken = bytearray(len(text))
    given: dict[str, None] = {}
    for key, label in spellings.items():
        for start, end in spans(key, text):
            if 1 not in taken[start:end]:
                taken[start:end] = b"\1" * len(key)
                if not _NEGATION.search(text, max(start - 20, 0), start):
                    given[label] = None
    return list(given)


@lru_cache(maxsize=256)
def _spellings(labels: tuple[str, ...]) -> dict[str, str]:
    """Each label under its key, longest first. Of labels that share a key, the first stays."""
    by_key = {label_key(label): label for label in reversed(labels)}
    return dict(sorted(by_key.items(), key=lambda pair: (-len(pair[0]), pair[0])))
