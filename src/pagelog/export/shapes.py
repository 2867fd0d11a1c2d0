"""Fixing what a wrapper leaves open: whether a field with no declared count is a value or a list."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pagelog.records.schema import Field, Record, Schema

Path = tuple[str, ...]


class Survey:
    """Looks at records as they pass, and then gives the schema with every count declared."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._lists: set[Path] = set()

    def add(self, record: Record) -> None:
        kind = self._schema.kind_of(record)
        self._look(record, kind, (kind.name,))

    def settled(self) -> Schema:
        return replace(self._schema, kinds=tuple(self._settled(kind, (kind.name,)) for kind in self._schema.kinds))

    def _look(self, record: Record, shape: Field, path: Path) -> None:
        for field in shape.fields:
            value = record.get(field.name)
            if isinstance(value, list):
                self._lists.add((*path, field.name))
            if field.fields:
                for member in as_list(value):
                    self._look(member, field, (*path, field.name))

    def _settled(self, field: Field, path: Path) -> Field:
        fields = tuple(self._settled(part, (*path, part.name)) for part in field.fields)
        count = "any" if path in self._lists and not field.is_list else field.count or "optional"
        return replace(field, fields=fields, count=count)


def is_settled(shape: Field) -> bool:
    return all(field.count is not None and is_settled(field) for field in shape.fields)


def untyped(schema: Schema) -> Schema:
    """The schema of raw records, in which every value is text."""

    def stripped(field: Field) -> Field:
        return replace(field, type=None, fields=tuple(map(stripped, field.fields)))

    return replace(schema, kinds=tuple(map(stripped, schema.kinds)))


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def free_name(wanted: str, taken: set[str]) -> str:
    """The wanted name, numbered if it is taken. It is then taken."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name
