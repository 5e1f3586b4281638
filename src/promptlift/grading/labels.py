"""Finding which label an answer gives. A stated label comes before one that prose mentions."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from promptlift.grading.reading import HEDGE, LONGEST_PROSE, RETRACTION
from promptlift.text import fold, lazy_pattern, spans

# A sign is no separator: -1 is not 1, and the grade A- is not A.
_SEPARATOR = lazy_pattern(r"_|(?<=\w)-(?=\w)|(?<!\w)-(?!\d)")
_WRAPPING = " \"'`*“”„‘’«»「」"
_END_PUNCTUATION = ".,;:!?…。！？"
_BRACKETED = lazy_pattern(r"[(\[]([^()\[\]]+)[)\]]|(\w)\)")
_NUMERAL = lazy_pattern(r"[-+]?\d{1,30}(?:\.\d{1,30})?", re.ASCII)

EVERYDAY_WORDS = {"no", "none", "other", "both", "all", "neither"}
"""Labels that are words of any sentence too, as in "no idea". They count at a clause's end."""
MOST_MENTIONS = 200
CONTEXT = 60

_WRAP = rf"[{_WRAPPING}(\[]*"
_NOT = r"(?:\b(?:not|never|cannot|neither|nor|не)|n['’]t)"
_DENIED = lazy_pattern(
    rf"""(?: {_NOT} (?:\ (?:think|believe|say)(?:\ (?:that|this|it|is|it['’]s))*)?
                    (?:\ (?:be|really|very|quite|at\ all|actually|about|option))*
           | \b(?:non|un|anti|no|without|hardly|far\ from
                  |(?:rather|other)\ than|instead\ of) )
        [{_WRAPPING}(]+ (?:(?:an?|the|·)\ {_WRAP})? $""",
    re.VERBOSE,
)
_DENIED_AFTER = lazy_pattern(
    rf"""[{_WRAPPING})]* (?: (?:is|was|does|would)(?:\ not|n['’]t)\b | free\b | :\ no\b
                          | is\ (?:wrong|incorrect)\b )""",
    re.VERBOSE,
)
_DOUBTED = lazy_pattern(
    rf"(?:{_NOT}|\b(?:unable|unsure|unclear|whether))"
    r"(?:(?!\b(?:but|so|and|which|because|therefore|hence)\b)[^,;:.!?])*$"
)
_OFFERED = lazy_pattern(
    rf"""(?: ^ | [,;:.!?/)] | \b(?:or|and|maybe|perhaps|possibly|also|(?:could|might|may)\ be) )
        (?:{_WRAP}(?:option|choice)\b)? {_WRAP}$""",
    re.VERBOSE,
)
_CLAUSE_ENDS = lazy_pattern(
    rf"""[{_WRAPPING}]* (?: $ | [,;:.!)\](/—–] | (?:or|and|because|since|as|out\ of)\b
                         | is\ (?:also\ |the\ )?(?:correct|right|best|answer|most)\b )""",
    re.VERBOSE,
)
_CHOSEN = lazy_pattern(
    r"(?:\b(?:option|choice|letter|answer|is|be|choose|pick|select|with|say|so)|['’]s|[(*])\W*$"
)
_NEXT_CLAUSE = lazy_pattern(r"\?| (?:it|i|he|she|they|we|you|there|this|that)\b")
_OPTION_WITH_TEXT = lazy_pattern(r"[*(]*([A-Z])\)\** ([^\n)]*)")
_SCALE = lazy_pattern(r"(?:(?<=\d)/|\bout of )$")
# A letter that is only a word: a small one, or the capital of "A fish". It is blanked as `·`.
_LETTER_AS_WORD = lazy_pattern(
    r"""(?<![\w(*])(?<![Oo]ption\ ) (?: (?!^[a-z][.,]\ ) [a-z] (?![\w)]|\W*$)
          | [AI] (?=['’]|\ (?!(?:is|or|and|because|since|as|seems|would\ be)\b)[a-z]) )
      | (?<=\w['’])\w\b""",
    re.VERBOSE,
)


class Mention(NamedTuple):
    label: str
    key: str
    before: str
    after: str
    is_first_word: bool

    @property
    def is_denied(self) -> bool:
        return bool(_DENIED.search(self.before) or _DENIED_AFTER.match(self.after))

    @property
    def is_stated(self) -> bool:
        """It stands as a clause of its own, or is offered as an alternative."""
        return bool(_OFFERED.search(self.before) and _CLAUSE_ENDS.match(self.after))

    @property
    def is_asserted(self) -> bool:
        if _DOUBTED.search(self.before) or self.after.lstrip(_WRAPPING).startswith("?"):
            return False
        return not _is_letter(self.key) or self.is_stated or bool(_CHOSEN.search(self.before))

    @property
    def is_only_a_word(self) -> bool:
        if self.after.startswith(("+", "#")) or (self.key.isdigit() and _SCALE.search(self.before)):
            return True
        ends = _CLAUSE_ENDS.match(self.after) or _NEXT_CLAUSE.match(self.after)
        return self.key in EVERYDAY_WORDS and not ends


def label_key(text: str) -> str:
    """The form in which labels compare: folded, unwrapped, with `_` and `-` as spaces."""
    return _cached_key(text) if len(text) < 200 else _key(text)


def _key(text: str) -> str:
    plain = fold(text).replace("−", "-")
    spaced = " ".join(_SEPARATOR.sub(" ", plain).split())
    bare = spaced.lstrip(_WRAPPING).rstrip(_WRAPPING + _END_PUNCTUATION) or plain
    return inner[1] or inner[2] if (inner := _BRACKETED.fullmatch(bare)) else bare


_cached_key = lru_cache(maxsize=4096)(_key)


def listed_as(text: str, labels: Iterable[Any]) -> str | None:
    """The label that the text is, as it is spelt in `labels`. `1` is `1.0`, if only that is."""
    if len(text) > LONGEST_PROSE:
        return None
    spellings, key = _spellings(tuple(map(str, labels))), label_key(text)
    if key in spellings or not _NUMERAL.fullmatch(key):
        return spellings.get(key) or (spellings.get(f"not{key[3:]}") if key[:4] == "non " else None)
    equal = [k for k in spellings if _NUMERAL.fullmatch(k) and Decimal(k) == Decimal(key)]
    return spellings[equal[0]] if len(equal) == 1 else None


def labels_given(answer: str, labels: Iterable[Any]) -> list[str]:
    """The labels that an answer gives, as they are spelt in `labels`. Several make a hedge."""
    labels = tuple(map(str, labels))
    if len(answer) > LONGEST_PROSE:
        return []
    if label := listed_as(answer, labels) or _option(answer, labels) or _conclusion(answer, labels):
        return [label]
    mentions = _undenied(answer, labels)
    opens = mentions and mentions[0].is_first_word and mentions[0].is_stated
    if opens and not RETRACTION.search(answer):
        mentions = [each for each in mentions if each.is_stated]
    elif not any(each.is_asserted for each in mentions):
        return []
    return list(dict.fromkeys(each.label for each in mentions))


def label_set_given(answer: str, labels: Iterable[Any]) -> set[str] | None:
    """The labels of an answer that lists any number of them. None if it is no such list."""
    labels = tuple(map(str, labels))
    if len(answer) > LONGEST_PROSE:
        return None
    if label := listed_as(answer, labels):
        return {label}
    if label_key(answer) in ("none", "no labels", "[]"):
        return set()
    parts = [part for part in re.split(r"[,;|\n•]|\band\b", answer) if part.strip(" -*[].")]
    listed = [listed_as(part.strip(" []"), labels) for part in parts]
    if all(listed) or (any(listed) and all(len(part.split()) < 3 for part in parts)):
        # In a plain list, a word that is no label is a wrong one.
        return {label or label_key(part) for label, part in zip(listed, parts, strict=True)} or None
    mentions = _undenied(answer, labels)
    is_sure = all(each.is_asserted for each in mentions) and not re.search(r"\bor\b", answer)
    return {each.label for each in mentions} if mentions and is_sure else None


def _option(answer: str, labels: tuple[str, ...]) -> str | None:
    """The letter of one option that is copied with its text, such as `C) Both A and B`."""
    option = _OPTION_WITH_TEXT.fullmatch(answer)
    if not option or HEDGE.search(option[2]) or RETRACTION.search(option[2]):
        return None
    return None if _DENIED_AFTER.search(f" {option[2]}") else listed_as(option[1], labels)


def _conclusion(answer: str, labels: tuple[str, ...]) -> str | None:
    """A label alone on the last line, after sentences that weigh several."""
    *lines, last = [line.strip() for line in answer.splitlines() if line.strip()] or [""]
    follows_sentence = lines and lines[-1].endswith((".", ":", "!"))
    if not follows_sentence or any(listed_as(line, labels) for line in lines):
        return None
    return listed_as(last, labels)


def _undenied(answer: str, labels: tuple[str, ...]) -> list[Mention]:
    spellings = _spellings(labels)
    if any(map(_is_letter, spellings)):
        answer = _LETTER_AS_WORD.sub(lambda w: "·" if w[0].lower() in spellings else w[0], answer)
    text = _key(re.sub(r"\n|\s-\s", " ; ", answer)) + "?" * answer.endswith("?")
    found = sorted(_places(text, spellings))
    mentions = (
        Mention(
            spellings[key],
            key,
            text[max(start - CONTEXT, 0) : start],
            text[start + len(key) : start + len(key) + CONTEXT],
            text[:start].strip(_WRAPPING + "([") in ("", "option"),
        )
        for start, key in (found if len(found) <= MOST_MENTIONS else ())
    )
    return [each for each in mentions if not (each.is_only_a_word or each.is_denied)]


def _places(text: str, keys: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Where each key starts. Those that come first, the longest, take their words."""
    taken = bytearray(len(text))
    for key in keys:
        for start, end in spans(key, text):
            if 1 not in taken[start:end]:
                taken[start:end] = b"\1" * len(key)
                yield start, key


def _is_letter(key: str) -> bool:
    return len(key) == 1 and key.isascii() and key.isalpha()


@lru_cache(maxsize=256)
def _spellings(labels: tuple[str, ...]) -> dict[str, str]:
    """Each label under its key, longest first. Of labels that share a key, the first stays."""
    by_key = {label_key(label): label for label in reversed(labels)}
    return dict(sorted(by_key.items(), key=lambda pair: (-len(pair[0]), pair[0])))
