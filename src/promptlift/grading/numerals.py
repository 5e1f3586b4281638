"""Reading numbers as people write them."""

import decimal
import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from promptlift.grading.values import canonical_text, is_number
from promptlift.text import lazy_pattern

_EXACT = decimal.Context(prec=60, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[])
_WHOLE = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
_CURRENCY = r"(?:\\?[$€£¥₽₹])"
_THOUSANDS = r"(?:[, \u00a0\u202f\u2009]|\{,\}|\\,|,\\!)"
NUMBER = lazy_pattern(
    rf"""(?: (?<![\da-zа-я)%-]) (?P<minus>[-−–]|negative[ ]) {_CURRENCY}?
           | {_CURRENCY} (?P<late_minus>[-−])?
           | (?-i:(?<=\b[A-Z]{{3}}))  # after a currency code
           | (?<![\da-z^]) (?<!\^\{{) (?<!\^-) (?<!\^\{{-) )  # not the 2 of "m2" or "m^2"
    (?: (?P<units>\d++[ ]?)?
        \\[dt]?frac \{{ (?P<top>-?\d++(?:\.\d++)?) \}} \{{ (?P<bottom>\d++(?:\.\d++)?) \}}
      | (?: (?P<mixed>\d++) [ ] (?=\d\d?/\d) )?
        (?: (?P<dotted>[1-9]\d{{0,2}} (?:\.\d{{3}}){{1,9}} ,\d++)
          | (?P<whole> [1-9]\d{{0,2}} (?:{_THOUSANDS}\d{{3}}(?!\d))++
                     | \d++ | (?<![\w.])(?=\.\d) )
            (?: [.,] (?P<decimals>\d++) )? )
        (?: (?: e | [ ]?(?:[x×*·]|\\times|\\cdot)[ ]?10\^[{{(]? )
            (?P<exponent>[-+−]?\d{{1,4}}) (?!\d) )?
        (?: [ ]?/[ ]? (?P<divisor>\d++(?:,\d{{3}}(?!\d))*+(?:\.\d++)?) )? )
    (?: [ ]? (?P<scale> (?:thousand|million|billion|trillion|bn)\b | (?<![ ])(?-i:[kMB])\b ) )?
    (?P<percent> \s?\\?% | [ ]per[ ]?cent\b )?""",
    re.VERBOSE | re.IGNORECASE,
)
_SCALES = {
    "thousand": 3,
    "k": 3,
    "million": 6,
    "m": 6,
    "billion": 9,
    "bn": 9,
    "b": 9,
    "trillion": 12,
}


class Number(NamedTuple):
    value: Decimal
    percent: bool

    def __str__(self) -> str:
        value = _EXACT.plus(self.value.normalize(_EXACT))
        return f"{value:f}" if abs(value.adjusted()) < 60 else str(value)

    def matches(self, other: "Number", tolerance: float = 0) -> bool:
        """Whether the two are within tolerance, where 25% is both 25 and 0.25."""
        pairs = [(self.value, other.value)]
        if self.percent != other.percent:
            share, plain = (self, other) if self.percent else (other, self)
            pairs.append((_EXACT.divide(share.value, 100), plain.value))
        limit = Decimal(str(tolerance))
        return any(_EXACT.subtract(a, b).copy_abs() <= limit for a, b in pairs)


def parse_number(value: Any) -> float | None:
    """The value of a number, or of a string that is just one, such as `$1,200` or `14%`."""
    number = (
        lone_number(canonical_text(value).strip())
        if is_number(value) or isinstance(value, str)
        else None
    )
    return float(number.value) if number and math.isfinite(number.value) else None


def lone_number(text: str) -> Number | None:
    found = NUMBER.fullmatch(text)
    return number_of(found) if found else None


def number_of(found: re.Match[str]) -> Number | None:
    value = value_of(found)
    return Number(value, bool(found["percent"])) if value.is_finite() else None


def value_of(found: re.Match[str]) -> Decimal:
    if found["top"]:
        value = Decimal(found["top"])
    elif found["dotted"]:
        value = Decimal(found["dotted"].replace(".", "").replace(",", "."))
    else:
        whole = re.sub(r"\D", "", found["whole"])
        value = Decimal(f"0{whole}.{found['decimals'] or 0}")
    power = int((found["exponent"] or "0").replace("−", "-"))
    value = value.scaleb(power + _SCALES.get((found["scale"] or "").lower(), 0), _WHOLE)
    if divisor := found["bottom"] or found["divisor"]:
        value = _EXACT.divide(value, Decimal(divisor.replace(",", "")))
    if units := found["units"] or found["mixed"]:
        value = _EXACT.add(value, Decimal(units))
    return value.copy_negate() if found["minus"] or found["late_minus"] else value
