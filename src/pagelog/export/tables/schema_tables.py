"""Derives tables from a wrapper's schema: one for each kind of record, nested object and list."""

from __future__ import annotations

from collections.abc import Callable

from pagelog.export.tables.model import (
    DEPTH,
    ID,
    POSITION,
    URL,
    FieldShape,
    SqlColumn,
    SqlTable,
    check_names,
    columns_of,
    sql_name,
)


class SchemaTables:
    """Builds `tables`. `exists` tells whether an earlier load made a table of that name for a field's list."""

    def __init__(self, kinds: list[FieldShape], name: str | None, exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._tables: dict[FieldShape, SqlTable] = {}
        for kind in kinds:
            own = kind.field.name
            table = self._table(kind, own if name is None else name if len(kinds) == 1 else f"{name}_{own}")
            table.is_top = True
            if table.identity == "values" and not table.values:
                table.ensure_extra(URL, "text")  # nothing else tells one page's lists from another's
        self.tables = list(self._tables.values())
        check_names(self.tables, 'give one of the fields another name, with @rename FIELD: "NAME"')

    def _table(self, shape: FieldShape, name: str) -> SqlTable:
        if shape.field.key and shape.members:
            table = SqlTable(sql_name(name), shape, "digest", [SqlColumn(ID, "digest")], [])
        else:
            table = SqlTable(sql_name(name), shape, "values", [SqlColumn(ID, "integer")], [])
        self._tables[shape] = table
        if not shape.members:
            table.values = columns_of(shape)
        for member, inner in shape.members.items():
            self._add(table, member, inner, f"{name}_{member}")
        return table

    def _add(self, table: SqlTable, member: str, shape: FieldShape, child_name: str) -> None:
        if shape in self._tables:
            child = self._tables[shape]
            link = SqlColumn(sql_name(f"_{member}_of{'' if child is table else '_' + table.name}"), table.key[0].kind)
            table.add_child(child, member, [link], recursive=True)
            child.ensure_extra(POSITION)
            child.ensure_extra(DEPTH)
        elif self._is_table(shape, sql_name(child_name)):
            child = self._table(shape, child_name)
            table.add_child(child, member, [SqlColumn("_parent", table.key[0].kind)])
            child.ensure_extra(POSITION)
        else:
            table.values += columns_of(shape)

    def _is_table(self, shape: FieldShape, name: str) -> bool:
        if shape.members or shape.field.is_list or shape.has_lists:
            return True
        return shape.field.count is None and self._exists(name)
