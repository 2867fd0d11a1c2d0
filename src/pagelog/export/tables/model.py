"""The model of the tables that a load writes, built from a wrapper's schema or from a DTD."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Literal

from pagelog.errors import UsageError
from pagelog.records.schema import VALUE, Field

SqlType = Literal["text", "integer", "decimal", "date", "datetime", "bool", "digest"]

# How a row is found again: by a digest of its key, by the key's own columns, or, with no key, by its values.
Identity = Literal["digest", "natural", "values"]

ID, POSITION, DEPTH, URL, SOURCE, SITE = "_id", "_position", "_depth", "_url", "_source", "_site"

_NAME_BYTES = 63  # PostgreSQL's limit. It is the lowest, so names are the same on every database.
_UNFIT_IN_NAMES = re.compile(r"[^\x20-\ud7ff\ue000-\uffff]| $")  # what MariaDB refuses
_SYSTEM_COLUMNS = ("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid")  # every PostgreSQL table has these
_KINDS: dict[str | None, SqlType] = {
    "integer": "integer",
    "number": "decimal",
    "money": "decimal",
    "duration": "decimal",
    "date": "date",
    "datetime": "datetime",
    "bool": "bool",
}


@dataclass(eq=False, slots=True)
class FieldShape:
    """A field as a node of a graph, in which a recursive field points back to the object that it repeats.

    It is an object if it has members, and else a value. Packing sets the two flags, which only the records can tell.
    """

    field: Field
    members: dict[str, FieldShape] = dataclasses.field(default_factory=dict)
    has_lists: bool = False  # some record had a list here
    is_time_relative: bool = False  # some value depends on when it was read, as "2 days ago" does


def shape_of(of: Field, raw: bool, enclosing: tuple[FieldShape, ...] = ()) -> FieldShape:
    if of.recurs is not None:
        return next(shape for shape in reversed(enclosing) if shape.field.name == of.recurs)
    shape = FieldShape(replace(of, type=None) if raw else of)
    shape.members = {member.name: shape_of(member, raw, (*enclosing, shape)) for member in of.fields}
    return shape


@dataclass(eq=False, slots=True)
class SqlColumn:
    name: str
    kind: SqlType
    shape: FieldShape | None = None  # the field whose values it holds, if it holds any
    part: int = 0  # 1 for money's currency


@dataclass(eq=False, slots=True)
class ForeignKey:
    """A foreign key: the child's `columns` hold the key of the parent that lists it under `field`."""

    parent: SqlTable
    field: str
    child: SqlTable
    columns: list[SqlColumn]
    recursive: bool = False


@dataclass(eq=False, slots=True)
class SqlTable:
    name: str
    shape: FieldShape
    identity: Identity
    key: list[SqlColumn]
    values: list[SqlColumn]
    extras: list[SqlColumn] = dataclasses.field(
        default_factory=list
    )  # POSITION, DEPTH, URL, SOURCE and SITE, where they are needed
    parents: list[ForeignKey] = dataclasses.field(default_factory=list)
    children: list[ForeignKey] = dataclasses.field(default_factory=list)
    is_top: bool = False

    @property
    def inherited(self) -> list[SqlColumn]:
        return list(dict.fromkeys(column for link in self.parents for column in link.columns))

    @property
    def columns(self) -> list[SqlColumn]:
        return list(dict.fromkeys([*self.key, *self.inherited, *self.values, *self.extras]))

    def pattern_of(self, column: SqlColumn) -> str:
        """The name under which a wrapper declares a column's type. For an object's own value, that is the object's."""
        name = column.shape.field.name if column.shape else column.name
        is_own = any((first.name, first.count) == (VALUE, "optional") for first in self.shape.field.fields[:1])
        return self.shape.field.name if name == VALUE and is_own else name

    def has_extra(self, extra: str) -> bool:
        return any(column.name == extra for column in self.extras)

    def ensure_extra(self, extra: str, kind: SqlType = "integer") -> None:
        if not self.has_extra(extra):
            self.extras.append(SqlColumn(extra, kind))

    def add_child(self, child: SqlTable, member: str, columns: list[SqlColumn], recursive: bool = False) -> None:
        shared = {column.name: column for column in child.inherited}  # two parents may have one owner
        link = ForeignKey(self, member, child, [shared.get(column.name, column) for column in columns], recursive)
        self.children.append(link)
        child.parents.append(link)


def columns_of(shape: FieldShape) -> list[SqlColumn]:
    """The column of one value. Money has a second one for its currency."""
    name, kind = shape.field.name, _KINDS.get(shape.field.type, "text")
    column = SqlColumn(sql_name(name), kind, shape)
    if shape.field.type == "money":
        return [column, SqlColumn(sql_name(f"{name}_currency"), "text", shape, part=1)]
    return [column]


def sql_name(name: str) -> str:
    """The name unchanged if every database accepts it. Otherwise a cleaned prefix of it, with a hash."""
    fit = _UNFIT_IN_NAMES.sub("_", name)
    if name and fit == name and len(name.encode()) <= _NAME_BYTES:
        return f"{name}_" if name in _SYSTEM_COLUMNS else name
    tail = "_" + blake2b(name.encode(errors="replace"), digest_size=4).hexdigest()
    return fit.encode()[: _NAME_BYTES - len(tail)].decode(errors="ignore") + tail


def check_names(tables: list[SqlTable], advice: str) -> None:
    """Raise if two tables, or two columns of a table, have the same name ignoring case."""
    if name := _repeated(table.name for table in tables):
        raise UsageError(f"two tables would be named {name}; {advice}")
    for table in tables:
        if name := _repeated(column.name for column in table.columns):
            raise UsageError(f"two columns of the table {table.name} would be named {name}; {advice}")


def _repeated(names: Iterable[str]) -> str | None:
    seen: set[str] = set()
    for name in names:
        if name.lower() in seen:
            return name
        seen.add(name.lower())
    return None
