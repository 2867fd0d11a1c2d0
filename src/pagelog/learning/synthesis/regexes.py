"""Synthesise regexes that take a value from a longer text, by its form and the text around it, never by its words."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pagelog.elog.printer import escape_regex
from pagelog.learning.signals.formats import LONGEST_VALUE, has_digit
from pagelog.learning.signals.sampling import FULL_SAMPLE, TRIES
from pagelog.learning.signals.simple_selectors import Costed

REGEX_COST = 0.6
CHARACTER_COST = 0.015
UNANCHORED_COST = 0.5  # a form alone may match something else first
WORD_COST = 0.05  # each word of context may be data, not the template
LOOSE_COST = 0.25  # with no form or firm context to check, a changed text gives a wrong value instead of none
SHORT_CONTEXT_COST = 0.15  # it stops within a run of marks, so a value may hold it too
LONG_TEXT = 2000

_AMOUNT = r"\d(?:[\d.,]*\d)?"
PRICE_FORMS = (rf"[$€£¥₹] ?{_AMOUNT}", rf"{_AMOUNT} ?[€£]")
DATE_FORMS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d\b",
    r"\b[A-Z][a-z]+\.? \d\d?, \d{4}",
    r"\b\d\d?\.? \w{3,}\.? \d{4}",
    r"\d{4}年\d\d?月\d\d?日",
)

_TOKEN = re.compile(r"\d+|[^\W\d_]+|\s+|.", re.DOTALL)
_LEADING_WORD = re.compile(r"(?:\\x22|\\\W|[^\w(\[^\\])*[^\W\d]{3}")
_NUMBER = r"[\d.,]*\d"
# The usual forms of values, which cover more than the examples show.
_FORMS = (
    r"\d+",
    _NUMBER,
    rf"[$€£¥₹] ?{_NUMBER}",
    rf"{_NUMBER} ?[$€£¥₹]",
    r"\w+\.? \d\d?, \d{4}",
    r"\d\d?\.? \w+\.? \d{4}",
    r"https?://[^\s'\x22)]+",
    r"[\w-]+",
    r"\S+",
)
_SEPARATORS = ",;|/·•>"


def regexes_for(text: str, start: int, end: int) -> list[tuple[float, str, int | None]]:
    """The cheapest regexes that find text[start:end]: each one's cost, its text, and the group that holds the value."""
    fitting = (
        (cost, regex, group)
        for cost, regex, group in sorted(_candidates(text, start, end), key=lambda candidate: candidate[:2])
        if any(match.span(group or 0) == (start, end) for match in re.finditer(regex, text))
    )
    return list(islice(fitting, FULL_SAMPLE))


def code_regexes(texts: Sequence[str]) -> list[str]:
    """Regexes that find values of the same strict form as these anywhere in a text. None for free text."""
    if not all(len(text) <= LONGEST_VALUE and has_digit(text) for text in texts):
        return []
    forms = (
        sorted({with_any_digits(text, exact) for text in texts}, key=lambda f: (-len(f), f)) for exact in (False, True)
    )
    groups = (re.sub("[-‐–—]", "[-–]", "|".join(each)) for each in forms if len(each) <= TRIES)
    return [rf"(?<![\w-])(?:{group})(?![\w-])" for group in groups]


def with_any_digits(text: str, same_length: bool = False) -> str:
    """A regex for this text with any other numbers in it."""
    return re.sub(r"\d+", lambda digits: rf"\d{{{len(digits[0])}}}" if same_length else r"\d+", escape_regex(text))


def _candidates(text: str, start: int, end: int) -> Iterator[tuple[float, str, int | None]]:
    forms, rights = _forms(text[start:end]), _rights(text[end:])
    for left_cost, left in _lefts(text[:start]):
        # In a long text, such as a script, a regex that no word leads is slow to run and likely to mislead.
        for right_cost, right in rights if len(text) <= LONG_TEXT or _LEADING_WORD.match(left) else ():
            is_bare = left in ("", "^") and right in ("", "$")
            any_text = [(LOOSE_COST, ".+" if right == "$" else ".+?")] if left and right else []
            for body_cost, body in forms + any_text:
                regex = left + body + right if is_bare else f"{left}({body}){right}".replace("(.+)$", "(.+)")
                cost = REGEX_COST + left_cost + right_cost + body_cost + CHARACTER_COST * len(regex)
                cost += LOOSE_COST * is_bare if left or right else UNANCHORED_COST
                yield cost, regex, None if is_bare else 1


def item_regexes(text: str, values: Sequence[str]) -> Iterator[Costed]:
    """Regexes for the items of a list that is written as one text."""
    for separator in _SEPARATORS:
        if separator in text and not any(separator in value for value in values):
            yield REGEX_COST, rf"[^{separator}\s][^{separator}]*"
    yield REGEX_COST + UNANCHORED_COST, r"\S+"


def _forms(value: str) -> list[Costed]:
    usual = [form for form in _FORMS if re.fullmatch(form, value)]
    found = [(LOOSE_COST if form in (r"\S+", r"[\w-]+") else 0.0, form) for form in usual]
    if value.isdecimal() and len(value) < 4:  # the next number may have a fraction, or pass a thousand
        found[0] = (CHARACTER_COST * len(_NUMBER), r"\d+")
    tokens = _TOKEN.findall(value)
    if len(tokens) > 1 and len(value) <= LONGEST_VALUE and any(map(str.isdigit, tokens)):
        found.append((0.0, "".join(_form_of(token) for token in tokens)))
    return found


def _form_of(token: str) -> str:
    if token.isdigit():
        return r"\d+"
    if token.isalpha():
        return "[A-Z]+" if token.isascii() and token.isupper() else "[A-Za-z]+" if token.isascii() else r"\w+"
    return _literal(token)


def _literal(token: str) -> str:
    return with_any_digits(token).replace('"', r"\x22")


def _contexts(tokens: list[str]) -> Iterator[tuple[float, list[str]]]:
    """Longer and longer contexts from the tokens beside a value. The nearest token comes first."""
    taken = 0
    for count, token in enumerate(tokens, 1):
        if not token.isspace():
            taken += 1
            following = "".join(tokens[count : count + 2]).strip()[:1]
            cost = SHORT_CONTEXT_COST if following and not following.isalnum() and not token.isalnum() else 0.0
            cost += LOOSE_COST * ("".join(tokens[:count]).strip() in (",", "."))
            yield cost + WORD_COST * sum(map(str.isalpha, tokens[:count])), [_literal(part) for part in tokens[:count]]
            if taken == TRIES:
                return


def _lefts(before: str) -> list[Costed]:
    if not before:
        return [(0.0, "^"), (0.0, "")]
    tokens = _TOKEN.findall(before[-80:])[::-1]
    found = [(cost, "".join(reversed(parts))) for cost, parts in _contexts(tokens)]
    # After the last such mark, not the first.
    last = [(cost + LOOSE_COST, "^.*" + text) for cost, text in found[:1] if len(re.findall(text, before)) > 1]
    return [(0.0, ""), *found, *last]


def _rights(after: str) -> list[Costed]:
    if not after:
        return [(0.0, "$"), (0.0, "")]
    found = [(cost, "".join(parts)) for cost, parts in _contexts(_TOKEN.findall(after[:80]))]
    optional = [(cost + SHORT_CONTEXT_COST, f"(?:{text}|$)") for cost, text in found[:2]]
    return [(0.0, ""), *found, *optional]
