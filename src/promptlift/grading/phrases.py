"""Comparing a short answer with its gold. Wrapping is forgiven, and no sign or word of it."""

import re
from collections.abc import Iterator

from promptlift.grading.numerals import lone_number
from promptlift.grading.reading import HEDGE, LONGEST_PROSE, RETRACTION, ParsedReply
from promptlift.text import fold, lazy_pattern, nfc, tokens

_PLAIN_MARKS = str.maketrans("“”„«»‘’−–", '"""""\'\'--')
_WRAPPED = lazy_pattern(r"""(\*\*|["'`*$])((?:(?!\1).)+)\1|\\\((.+)\\\)""", re.DOTALL)
_STOP = lazy_pattern(r"(?<=[^.\s])[.。;]$|(?<=[^\W\d])[!！]$")
# In a query or a pattern, case matters inside a string or a class, and after a backslash.
_LITERAL = lazy_pattern(r"""((?<!\w)'[^']*'(?!\w)|"[^"]*"|\[[^\[\]]*\]|\\\w)""")
_THOUSANDS = lazy_pattern(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d,])")
_SPACE_BY_SIGN = lazy_pattern(r" (?!\w)|(?<!\w) ")
_ARTICLE = lazy_pattern(r"(?:the|an?) (?=\w{3})")
_EXPLANATION = lazy_pattern(
    r""",?\ (?:because|since)\b | ,\ (?:as|which)\b | (?<=[\w*"'])\.\ (?=[A-Z]\w*\ \w+\ \w)""",
    re.VERBOSE,
)
_NEXT_PARAGRAPH = lazy_pattern(r"\n\s*\n(?=[A-Z(]\w*:? \w+ \w)")
_VERB = lazy_pattern(r" (?:is|are|was|were):? |\bit['’]s |(?<=\w): ", re.IGNORECASE)
_NOT_PLAIN = lazy_pattern(
    r"[,;:?\n]|\. |n['’]t\b|\b(?:not|no|never|or|and|but|if|whether|doubt|wrong|incorrect)\b",
    re.IGNORECASE,
)
_FILLER = {"the", "a", "an", "of", "it", "that", "this", "i", "think", "correct", "right"}
_FILLER |= {"answer", "result", "output", "translation"}
_LEADING_ZERO_OR_VERSION = lazy_pattern(r"0\d.*|\d+\.\d*0")


def phrase_key(text: str) -> str:
    """The form in which short answers compare."""
    text = nfc(text).translate(_PLAIN_MARKS).strip()
    for _ in range(3):  # As in **"Oslo."**
        text = _STOP.sub("", text)
        if wrapped := _WRAPPED.fullmatch(text):
            text = (wrapped[2] or wrapped[3]).strip()
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), " ".join(text.split()))
    parts = _LITERAL.split(text)
    parts[::2] = (_SPACE_BY_SIGN.sub("", fold(part)) for part in parts[::2])
    return "".join(parts)


def same_phrase(gold: str, answer: str) -> bool:
    wanted, given = phrase_key(gold), phrase_key(answer)
    if wanted in (given, _without_article(given)) or _without_article(wanted) == given:
        return True
    number = None if _LEADING_ZERO_OR_VERSION.fullmatch(wanted) else lone_number(gold.strip())
    return number is not None and number == lone_number(_STOP.sub("", answer.strip("*$ ")))


def phrases_given(reply: ParsedReply, input: str = "") -> Iterator[str]:
    """The ways to read a reply's one answer: as it stands, and without the sentence around it."""
    answer = reply.answer
    # The gold itself may hold a marker or a fence, or be JSON.
    forms = dict.fromkeys([answer, reply.body, reply.text])
    yield from (form for form in forms if len(form) <= LONGEST_PROSE)
    if len(answer) > LONGEST_PROSE:
        return
    is_marked = answer != reply.body
    if reason := (_EXPLANATION if is_marked else _NEXT_PARAGRAPH).search(answer):
        answer, rest = answer[: reason.start()], answer[reason.start() :]
        if HEDGE.search(rest) or RETRACTION.search(rest):
            return
        yield answer
    if not is_marked and (verb := _VERB.search(answer)):
        subject, complement = answer[: verb.start()], answer[verb.end() :]
        if _restates(subject, input):
            yield complement  # The capital of Norway is Oslo.
        if complement.startswith("the ") and _restates(complement, input):
            yield subject  # Oslo is the capital of Norway.


def _restates(words: str, input: str) -> bool:
    """Whether this part of a sentence only says again what was asked."""
    own, asked = set(tokens(words)) - _FILLER, set(tokens(input))
    return not _NOT_PLAIN.search(words) and 2 * len(own & asked) >= len(own)


def _without_article(key: str) -> str:
    return key[article.end() :] if (article := _ARTICLE.match(key)) else key
