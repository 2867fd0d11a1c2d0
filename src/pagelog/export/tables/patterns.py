"""The tables of a wrapper's patterns: one for each kind of record, nested object and list."""

from __future__ import annotations

from collections.abc import Callable

from pagelog.export.tables.model import DEPTH, ID, POSITION, URL, Column, Table, check_names, columns_of, sql_name
from pagelog.export.tables.shapes import Shape


class Patterns:
    """`exists` tells whether an earlier load made a table of that name for a field's list."""

    def __init__(self, kinds: list[Shape], name: str | None, exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._tables: dict[Shape, Table] = {}
        for kind in kinds:
            own = kind.field.name
            table = self._table(kind, own if name is None else name if len(kinds) == 1 else f"{name}_{own}")
            table.is_top = True
            if table.identity == "values" and not table.values:
                table.need(URL, "text")  # nothing else tells one page's lists from another's
        self.tables = list(self._tables.values())
        check_names(self.tables, 'give one of the fields another name, with @rename FIELD: "NAME"')

    def _table(self, shape: Shape, name: str) -> Table:
        if shape.field.key and shape.members:
            table = Table(sql_name(name), shape, "digest", [Column(ID, "digest")], [])
        else:
            table = Table(sql_name(name), shape, "values", [Column(ID, "integer")], [])
        self._tables[shape] = table
        if not shape.members:
            table.values = columns_of(shape)
        for member, inner in shape.members.items():
            self._add(table, member, inner, f"{name}_{member}")
        return table

    def _add(self, table: Table, member: str, shape: Shape, child_name: str) -> None:
        if shape in self._tables:
            child = self._tables[shape]
            link = Column(sql_name(f"_{member}_of{'' if child is table else '_' + table.name}"), table.key[0].kind)
            table.adopt(child, member, [link], recursive=True)
            child.need(POSITION)
            child.need(DEPTH)
        elif self._is_table(shape, sql_name(child_name)):
            child = self._table(shape, child_name)
            table.adopt(child, member, [Column("_parent", table.key[0].kind)])
            child.need(POSITION)
        else:
            table.values += columns_of(shape)

    def _is_table(self, shape: Shape, name: str) -> bool:
        if shape.members or shape.field.is_list or shape.repeats:
            return True
        return shape.field.count is None and self._exists(name)
