"""Flattens records into columns: one for each field of an object, and two for money."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from pagelog.export.schema import Path, as_list, unique_name
from pagelog.records.schema import PATTERN, VALUE, Count, Field, Record, Schema
from pagelog.records.values import Money


@dataclass(frozen=True, slots=True)
class OutputColumn:
    name: str
    field: Field
    path: Path
    part: Literal["amount", "currency"] | None = None
    kind: str | None = None  # where kinds differ on a field of one name, each has its own column

    def cell(self, record: Record) -> Any:
        if self.kind is not None and record[PATTERN] != self.kind:
            return None
        value: Any = record
        for name in self.path:
            if value is None or name not in value:
                return None
            value = value[name]
        if self.field.is_list:
            return [self._part_of(member) for member in as_list(value)]
        return self._part_of(value) if self.part else value

    def _part_of(self, value: object) -> object:
        if self.part and isinstance(value, Money):
            return getattr(value, self.part)
        return None if self.part == "currency" else value


def columns_of(schema: Schema, split_money: bool = True) -> list[OutputColumn]:
    """The columns of a schema whose counts are all declared. Kinds of record share the columns they have in common."""
    by_kind = {kind.name: list(_columns(kind, (), split_money)) for kind in schema.kinds}
    signatures: dict[Path, set[Field]] = {}
    for column in (column for columns in by_kind.values() for column in columns):
        signatures.setdefault(column.path, set()).add(_signature(column.field))
    merged: dict[object, OutputColumn] = (
        {PATTERN: OutputColumn(PATTERN, Field(PATTERN), (PATTERN,))} if len(by_kind) > 1 else {}
    )
    for kind, columns in by_kind.items():
        for column in columns:
            own = (
                replace(column, name=f"{kind}.{column.name}", kind=kind) if len(signatures[column.path]) > 1 else column
            )
            merged.setdefault((own.kind, own.path, own.part), own)
    return _with_unique_names(list(merged.values()))


def _columns(shape: Field, path: Path, split_money: bool) -> Iterator[OutputColumn]:
    for field in shape.fields:
        place = (*path, field.name)
        name = ".".join(path if path and field.name == VALUE else place)
        if field.fields and not field.is_list and not field.recurs:
            yield from _columns(field, place, split_money)
        elif field.type == "money" and not field.fields and not field.recurs and split_money:
            yield OutputColumn(name, field, place, "amount")
            yield OutputColumn(f"{name}_currency", field, place, "currency")
        else:
            yield OutputColumn(name, field, place)


def _signature(field: Field) -> Field:
    """A field reduced to what must agree for two kinds of record to share its column."""
    count: Count | None = "any" if field.is_list else None
    return Field(field.name, field.type or "text", count, tuple(map(_signature, field.fields)), recurs=field.recurs)


def _with_unique_names(columns: list[OutputColumn]) -> list[OutputColumn]:
    """Number duplicate names. Currency columns go last, so a field called price_currency keeps its name."""
    taken: set[str] = set()
    order = sorted(range(len(columns)), key=lambda place: columns[place].part == "currency")
    names = {place: unique_name(columns[place].name, taken) for place in order}
    return [replace(column, name=names[place]) for place, column in enumerate(columns)]
