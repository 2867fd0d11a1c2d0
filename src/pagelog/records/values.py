"""Typed values, and their conversion to and from JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal, InvalidOperation
from functools import total_ordering
from json.encoder import encode_basestring
from typing import Any

from pagelog.errors import PagelogError, UsageError, described
from pagelog.records.schema import PATTERN, Field, Record, Schema

_PLACEHOLDER = re.compile(r"\S{0,3}?\s?(?:NaN|undefined|null|\[object Object]|--[.,]--|[{$]\{[^{}]*}}?)\s?\S{0,3}")
_QUOTED_LENGTH = 80
_ISO_DURATION = re.compile(
    r"(-)?P(?=.)(?:0Y)?(?:0M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?=.)(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?"
)
# JSON allows these unescaped, but they control terminals, split lines or cannot be encoded as UTF-8.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def is_placeholder(text: str) -> bool:
    """Whether a text is what a failing template prints for a value, such as "£NaN". It says nothing of that value."""
    return bool(_PLACEHOLDER.fullmatch(text.strip()))


class Unreadable(PagelogError):
    """A text that does not give one value of the wanted type."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(text, reason)
        self.text, self.reason = text, reason

    def __str__(self) -> str:
        shown = self.text if len(self.text) <= _QUOTED_LENGTH else self.text[:_QUOTED_LENGTH] + "…"
        return f"{shown!r} {self.reason}"


class Ambiguous(Unreadable):
    """A text that can be read in two ways, between which `@locale` would decide."""


class CurrencyError(UsageError, TypeError):
    """Amounts that are not in one currency were compared, added or subtracted."""


@total_ordering
@dataclass(frozen=True, slots=True)
class Money:
    """An amount. Its currency is an ISO code where the text or the page settles it, else the symbol as written.

    Amounts in one currency can be ordered, added and subtracted.
    """

    amount: Decimal
    currency: str | None = None

    def __post_init__(self) -> None:
        if type(self.amount) is not Decimal:
            try:
                object.__setattr__(self, "amount", Decimal(str(self.amount)))
            except InvalidOperation:
                example = 'as in Money("12.50", "EUR")'
                raise UsageError(f"An amount is a plain number, {example}, not {described(self.amount)}.") from None

    def __lt__(self, other: Money) -> bool:
        return self.amount < self._amount_of(other, "compare")

    def __add__(self, other: Money) -> Money:
        return Money(self.amount + self._amount_of(other, "add"), self.currency)

    def __radd__(self, other: Any) -> Money:
        return self if other == 0 else self + other  # `sum` starts from 0

    def __sub__(self, other: Money) -> Money:
        return Money(self.amount - self._amount_of(other, "subtract"), self.currency)

    def __neg__(self) -> Money:
        return Money(-self.amount, self.currency)

    def __abs__(self) -> Money:
        return Money(abs(self.amount), self.currency)

    def _amount_of(self, other: object, verb: str) -> Decimal:
        if not isinstance(other, Money):
            advice = "Leave out the missing prices." if other is None else "Use Money for both, or .amount."
            raise CurrencyError(f"Cannot {verb} {self} and {described(other)}. {advice}")
        if other.currency != self.currency:
            reason = "their currencies differ" if self.currency and other.currency else "only one has a currency"
            raise CurrencyError(f"Cannot {verb} {self} and {other}: {reason}. Convert one, or use their .amount.")
        return other.amount

    def __str__(self) -> str:
        return f"{self.amount:f} {self.currency}" if self.currency else f"{self.amount:f}"

    def __reduce__(self) -> tuple[type[Money], tuple[Decimal, str | None]]:
        return Money, (self.amount, self.currency)  # the default would double the cost of pickling a record


class RelativeDate(date):
    """A date worked out from a text such as "3 weeks ago". It drifts from run to run, which is no change."""


class RelativeDatetime(datetime):
    """A moment worked out from a text such as "4 min ago". It drifts from run to run, which is no change."""


class Countdown(timedelta):
    """The time that is left, such as "6d 11h". It shrinks from run to run, which is no change."""

    unit = 1  # the seconds in the smallest unit that the text shows
    is_age = False  # "3 days ago" grows instead

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), vars(self)


def to_text(value: object) -> str:
    """One value as text, for a cell, an element or a message."""
    match value:
        case str():
            return value
        case None:
            return ""
        case date():
            return value.isoformat()
        case timedelta():
            return _iso_duration(value)
        case Money():
            return str(value)
    return to_json(value)


def to_json(value: object) -> str:
    """JSON text on one line. The standard encoder can write a decimal only as a string or through a float."""
    text = _encode(value)
    return text if text.isprintable() else _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _encode(value: object) -> str:
    match value:
        case str():
            return encode_basestring(value)
        case None:
            return "null"
        case dict():
            members = [f"{encode_basestring(name)}: {_encode(member)}" for name, member in value.items()]
            return "{" + ", ".join(members) + "}"
        case Money():
            return f'{{"amount": {value.amount:f}, "currency": {_encode(value.currency)}}}'
        case Decimal():
            return f"{value:f}"
        case list() | tuple():
            return "[" + ", ".join(map(_encode, value)) + "]"
        case date() | timedelta():
            return f'"{to_text(value)}"'
    return json.dumps(value)


def _iso_duration(span: timedelta) -> str:
    if span < timedelta():
        return "-" + _iso_duration(-span)
    hours, minutes = span.seconds // 3600, span.seconds // 60 % 60
    seconds = Decimal(span.seconds % 60) + Decimal(span.microseconds) / 1_000_000
    clock = "".join(f"{count}{unit}" for count, unit in ((hours, "H"), (minutes, "M"), (seconds, "S")) if count)
    if not span.days:
        return f"PT{clock or '0S'}"
    return f"P{span.days}DT{clock}" if clock else f"P{span.days}D"


def duration_from_iso(text: str) -> timedelta:
    """Parse an ISO 8601 duration. Months and years have no fixed length, so they raise ValueError."""
    if not (found := _ISO_DURATION.fullmatch(text)):
        raise ValueError(text)
    weeks, days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    span = timedelta(weeks=weeks, days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -span if found[1] else span


def parse_json(text: str | bytes) -> Any:
    """JSON, with fractions as decimals."""
    return json.loads(text, parse_float=Decimal)


def restore(data: Mapping[str, Any], schema: Schema) -> Record:
    """Restore a record's types from parsed JSON. A value that the schema no longer describes stays as stored."""
    for kind in schema.kinds:
        if len(schema.kinds) == 1 or kind.name == data.get(PATTERN):
            return _restore_object(data, kind, {})
    return dict(data)


def _restore_object(data: Mapping[str, Any], shape: Field, enclosing: Mapping[str, Field]) -> Record:
    record, enclosing = dict(data), {**enclosing, shape.name: shape}
    for field in shape.fields:
        if field.name in record:
            record[field.name] = _restore_value(record[field.name], field, enclosing)
    return record


def _restore_value(value: Any, field: Field, enclosing: Mapping[str, Field]) -> Any:
    if isinstance(value, list):
        return [_restore_value(member, field, enclosing) for member in value]
    shape = enclosing.get(field.recurs, field) if field.recurs else field
    if shape.fields and isinstance(value, dict):
        return _restore_object(value, shape, enclosing)
    if value is None or field.type not in _RESTORERS:
        return value
    try:
        return _RESTORERS[field.type](value)
    except (ValueError, TypeError, KeyError, ArithmeticError):
        return value


def _decimal(number: int | Decimal) -> Decimal:
    if isinstance(number, str | bool):
        raise TypeError(number)
    return Decimal(str(number))


_RESTORERS: dict[str | None, Callable[[Any], object]] = {
    "number": _decimal,
    "money": lambda money: Money(_decimal(money["amount"]), money["currency"]),
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "duration": duration_from_iso,
}
