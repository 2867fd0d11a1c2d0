"""Adapts a schema for output: infers undeclared counts from the records, and drops types for raw records."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pagelog.records.schema import Field, Record, Schema

Path = tuple[str, ...]


class CountInference:
    """Infers from the records whether each field with no declared count is a single value or a list."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._lists: set[Path] = set()

    def add(self, record: Record) -> None:
        kind = self._schema.kind_of(record)
        self._note_lists(record, kind, (kind.name,))

    def inferred_schema(self) -> Schema:
        return replace(self._schema, kinds=tuple(self._with_counts(kind, (kind.name,)) for kind in self._schema.kinds))

    def _note_lists(self, record: Record, shape: Field, path: Path) -> None:
        for field in shape.fields:
            value = record.get(field.name)
            if isinstance(value, list):
                self._lists.add((*path, field.name))
            if field.fields:
                for member in as_list(value):
                    self._note_lists(member, field, (*path, field.name))

    def _with_counts(self, field: Field, path: Path) -> Field:
        fields = tuple(self._with_counts(part, (*path, part.name)) for part in field.fields)
        count = "any" if path in self._lists and not field.is_list else field.count or "optional"
        return replace(field, fields=fields, count=count)


def has_declared_counts(shape: Field) -> bool:
    return all(field.count is not None and has_declared_counts(field) for field in shape.fields)


def untyped(schema: Schema) -> Schema:
    """The schema of raw records, in which every value is text."""

    def stripped(field: Field) -> Field:
        return replace(field, type=None, fields=tuple(map(stripped, field.fields)))

    return replace(schema, kinds=tuple(map(stripped, schema.kinds)))


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def unique_name(wanted: str, taken: set[str]) -> str:
    """Return the wanted name, numbered if it is taken, and add it to `taken`."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name
