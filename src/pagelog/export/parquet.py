"""Parquet, with exact decimals and native lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pagelog.export.columns import OutputColumn, columns_of
from pagelog.export.schema import as_list
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Field, Schema
from pagelog.records.values import to_text

_ROW_GROUP = 20_000
_PRECISION = 38  # the most that all readers take
_MIN_SCALE = 2
_TYPES: dict[str | None, tuple[type, Callable[[], Any]]] = {
    "integer": (int, pa.int64),
    "number": (Decimal, lambda: pa.decimal128(_PRECISION, _MIN_SCALE)),
    "money": (Decimal, lambda: pa.decimal128(_PRECISION, _MIN_SCALE)),
    "date": (date, pa.date32),
    "datetime": (datetime, lambda: pa.timestamp("us")),
    "duration": (timedelta, lambda: pa.duration("us")),
    "bool": (bool, pa.bool_),
}


class ParquetWriter(SpoolingWriter):
    def finish(self) -> None:
        columns = [_ArrowColumn(column) for column in columns_of(self.counts.inferred_schema())]
        for record in self.spooled():
            for one in columns:
                one.measure(record)
        schema = pa.schema([(one.column.name, one.type()) for one in columns])
        records = self.spooled()
        with pq.ParquetWriter(self.stream, schema) as file:
            while group := list(islice(records, _ROW_GROUP)):
                arrays = [pa.array(list(map(one.cell, group)), one.type()) for one in columns]
                file.write_table(pa.Table.from_arrays(arrays, schema=schema))


class _ArrowColumn:
    """Finds the Arrow type that holds all of a column's values exactly, falling back to text."""

    def __init__(self, column: OutputColumn) -> None:
        self.column, field = column, column.field
        self._declared = None if column.part == "currency" or field.recurs or field.fields else field.type
        self._members = [] if field.recurs else [_ArrowColumn(inner) for inner in _columns_within(field)]
        self._fits, self._whole_digits, self._scale = self._declared in _TYPES, 0, _MIN_SCALE
        self._zoned: set[bool] = set()

    def measure(self, record: Any) -> None:
        for value in self._values(record):
            for member in self._members:
                member.measure(value)
            if self._fits:
                self._fits = isinstance(value, _TYPES[self._declared][0]) and self._takes(value)

    def _values(self, record: Any) -> Iterator[Any]:
        return (value for value in as_list(self.column.cell(record)) if value is not None)

    def _takes(self, value: object) -> bool:
        if isinstance(value, Decimal):
            self._whole_digits = max(self._whole_digits, value.adjusted() + 1)
            self._scale = max(self._scale, -int(value.as_tuple().exponent))
            return self._whole_digits + self._scale <= _PRECISION
        if isinstance(value, datetime):
            self._zoned.add(value.tzinfo is not None)
            return len(self._zoned) == 1
        if isinstance(value, timedelta):
            value = value // timedelta(microseconds=1)
        return not isinstance(value, int) or abs(value) < 2**63

    def type(self) -> Any:
        return pa.list_(self._value_type()) if self.column.field.is_list else self._value_type()

    def _value_type(self) -> Any:
        if self._members:
            return pa.struct([(member.column.name, member.type()) for member in self._members])
        if not self._fits:
            return pa.string()
        if self._scale > _MIN_SCALE:
            return pa.decimal128(_PRECISION, self._scale)
        return pa.timestamp("us", "UTC") if True in self._zoned else _TYPES[self._declared][1]()

    def cell(self, record: Any) -> Any:
        cell = self.column.cell(record)
        return list(map(self._value, cell)) if isinstance(cell, list) else self._value(cell)

    def _value(self, value: Any) -> Any:
        if value is None or self._fits:
            return value
        if self._members:
            return {member.column.name: member.cell(value) for member in self._members}
        return to_text(value).encode(errors="replace")


def _columns_within(field: Field) -> list[OutputColumn]:
    return columns_of(Schema((field,))) if field.fields else []
