"""Normalizes extracted and expected records for scoring, so that equal values compare equal in any file format."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pagelog.page import Page
from pagelog.records.keys import canonical
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import reader
from pagelog.records.schema import PATTERN, VALUE, Field, Record, Type
from pagelog.records.values import Money, Unreadable, parse_json, to_text

HINT_RECORDS = 1000

_CURRENCY = "_currency"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")
_AS_WRITTEN = ("text", "html", "url")


@dataclass(frozen=True, slots=True)
class NormalizedValue:
    """One normalized value."""

    text: str
    currency: str | None = None
    is_text: bool = True  # only text gets partial credit
    doubt: str | None = None  # why an expected value could not be read as its field's type

    def __str__(self) -> str:
        return f"{self.text} {self.currency}" if self.currency else self.text


@dataclass(slots=True)
class NormalizedRecord:
    """A normalized record or nested object: its values and objects, by field. A null is an empty list."""

    fields: dict[str, list[NormalizedValue | NormalizedRecord]] = field(default_factory=dict)
    key: tuple[str, ...] = ()


def normalize_records(records: Sequence[Record], shape: Field) -> list[NormalizedRecord]:
    # As on a page, the unambiguous values decide the order of dates and the decimal mark.
    texts = (value for record in records[:HINT_RECORDS] for value in record.values() if isinstance(value, str))
    hints = LocaleHints(Page("".join(f"<p>{html.escape(text)}" for text in texts)))
    return [_entry(record, shape, {}, hints) for record in records]


def _entry(record: Record, shape: Field, around: Mapping[str, Field], hints: LocaleHints) -> NormalizedRecord:
    around = {**around, shape.name: shape}
    known = {one.name: around.get(one.recurs or "", one) for one in shape.fields}
    entry = NormalizedRecord(key=shape.key)
    for name, value in _nested(record, known).items():
        inner = known.get(name) or Field(name)
        entry.fields[name] = [_member(one, inner, around, hints) for one in _members(value, inner)]
    return entry


def _nested(record: Record, known: Mapping[str, Field]) -> Record:
    """Unflatten a table's row: `a.b` is a field of `a`, and `price_currency` is part of `price`."""
    nested: Record = {}
    inner: dict[str, Record] = {}
    for written, value in record.items():
        name, (head, _, rest) = _spelling(written, known), written.partition(".")
        if name not in known and rest and _spelling(head, known) in known:
            inner.setdefault(_spelling(head, known), {})[rest] = value
        elif name != PATTERN:
            nested[name] = value
    for name, fields in inner.items():
        nested[name] = {VALUE: nested[name], **fields} if name in nested else fields
    for name in [name for name in nested if name.lower().endswith(_CURRENCY) and name not in known]:
        money = _spelling(name[: -len(_CURRENCY)], known)
        if money in nested and money in known and known[money].type == "money":
            currency, amount = nested.pop(name), nested[money]
            if amount is not None and not str(amount).startswith("["):
                nested[money] = {"amount": amount, "currency": currency}
    return nested


def _spelling(written: str, known: Iterable[str]) -> str:
    """The field that a column names, whatever its case, and with spaces for underscores."""
    loose = {name.casefold().replace(" ", "_"): name for name in known}
    return written if written in known else loose.get(written.strip().casefold().replace(" ", "_"), written)


def _members(value: Any, shape: Field) -> list[Any]:
    if (
        isinstance(value, str)
        and value.startswith(("[", "{"))
        and (shape.fields or shape.count not in ("one", "optional"))
    ):
        with suppress(ValueError):  # a table's cell holds a list as JSON
            value = parse_json(value)
    members = value if isinstance(value, list) else [value]
    return [one for one in members if one is not None and (not isinstance(one, str) or one.strip())]


def _member(
    value: Any, shape: Field, around: Mapping[str, Field], hints: LocaleHints
) -> NormalizedValue | NormalizedRecord:
    if isinstance(value, dict) and not shape.fields and value.keys() == {"amount", "currency"}:
        amount = _value(value["amount"], "money", hints)
        return NormalizedValue(amount.text, value["currency"] or amount.currency, False, amount.doubt)
    if shape.fields or isinstance(value, dict):
        return _entry(value if isinstance(value, dict) else {VALUE: value}, shape, around, hints)
    return _value(value, shape.type, hints)


def _value(value: Any, type: Type | None, hints: LocaleHints) -> NormalizedValue:
    if type is None or type in _AS_WRITTEN:
        return NormalizedValue(unicodedata.normalize("NFC", " ".join(to_text(value).split())))
    if isinstance(value, str) and type in ("money", "number") and _PLAIN_NUMBER.fullmatch(value):
        value = Decimal(value)  # as Pagelog writes it: the point never groups thousands
    elif isinstance(value, str):
        try:
            value = reader(type)(value, hints)
        except Unreadable as error:
            return NormalizedValue(value, None, False, str(error))
    if isinstance(value, Money):
        return NormalizedValue(canonical(value.amount), value.currency, False)
    return NormalizedValue(canonical(Decimal(str(value)) if isinstance(value, float) else value), None, False)
