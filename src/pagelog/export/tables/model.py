"""The tables that a load writes. A wrapper's patterns or a DTD's roles give them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal

from pagelog.errors import UsageError
from pagelog.export.tables.shapes import Shape
from pagelog.records.schema import VALUE

Kind = Literal["text", "integer", "decimal", "date", "datetime", "bool", "digest"]

# How a row is found again: by a digest of its key, by the key's own columns, or, with no key, by its values.
Identity = Literal["digest", "natural", "values"]

ID, POSITION, DEPTH, URL, SOURCE = "_id", "_position", "_depth", "_url", "_source"

_NAME_BYTES = 63  # PostgreSQL's limit. It is the lowest, so names are the same on every database.
_UNFIT_IN_NAMES = re.compile(r"[^\x20-\ud7ff\ue000-\uffff]| $")  # what MariaDB refuses
_SYSTEM_COLUMNS = ("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid")  # every PostgreSQL table has these
_KINDS: dict[str | None, Kind] = {
    "integer": "integer",
    "number": "decimal",
    "money": "decimal",
    "duration": "decimal",
    "date": "date",
    "datetime": "datetime",
    "bool": "bool",
}


@dataclass(eq=False, slots=True)
class Column:
    name: str
    kind: Kind
    shape: Shape | None = None  # the field whose values it holds, if it holds any
    part: int = 0  # 1 for money's currency


@dataclass(eq=False, slots=True)
class Link:
    """A foreign key: the child's `columns` hold the key of the parent that lists it under `field`."""

    parent: Table
    field: str
    child: Table
    columns: list[Column]
    recursive: bool = False


@dataclass(eq=False, slots=True)
class Table:
    name: str
    shape: Shape
    identity: Identity
    key: list[Column]
    values: list[Column]
    extras: list[Column] = field(default_factory=list)  # POSITION, DEPTH, URL and SOURCE, where they are needed
    parents: list[Link] = field(default_factory=list)
    children: list[Link] = field(default_factory=list)
    is_top: bool = False

    @property
    def inherited(self) -> list[Column]:
        return list(dict.fromkeys(column for link in self.parents for column in link.columns))

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys([*self.key, *self.inherited, *self.values, *self.extras]))

    def pattern_of(self, column: Column) -> str:
        """The name under which a wrapper declares a column's type. An object's own value has the object's."""
        name = column.shape.field.name if column.shape else column.name
        is_own = any((first.name, first.count) == (VALUE, "optional") for first in self.shape.field.fields[:1])
        return self.shape.field.name if name == VALUE and is_own else name

    def has(self, extra: str) -> bool:
        return any(column.name == extra for column in self.extras)

    def need(self, extra: str, kind: Kind = "integer") -> None:
        if not self.has(extra):
            self.extras.append(Column(extra, kind))

    def adopt(self, child: Table, member: str, columns: list[Column], recursive: bool = False) -> None:
        shared = {column.name: column for column in child.inherited}  # two parents may have one owner
        link = Link(self, member, child, [shared.get(column.name, column) for column in columns], recursive)
        self.children.append(link)
        child.parents.append(link)


def columns_of(shape: Shape) -> list[Column]:
    """The column of one value. Money has a second one for its currency."""
    name, kind = shape.field.name, _KINDS.get(shape.field.type, "text")
    column = Column(sql_name(name), kind, shape)
    if shape.field.type == "money":
        return [column, Column(sql_name(f"{name}_currency"), "text", shape, part=1)]
    return [column]


def sql_name(name: str) -> str:
    """The name as it is, if every database takes it. Otherwise its start, and a digest that keeps it apart."""
    fit = _UNFIT_IN_NAMES.sub("_", name)
    if name and fit == name and len(name.encode()) <= _NAME_BYTES:
        return f"{name}_" if name in _SYSTEM_COLUMNS else name
    tail = "_" + blake2b(name.encode(errors="replace"), digest_size=4).hexdigest()
    return fit.encode()[: _NAME_BYTES - len(tail)].decode(errors="ignore") + tail


def check_names(tables: list[Table], advice: str) -> None:
    """Refuse names that SQL would take for one."""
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
