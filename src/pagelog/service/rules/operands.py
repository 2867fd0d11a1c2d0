"""Tests of a field's value against what a rule says. Each raises Unreadable if the two cannot be compared."""

import operator
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from math import prod
from typing import Any

from pagelog.records.currencies import currency_of, may_be_same
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import reader
from pagelog.records.schema import Type
from pagelog.records.values import Money, Unreadable, to_text

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
AMOUNTS = ("integer", "number", "money")
ROUNDING = Decimal("0.01")  # of a price that a shop has converted
ORDERED = ("date", "datetime", "duration")


def comparison_test(type: Type | None, symbol: str, text: str) -> Callable[[Any], bool]:
    """A test of a value against `text`. An untyped field is an amount for < and >, and a text for = and !=."""
    if symbol == "contains":
        return lambda value: _folded(text) in _folded(value)
    compare, equality = OPERATORS[symbol], symbol in ("=", "!=")
    if type in ORDERED or (type == "bool" and equality):
        wanted = read_operand(type, text)
        return lambda value: _alike(value, wanted) and compare(_aware(value), _aware(wanted))
    if type not in AMOUNTS and equality:
        return lambda value: compare(_folded(value), _folded(text))
    if type not in (*AMOUNTS, "text", None):
        raise Unreadable(symbol, f"cannot compare a field of the type {type}; use =, != or contains")
    limit = read_amount(text)
    return lambda value: (amount := _amount_in(limit.currency, value)) is not None and compare(amount, limit.amount)


def movement_test(direction: int, text: str) -> Callable[[Any, Any], bool]:
    """A test for a move up (1) or down (-1) by at least `text`: a percentage, an amount, or nothing for any move."""
    in_percent = text.endswith("%")
    least = read_amount(text.removesuffix("%").strip()) if text else Money(Decimal(0))
    if least.amount < 0:
        raise Unreadable(text, "is negative; write the size of the move")

    def moved(old: Any, new: Any) -> bool:
        before, after = as_money(old), as_money(new)
        if not before or not after or not may_be_same(before.currency, after.currency):
            return False
        if _amount_in(least.currency, after) is None:
            return False
        move = (after.amount - before.amount) * direction
        return move > 0 and move >= (abs(before.amount) * least.amount / 100 if in_percent else least.amount)

    return moved


def read_operand(type: Type, text: str) -> Any:
    if type == "datetime" and ":" not in text:
        text += " 00:00"
    return reader(type)(text, LocaleHints())


def read_amount(text: str) -> Money:
    """A number, with a currency if one is named. A point is the decimal mark, whatever the page's language."""
    words = [word.upper() if len(word) == 3 and word.isascii() else word for word in text.split()]
    money = reader("money")(" ".join(words), LocaleHints().machine)
    assert isinstance(money, Money)
    return money


def as_money(value: Any) -> Money | None:
    if isinstance(value, str):
        try:
            value = reader("money")(value, LocaleHints())
        except Unreadable:
            return None
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return Money(Decimal(value))
    return value if isinstance(value, Money) else None


def in_same_currency(one: Any, other: Any) -> bool:
    """False only for two sums of money in different currencies."""
    first, second = as_money(one), as_money(other)
    return not first or not second or may_be_same(first.currency, second.currency)


def moved_as(known: Any, abroad: Sequence[Any], new: Any) -> Any:
    """A last known price, moved as the price has since moved in other currencies. Those moves were told already."""
    sums = [money for money in map(as_money, abroad) if money and money.amount]
    moves = [b.amount / a.amount for a, b in pairwise(sums) if may_be_same(a.currency, b.currency) and a != b]
    if not moves or not (before := as_money(known)) or not (after := as_money(new)):
        return known
    expected = before.amount * prod(moves)
    return new if abs(expected - after.amount) <= ROUNDING * expected else Money(expected, before.currency)


def _amount_in(currency: str | None, value: Any) -> Decimal | None:
    money = as_money(value)
    if money is None or currency in (None, money.currency):
        return money.amount if money else None
    # A sign that several currencies share, such as $, names each of them.
    hints = LocaleHints()
    hints.currencies = frozenset([money.currency or ""])
    return money.amount if currency_of(currency, hints) == money.currency else None


def _folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", " ".join(to_text(value).split())).casefold()


def _alike(value: Any, wanted: Any) -> bool:
    return isinstance(value, type(wanted)) and isinstance(value, datetime) == isinstance(wanted, datetime)


def _aware(value: Any) -> Any:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value
