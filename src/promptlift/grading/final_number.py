"""Picking the number that a reply gives as its answer."""

import re

from promptlift.grading.jsontext import MISSING
from promptlift.grading.numerals import NUMBER, Number, lone_number, number_of, value_of
from promptlift.grading.reading import LONGEST_PROSE, RETRACTION, ParsedReply
from promptlift.text import lazy_pattern

MOST_WEIGHED = 20
"""How many of a sentence's last numbers may be the result of a calculation."""

# A number that is denied, is only a bound, or is part of a larger expression is not the answer.
_NOT_THE_VALUE = lazy_pattern(
    r"""(?: (?:\bnot | n['’]t | \ [<>≠] | \b(?:is|be)\ (?:less|more|greater)\ than) [ *$]*
          | (?:sqrt|√) [{(]? ) $""",
    re.VERBOSE,
)
_GOES_ON = lazy_pattern(r" ?(?:\\sqrt|√|\\pi\b|π)|\^\{?-?\d|[²³]")
_OPERATOR = lazy_pattern(r" ?[+*×] ?\d|:(?!00)\d\d")
_SENTENCE_END = lazy_pattern(r"[.!?][*_\"')]{0,3}\s|[\n。！？]")
_CALCULATION = lazy_pattern(
    r"""(?: [+*/×÷·–−] | (?<![^\W\d])[-x] | -(?![^\W\d]) | \\(?:cdot|div|frac)
          | \b(?:plus|minus|times|divided)\b )
        (?:(?!,\ |\bequals\b)[^=;])*+ (?:=|equals) [ *$\\(]*+ $""",
    re.VERBOSE,
)
_CONVERSION = lazy_pattern(r"\b(?:which|that) is \$?$")
_REASON = lazy_pattern(r"\b(?:because|since|as|check\w*|indeed)\b", re.IGNORECASE)
_DETERMINER = lazy_pattern(r"\b(?:the|these|those|his|her|their) $", re.IGNORECASE)
_ORDINAL = lazy_pattern(r"(?:st|nd|rd|th)\b")

# What may stand between two numbers that are offered side by side.
_UNIT = r"(?:\W*+[^\W\d]++){0,3}?\W*+"
_DOUBT = r"or|maybe|perhaps|possibly|alternatively|или|либо|возможно|может"
_FILLER = r"even|about|around|rather|else|also|it|s|is|could|might|may|be|the|answer|boxed|быть"
_ALTERNATIVE = lazy_pattern(
    rf"{_UNIT}(?:{_DOUBT}|(?:but|though)(?: it)? (?:could|might|may))\b"
    rf"(?:\W*+(?:{_DOUBT}|{_FILLER}|\w(?= ?=))\b)*+\W*+",
    re.IGNORECASE,
)
_DASH = lazy_pattern(r" ?[-–—~] ?")
_EQUALS = lazy_pattern(r" ?=")
_SOLVED = lazy_pattern(r" ?= ?[a-zA-Z][$.\s]*+$")  # As in "40 = 2x, or 20 = x."
_AND = lazy_pattern(rf"{_UNIT}(?:and|и)\W*+", re.IGNORECASE)
_BETWEEN = lazy_pattern(r"\b(?:between|между)\W*+$", re.IGNORECASE)
_CHANGE = lazy_pattern(r"\b(?:from|by|add\w*)\W*+$", re.IGNORECASE)
_SEPARATORS = lazy_pattern(r"(?:[\s,;.?|•$*\"'\[\]{}]|(?<!\S)-|\band\b)*+", re.IGNORECASE)


def offered_numbers(reply: ParsedReply, input: str | None = None) -> list[Number]:
    """The reply's final number. None gives an empty list, and a hedge gives two."""
    if reply.field is not MISSING:
        text, span = reply.answer, (0, len(reply.answer))
    elif reply.marked:
        text, span = reply.body, reply.marked
    else:
        return _stated_first(reply.body) or _from_prose(_tail(reply.body), input)
    start, end = span
    line_end = text.find("\n", end)
    line_start = text.rfind("\n", 0, start) + 1
    line_end = line_end if line_end > 0 else len(text)
    if end - start > LONGEST_PROSE:
        return []
    line = _numbers_in(
        text, max(line_start, start - LONGEST_PROSE), min(line_end, end + LONGEST_PROSE)
    )
    first = max(start, text.rfind("=", start, end))
    index = next((i for i, found in enumerate(line) if first <= found.start() < end), None)
    if index is None or _OPERATOR.match(text, line[index].end()):
        return []
    return _with_rival(line, index, [span])


def _stated_first(text: str) -> list[Number]:
    """A number alone on the first line, which the sentences after it only explain."""
    first, _, rest = text[:LONGEST_PROSE].partition("\n")
    number = lone_number(first.strip("*$ \r"))
    is_explained = re.match(r"\s*[A-Z(][a-z]* ", rest) and not RETRACTION.search(rest)
    return [number] if number and is_explained and not re.match(r"\s*(?:Or|Maybe)\b", rest) else []


def _tail(text: str) -> str:
    """The end of a long reply, from the start of a word."""
    return text if len(text) <= LONGEST_PROSE else text[-LONGEST_PROSE:].partition(" ")[2]


def _from_prose(text: str, input: str | None) -> list[Number]:
    found = _numbers_in(text, 0, len(text))
    if not found:
        return []
    last = found[-1]
    start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, last.start())), default=0)
    sentence = [number for number in found if number.start() >= start]
    index = found.index(_conclusion(sentence, start, input or ""))
    after_colon = text.rfind(":", 0, last.start()) + 1
    return _with_rival(found, index, [(start, last.end()), (after_colon, len(text))])


def _conclusion(sentence: list[re.Match[str]], start: int, input: str) -> re.Match[str]:
    """The number that a sentence arrives at: its last one that is new or is a calculated result."""
    if len(sentence) == 1:
        return sentence[0]
    text, given = sentence[0].string, {value_of(number) for number in NUMBER.finditer(input)}
    new = [number for number in sentence if value_of(number) not in given]
    results = (each for each in reversed(sentence[1:][-MOST_WEIGHED:]) if _is_result(each, start))
    result = next(results, None)
    if result is None:
        return (new or sentence)[-1]
    if later := [n for n in new if n.start() > result.start() and not _is_mention(n)]:
        return later[-1]
    # A reason that ends in one of the question's numbers only confirms what was said before it.
    reason = _REASON.search(text, sentence[0].end(), result.start())
    claims = [number for number in new if reason and number.end() <= reason.start()]
    return claims[-1] if claims and result not in new else result


def _is_result(number: re.Match[str], start: int) -> bool:
    """Whether a calculation or a conversion ends in it: `3 x 2 = 6`, `which is 30 minutes`."""
    before = number.string[max(start, number.start() - 120) : number.start()]
    if _SOLVED.match(number.string, number.end()):
        return True
    is_alone = not _OPERATOR.match(number.string, number.end())
    return is_alone and bool(_CALCULATION.search(before) or _CONVERSION.search(before))


def _is_mention(number: re.Match[str]) -> bool:
    """Whether it only points at something, as in `the 60 slices` or `her 2nd stop`."""
    before = number.string[max(number.start() - 8, 0) : number.start()]
    return bool(_DETERMINER.search(before) or _ORDINAL.match(number.string, number.end()))


def _with_rival(
    found: list[re.Match[str]], index: int, scopes: list[tuple[int, int]]
) -> list[Number]:
    """The chosen number, and a different one beside it or in a scope that is a bare list."""
    chosen = found[index]
    number = number_of(chosen)
    if number is None or _GOES_ON.match(chosen.string, chosen.end()):
        return []
    rivals = [found[i] for i in (index - 1, index + 1) if _side_by_side(found, min(i, index))]
    for start, end in scopes:
        if _SEPARATORS.fullmatch(NUMBER.sub(" ", chosen.string[start:end])):
            rivals += [other for other in found if start <= other.start() < end]
    different = (rival for rival in map(number_of, rivals) if rival and not rival.matches(number))
    rival = next(different, None)
    return [number, rival] if rival else [number]


def _side_by_side(found: list[re.Match[str]], index: int) -> bool:
    """Whether this number and the next are alternatives, a range, or part of a run of guesses."""
    gap = _gap(found, index)
    if gap is None:
        return False
    left = found[index]
    before = left.string[max(left.start() - 20, 0) : left.start()]
    return bool(
        (_ALTERNATIVE.fullmatch(gap) and not _SOLVED.match(left.string, found[index + 1].end()))
        or (_DASH.fullmatch(gap) and not _EQUALS.match(left.string, found[index + 1].end()))
        or (_BETWEEN.search(before) and _AND.fullmatch(gap))
        or (gap == " to " and not _CHANGE.search(before))
        or (gap in (", ", ", and ", " and ") and _gap(found, index - 1) == ", ")
        or (gap == ", " and _gap(found, index + 1) == ", ")
    )


def _gap(found: list[re.Match[str]], index: int) -> str | None:
    """The text between this number and the next, if they are near each other."""
    if not 0 <= index < len(found) - 1 or found[index + 1].start() - found[index].end() > 60:
        return None
    return found[index].string[found[index].end() : found[index + 1].start()]


def _numbers_in(text: str, start: int, end: int) -> list[re.Match[str]]:
    found = NUMBER.finditer(text, start, end)
    return [n for n in found if not _NOT_THE_VALUE.search(text, max(n.start() - 24, 0), n.start())]
