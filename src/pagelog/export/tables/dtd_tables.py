"""Derives tables from a DTD's ROLE attributes, and converts its elements to records.

A weak entity's or a relation's key starts with that of the entity around it. A strong entity keeps that key beside its
own. An inherited column is prefixed once, by the entity that declares it.
"""

from __future__ import annotations

from typing import Any

from pagelog.errors import WrapperError
from pagelog.export.tables.model import ID, POSITION, FieldShape, SqlColumn, SqlTable, check_names, columns_of, sql_name
from pagelog.records.schema import VALUE, Count, Field, Record
from pagelog.wondel.dtd import Declaration, Dtd

_MODEL_ATTRIBUTES = ("ROLE", "PREFIX")
_LISTS = ("many", "any")
_MAX_TABLES = 500


class DtdTables:
    """Builds `tables` from a DTD. `kinds` holds the tables of the root's children, by element name."""

    def __init__(self, dtd: Dtd, prefix: str | None) -> None:
        self._dtd, self._prefix = dtd, f"{prefix}_" if prefix else ""
        self._strong: dict[str, SqlTable] = {}
        self.tables: list[SqlTable] = []
        self.kinds = {one.name: self._strong_table(one) for one, _ in self._children(dtd.elements[dtd.root])}
        if not self.kinds:
            raise WrapperError(f"its root {dtd.root} holds no elements, so it describes no table", name=dtd.name)
        for table in self.kinds.values():
            table.is_top = True
        check_names(self.tables, f"give one of the elements another name in {dtd.name}")

    def record_of(self, element: Any) -> Record:
        """Convert an element to a record, keyed by the members of its table's shape."""
        declared = self._dtd.elements[element.tag]
        record: Record = {name: element.get(own, default) for name, own, default in _attributes(declared)}
        if declared.has_text:
            record[VALUE] = " ".join("".join(element.xpath("text()")).split()) or None
        for child in element.iterchildren("*"):
            inner, count = self._dtd.elements[child.tag], declared.children[child.tag]
            if _is_row(inner, count):
                record.setdefault(child.tag, []).append(self.record_of(child))
            elif count in _LISTS:
                record.setdefault(child.tag, []).append(_text(child))
            else:
                record[child.tag] = _text(child)
                record |= {f"{child.tag}_{own}": child.get(own, default) for _, own, default in _attributes(inner)}
        return record

    def _children(self, declared: Declaration) -> list[tuple[Declaration, Count]]:
        known = self._dtd.elements
        return [(known[name], count) for name, count in declared.children.items() if name in known]

    def _strong_table(self, declared: Declaration) -> SqlTable:
        if declared.name not in self._strong:
            self._strong[declared.name] = table = self._table(declared, declared.name, [], single=False)
            self._add_children(table, declared, (declared.name,))
        return self._strong[declared.name]

    def _table(self, declared: Declaration, name: str, inherited: list[SqlColumn], single: bool) -> SqlTable:
        members = {one: FieldShape(Field(one, count="optional")) for one in self._value_names(declared)}
        columns = {one: columns_of(shape)[0] for one, shape in members.items()}
        own = [columns[one] for one in self._key_names(declared)]
        shape = FieldShape(Field(declared.name), members)
        if own or single:
            return self._keep(SqlTable(name, shape, "natural", inherited + own, list(columns.values())))
        return self._keep(SqlTable(name, shape, "values", [SqlColumn(ID, "integer")], list(columns.values())))

    def _keep(self, table: SqlTable) -> SqlTable:
        if len(self.tables) == _MAX_TABLES:
            raise WrapperError(f"it describes more than {_MAX_TABLES} tables", name=self._dtd.name)
        table.name = sql_name(self._prefix + table.name)
        self.tables.append(table)
        return table

    def _value_names(self, declared: Declaration) -> list[str]:
        names = [VALUE] if declared.has_text else []
        for child, count in self._children(declared):
            if not _is_row(child, count) and count not in _LISTS:
                names += [child.name, *(f"{child.name}_{own}" for _, own, _ in _attributes(child))]
        return names + [name for name, _, _ in _attributes(declared)]

    def _key_names(self, declared: Declaration) -> list[str]:
        children = self._children(declared)
        primary = [child.name for child, _ in children if child.role == "PRIMARYKEY"]
        if repeated := [name for name in primary if declared.children[name] in _LISTS]:
            reason = f"{declared.name} may hold several {repeated[0]}, which is a PRIMARYKEY; a key has one value"
            raise WrapperError(reason, name=self._dtd.name)
        if primary or declared.role != "RELATION":
            return primary
        return [child.name for child, count in children if child.role == "FOREIGNKEY" and count == "one"]

    def _add_children(self, table: SqlTable, declared: Declaration, owners: tuple[str, ...]) -> None:
        for inner, count in self._children(declared):
            if not _is_row(inner, count) and count not in _LISTS:
                continue
            inherited = [_inherited(column, table) for column in table.key]
            if not _is_row(inner, count):
                shape = FieldShape(Field(inner.name, count=count))
                name = f"{declared.name}_{inner.name}"
                child = self._keep(SqlTable(name, shape, "values", [SqlColumn(ID, "integer")], columns_of(shape)))
            elif inner.role == "STRONGENTITY":
                child = self._strong_table(inner)
            else:
                child = self._weak_table(inner, inherited, count not in _LISTS, owners)
            if child.identity == "values":
                child.ensure_extra(POSITION)
            table.shape.members[inner.name] = child.shape
            table.add_child(child, inner.name, inherited)

    def _weak_table(
        self, declared: Declaration, key: list[SqlColumn], single: bool, owners: tuple[str, ...]
    ) -> SqlTable:
        if declared.name in owners:
            reason = f"{declared.name} holds itself, so its key would have no end; give it the ROLE STRONGENTITY"
            raise WrapperError(reason, name=self._dtd.name)
        # Under each owner it has another key, and so another table.
        name = "_".join((*owners, declared.name)) if self._has_several_owners(declared.name) else declared.name
        table = self._table(declared, name, key, single)
        self._add_children(table, declared, (*owners, declared.name))
        return table

    def _has_several_owners(self, name: str) -> bool:
        holders = [one for one in self._dtd.elements.values() if name in one.children]
        if len(holders) > 1 or holders[0].role == "STRONGENTITY" or holders[0].name == self._dtd.root:
            return len(holders) > 1
        return self._has_several_owners(holders[0].name)


def _is_row(declared: Declaration, count: Count) -> bool:
    """Whether an element gets a row: an entity, a group of elements, or a list's item with attributes."""
    is_group = declared.role == "REGULAR" and bool(declared.children) and not declared.has_text
    return declared.is_entity or is_group or (count in _LISTS and bool(_attributes(declared)))


def _attributes(declared: Declaration) -> list[tuple[str, str, str | None]]:
    """The XML attributes that hold data: each one's member, its own name and its default."""
    taken = {name.lower() for name in (*declared.children, *([VALUE] if declared.has_text else []))}
    return [
        (f"{declared.name}_{name}" if name.lower() in taken else name, name, default)
        for name, default in declared.attributes.items()
        if name not in _MODEL_ATTRIBUTES
    ]


def _inherited(column: SqlColumn, owner: SqlTable) -> SqlColumn:
    is_own = column in owner.values or column.name == ID
    return SqlColumn(sql_name(f"{owner.shape.field.name}_{column.name}") if is_own else column.name, column.kind)


def _text(element: Any) -> str | None:
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return text.strip() or None
