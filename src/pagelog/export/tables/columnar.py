"""Packs a batch of records into columns of plain values, which are fast to spool and which every driver accepts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import chain, repeat
from typing import Any, TypeVar

from pagelog.export.tables.model import FieldShape
from pagelog.records.values import Countdown, RelativeDate, RelativeDatetime, to_text

Cells = list[Any]
T = TypeVar("T")

_TIME_RELATIVE = {Countdown, RelativeDate, RelativeDatetime}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell these; PostgreSQL and UTF-8 cannot


@dataclass(slots=True)
class PackedField:
    """The values or objects of one field, for all the objects of a batch."""

    size: int
    counts: list[int] | None  # how many each object has; None if each has one cell, which may be null
    parts: list[Cells] = field(default_factory=list)  # a value's columns
    members: dict[str, PackedField] = field(default_factory=dict)
    positions: list[int] | None = None  # each one's place in its list, if nulls were left out of some

    def as_lists(self) -> PackedField:
        if self.counts is not None:
            return self
        counts = [int(cell is not None) for cell in self.parts[0]]
        return PackedField(sum(counts), counts, [list(repeat_each(part, counts)) for part in self.parts])


def repeat_each(cells: Iterable[T], counts: list[int]) -> Iterable[T]:
    """Repeat each parent's cell once for each of its children."""
    return chain.from_iterable(map(repeat, cells, counts))


def pack_objects(objects: Cells, shape: FieldShape) -> PackedField:
    members = shape.members.items() if objects else ()
    packed = {name: _pack([one.get(name) for one in objects], inner) for name, inner in members}
    return PackedField(len(objects), None, members=packed)


def _pack(cells: Cells, shape: FieldShape) -> PackedField:
    types = set(map(type, cells))
    if shape.members or list in types:
        return _pack_lists([cell if type(cell) is list else [] if cell is None else [cell] for cell in cells], shape)
    return PackedField(len(cells), None, _parts(cells, shape, types))


def _pack_lists(lists: list[Cells], shape: FieldShape) -> PackedField:
    positions = None
    if any(None in one for one in lists):
        positions = [place for one in lists for place, cell in enumerate(one, 1) if cell is not None]
        lists = [[cell for cell in one if cell is not None] for one in lists]
    cells = list(chain.from_iterable(lists))
    if shape.members:
        packed = pack_objects(cells, shape)
    else:
        packed, shape.has_lists = PackedField(len(cells), None, _parts(cells, shape, set(map(type, cells)))), True
    return replace(packed, counts=list(map(len, lists)), positions=positions)


def _parts(cells: Cells, shape: FieldShape, types: set[type]) -> list[Cells]:
    shape.is_time_relative |= not types.isdisjoint(_TIME_RELATIVE)
    match shape.field.type:
        case "integer" | "bool":
            return [cells]
        case "money":
            amounts = [None if one is None else str(one.amount) for one in cells]
            return [amounts, [None if one is None else one.currency for one in cells]]
        case "number":
            return [[None if one is None else str(one) for one in cells]]
        case "date":
            return [[None if one is None else one.isoformat() for one in cells]]
        case "datetime":
            return [[None if one is None else _utc_text(one) for one in cells]]
        case "duration":
            return [[None if one is None else _seconds(one) for one in cells]]
    return [_texts(cells if types <= {str, type(None)} else [None if one is None else to_text(one) for one in cells])]


def _texts(cells: Cells) -> Cells:
    joined = "".join(filter(None, cells))
    if ("\0" not in joined and joined.isascii()) or not _UNSTORABLE.search(joined):
        return cells
    return [text and _UNSTORABLE.sub("\ufffd", text) for text in cells]


def _utc_text(moment: datetime) -> str:
    return (moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment).isoformat(" ")


def _seconds(duration: timedelta) -> str:
    return str(Decimal(duration // timedelta(microseconds=1)) / 1_000_000)
