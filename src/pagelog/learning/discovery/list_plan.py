"""A discovered list: its plan is run on the page, and what that gives settles the types, the counts and the key."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pagelog.learning.discovery.column_candidates import is_code, is_price
from pagelog.learning.model import ColumnPlan, Plan
from pagelog.page import Node, Page
from pagelog.records.hints import Hints
from pagelog.records.keys import infer_key
from pagelog.records.reading import Unreadable, guess_type, reader
from pagelog.records.schema import Field, Record, Type

HAS_DIGIT = r'hasProperty(X, elementtext, ".*\d.*")'
PRICES = ("price", "old_price")
VALUES_READ = 200
MISSED_RECORDS = 5.0  # what a list loses of its score if no rule gives the records that were meant


@dataclass(frozen=True, slots=True)
class Listing:
    plan: Plan
    nodes: tuple[tuple[Node, ...], ...]  # each record's element or run of siblings; none for a list in JSON
    rows: tuple[Record, ...]  # as the page has them, with no typing
    score: float  # the log-odds that this is the page's main list


def settle(page: Page, hints: Hints, listing: Listing) -> Listing | None:
    """The listing with its rows, types and key. None, if its plan gives no list."""
    plan = listing.plan
    rows = plan.wrapper().extract(page, raw=True) if plan.columns else []
    filled = [row for row in rows if any(row.values())]
    columns = [column for column in plan.columns if _texts(filled, column.name)]
    if len(filled) < 2 or not columns:
        return None
    columns = [_only_amounts(column, filled) if column.name in PRICES else column for column in columns]
    columns = [replace(column, type=column.type or _type_of(column, filled, hints)) for column in columns]
    if any(column.name == "price" and column.type == "text" for column in columns):
        # Where some prices are ranges, some old prices will be.
        columns = [replace(column, type="text") if column.name in PRICES else column for column in columns]
    key = _key(columns, filled)
    required = key if len(filled) == len(rows) and all(map(_identifies, key)) else ()
    columns = [replace(column, count="one") if (column.name,) == required else column for column in columns]
    rows = [{column.name: row[column.name] for column in columns} for row in rows]
    meant = len(listing.nodes) or len(rows)
    fullest = max(sum(bool(row[column.name]) for row in rows) for column in columns)
    score = listing.score - MISSED_RECORDS * (1 - min(meant, fullest) / max(meant, len(rows)))
    return replace(listing, plan=replace(plan, columns=tuple(columns), key=key), rows=tuple(rows), score=score)


def _only_amounts(column: ColumnPlan, rows: Sequence[Record]) -> ColumnPlan:
    """Where a price reads "Sold out" or "On request", the record has none. The rows are mended to match."""
    wordy = [row for row in rows if isinstance(row[column.name], str) and not re.search(r"\d", row[column.name])]
    if not wordy or any(way.attribute or way.line or way.regex or way.json for way in column.rules):
        return column
    for row in wordy:
        row[column.name] = None
    return replace(column, rules=tuple(replace(way, conditions=(HAS_DIGIT,)) for way in column.rules))


def _key(columns: Sequence[ColumnPlan], rows: Sequence[Record]) -> tuple[str, ...]:
    """A column that merely happens to differ in all of this page's records, as their authors may, comes last."""
    fields = [Field(column.name, column.type, column.count) for column in columns]
    names = [field for field in fields if _identifies(field.name)]
    own = [field for field in fields if field in names or (field.type != "url" and field.name != "description")]
    keys = (infer_key(rows, Field("item", fields=tuple(some))) for some in (names, own, fields))
    return next(filter(None, keys), ())


def _texts(rows: Sequence[Record], name: str) -> list[str]:
    values = (row[name] for row in rows if row.get(name))
    return [text for value in values for text in (value if isinstance(value, list) else [value])]


def _type_of(column: ColumnPlan, rows: Sequence[Record], hints: Hints) -> Type:
    texts = list(dict.fromkeys(_texts(rows, column.name)))[:VALUES_READ]
    type = guess_type(texts, hints.machine if column.rules[0].json else hints)
    if type in ("integer", "number") and (column.name == "title" or is_code(column.name)):
        return "text"
    if type == "text" and column.name in PRICES and all(map(is_price, texts)) and _all_read("money", texts, hints):
        return "money"
    unit = rf"(?i)\d[\d.,]* {re.escape(column.name.removesuffix('s'))}s?"
    if type == "text" and all(re.fullmatch(unit, text) for text in texts) and _all_read("integer", texts, hints):
        return "integer"
    return type


def _identifies(name: str) -> bool:
    return name in ("link", "title") or is_code(name)


def _all_read(type: Type, texts: list[str], hints: Hints) -> bool:
    try:
        for text in texts:
            reader(type)(text, hints)
    except Unreadable:
        return False
    return True
