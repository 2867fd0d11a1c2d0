"""Numbers as pages write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TypeVar

from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Ambiguous, Unreadable

MAX_DIGITS = 100

_SCALES = {
    3: "thousand Tsd tys тыс mil 千 천", 4: "万 萬 만", 5: "lakh lakhs Lakh Lakhs lac Lac", 7: "crore crores Crore Cr",
    6: "million millions Million Millionen Mio mio millones milhões milioni miljoen mln mn млн", 8: "亿 億 억",
    9: "billion Billion bn Mrd Milliarden milliard milliards miliardi mld млрд", 12: "trillion Trillion 兆",
}  # fmt: skip
POWERS = {word: power for power, words in _SCALES.items() for word in words.split()}
_SCALE_WORDS = "|".join(sorted(POWERS, key=len, reverse=True))
POWERS |= {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9}

MINUS = "-−–"
DIGITS = r"(?:\d{1,3}(?:[ \xa0\u202f\u2009]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'’]\d+)*|(?<![\w.,])\.\d+)"
SCALE = rf"(?:\s?(?P<scale>{_SCALE_WORDS}|[kKMB]|(?<=\d)m)(?![A-Za-zÀ-ɏЀ-ӿ²³]))?"
_START = r"(?:(?<![A-Za-z\d])(?<!\d[.,])|(?<=\d[A-Za-z])|(?<=\b[xX]))"  # A4 and m2 hold no number, but 4x3 holds two
NUMBER = re.compile(
    rf"(?P<minus>(?<![\w%{MINUS[1:]}-])[{MINUS}])?{_START}(?P<digits>(?>{DIGITS}))"
    rf"(?:[eE](?P<exponent>[-+]?\d\d?)\b)?{SCALE}"
)

_PLAIN = re.compile(r"-?\d{1,30}(?:\.\d\d?)?")
_COUNT = re.compile(r"([1-9]\d{0,2}(?:,\d{3}){0,5})(?: ([a-z]+))?")
_WIDE = str.maketrans(
    "０１２３４５６７８９，．－＄￥￡￦٫٬", "0123456789,.-$¥£₩.’", "\u200b\u200e\u200f\u202a\u202b\u202c\u061c\xad"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(\D)\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")  # the second as in India
_SEPARATOR = re.compile(r"\D")
_PARTS = {"½": ".5", "¼": ".25", "¾": ".75", "⅛": ".125", "1/2": ".5", "1/4": ".25", "3/4": ".75"}
_PART = re.compile(r"(?<![\d.,/])(?:(\d+) ?)?([½¼¾⅛]|(?<=\d )(?:1/2|1/4|3/4)(?![\d/]))")
_RATING_SCALE = re.compile(
    r"(?<=\d)(?: stars?)? out of \d+|(?:(?<=[.,]\d)|(?<=[.,]\d\d)) ?(?:/|von|sur|de|su|van) ?(?:5|10)\b(?![.,/]\d)"
    r"|(?<=\d) ?(?:/|of|von|sur|de|su|van) ?(?:5|10) (?=stars|stern|étoiles|estrel|stelle|sterren)",
    re.IGNORECASE,
)
_Value = TypeVar("_Value")


def read_number(text: str, hints: LocaleHints) -> Decimal:
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    return single_value(text, [_value(found, hints) for found in _candidates(text)], "number")


def read_integer(text: str, hints: LocaleHints) -> int:
    if text.isdecimal() and len(text) <= MAX_DIGITS:
        return int(text)
    if (count := _COUNT.fullmatch(text)) and count[2] not in POWERS and not hints.fixed_decimal_mark:
        return int(count[1].replace(",", ""))
    number = single_value(text, [_value(found, hints, whole=True) for found in _candidates(text)], "number")
    if number != int(number):
        raise Unreadable(text, "is not a whole number; declare the field as a number")
    return int(number)


def single_value(text: str, values: Iterable[_Value], what: str) -> _Value:
    """Return the value that all candidates in a text agree on. Raise Unreadable if there is none, or they differ."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return distinct[0]
    raise Unreadable(text, f"holds more than one {what}; select just one" if distinct else f"holds no {what}")


def normalize_number_text(text: str) -> str:
    """The text with Western punctuation, and 1½ as 1.5."""
    if text.isascii() and "/" not in text:
        return text
    return _PART.sub(lambda part: (part[1] or "0") + _PARTS[part[2]], text.translate(_WIDE))


def _candidates(text: str) -> list[re.Match[str]]:
    text = normalize_number_text(text)
    found = list(NUMBER.finditer(text))
    return found if len(found) < 2 else list(NUMBER.finditer(_RATING_SCALE.sub(" ", text)))


def _value(found: re.Match[str], hints: LocaleHints, whole: bool = False) -> Decimal:
    digits, text = found["digits"], found.string
    power = POWERS.get(found["scale"], 0) if found["scale"] != "m" else 0  # metres or minutes, outside money
    groups = False
    if mark := ambiguous_separator(digits):
        decimal_mark = hints.fixed_decimal_mark if whole and not power else hints.decimal_mark
        if decimal_mark is None and mark == "." and not whole:
            raise Ambiguous(text, "may have a decimal point or group thousands; add @locale, such as @locale en-US")
        groups = mark != decimal_mark
    number = scaled(to_decimal(digits, groups, text), power + int(found["exponent"] or 0))
    before = text[max(0, found.start() - 3) : found.start()]
    negative = found["minus"] or (before and re.search(rf"(?<!\w)[{MINUS}][$€£¥₹]$", before))
    return number.copy_negate() if negative and number else number


def ambiguous_separator(digits: str) -> str | None:
    """The lone separator before three digits, as in 1,234, which may group them or start the decimals."""
    if 5 <= len(digits) <= 7 and digits[-4] in ".," and (digits[:-4] + digits[-3:]).isdecimal() and digits[0] != "0":
        return digits[-4]
    return None


def to_decimal(digits: str, groups: bool, text: str) -> Decimal:
    """Parse digits and separators. `groups` says that an ambiguous separator marks thousands."""
    if len(digits) > MAX_DIGITS:
        raise Unreadable(text, f"has a number of more than {MAX_DIGITS} digits")
    whole, fraction = digits, ""
    last = max(digits.rfind("."), digits.rfind(","))
    if last >= 0 and not groups and digits.count(digits[last]) == 1:
        whole, fraction = digits[:last], digits[last + 1 :]
    if _GROUPED.fullmatch(whole):
        whole = _SEPARATOR.sub("", whole)
    if not (whole + fraction).isdecimal():
        raise Unreadable(text, "groups its digits as no number does")
    return Decimal(f"{whole}.{fraction}")


def scaled(number: Decimal, power: int) -> Decimal:
    return Decimal(f"{Decimal(f'{number:f}e{power}'):f}") if power else number
