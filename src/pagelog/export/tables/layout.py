"""Makes the tables and columns that are missing. It never drops or retypes, and touches only tables with our mark."""

from __future__ import annotations

import json
from typing import Any

from pagelog.export.tables.databases.database import Database, Stored, quoted
from pagelog.export.tables.model import SOURCE, URL, Column, Table, sql_name
from pagelog.export.tables.report import DatabaseError

FORMAT = 1

_OTHER_TABLE = "or load into another table with --table NAME"
_DECLARATIONS = {
    "text": "text",
    "integer": "integer",
    "decimal": "number",
    "date": "date",
    "datetime": "datetime",
    "bool": "bool",
}


def is_list_table(database: Database, name: str) -> bool:
    stored = database.describe(name)
    return stored is not None and _read_mark(stored).get("holds") == "values"


def prepare(database: Database, tables: list[Table]) -> None:
    """Check every table first, because MariaDB cannot roll a change of layout back."""
    existing = {table: stored for table in tables if (stored := database.describe(table.name))}
    for table, stored in existing.items():
        _check_mark(table, stored)
        _check_columns(table, stored)
        _check_lists(database, table, stored, existing)
    made = set(existing)
    for table in tables:
        if table not in made:
            made.add(table)
            database.create(table, _mark(table), [link for link in table.parents if link.parent in made])
    for table in tables:
        _extend(database, table)


def _mark(table: Table) -> dict[str, Any]:
    """What the table's comment holds: whatever must stay the same for its stored ids to mean the same."""
    key = [column.name for column in table.key] if table.identity == "natural" else list(table.shape.field.key)
    parents = [link.parent.name for link in table.parents if not link.recursive and table.identity != "natural"]
    holds = "records" if table.shape.members else "values"
    return {"pagelog": FORMAT, "holds": holds, "identity": table.identity, "key": key, "parents": sorted(parents)}


def _read_mark(stored: Stored) -> dict[str, Any]:
    try:
        mark = json.loads(stored.comment)
    except ValueError:
        return {}
    return mark if isinstance(mark, dict) and isinstance(mark.get("pagelog"), int) else {}


def _check_mark(table: Table, stored: Stored) -> None:
    mark, wanted = _read_mark(stored), _mark(table)
    if not mark:
        raise DatabaseError(
            f"{table.name} is a table that Pagelog did not make, so it is left alone; rename it, {_OTHER_TABLE}"
        )
    if mark["pagelog"] > FORMAT:
        raise DatabaseError(f"a newer Pagelog made the table {table.name}; upgrade Pagelog to load into it")
    if (mark["identity"], mark["key"]) != (wanted["identity"], wanted["key"]):
        old, new = (f"the key {', '.join(one['key'])}" if one["key"] else "no key" for one in (mark, wanted))
        mend = f"declare @key {table.shape.field.name}: {', '.join(mark['key'])}" if mark["key"] else "remove the key"
        mend = "use the DTD that made it" if mark["identity"] == "natural" else mend
        raise DatabaseError(f"the table {table.name} has {old}, but these records have {new}; {mend}, {_OTHER_TABLE}")
    if (mark["holds"], mark["parents"]) != (wanted["holds"], wanted["parents"]):
        raise DatabaseError(f"the table {table.name} was made for records of another shape; drop it, {_OTHER_TABLE}")
    table.name = stored.name


def _check_columns(table: Table, stored: Stored) -> None:
    for extra in (URL, SOURCE):
        if extra in stored.kinds and extra not in (column.name for column in table.values):
            table.need(extra, "text")
    for column in table.values:
        if (name := stored.find(column.name)) is None:
            continue
        column.name, kind = name, stored.kinds[name]
        if (column.kind, kind) == ("integer", "decimal"):
            column.kind = "decimal"
        elif column.kind != kind:
            raise DatabaseError(_retyped(table, column, stored))


def _retyped(table: Table, column: Column, stored: Stored) -> str:
    name = table.pattern_of(column)
    old = _DECLARATIONS.get(stored.kinds[column.name] or "")
    old = "money" if old == "number" and stored.find(f"{column.name}_currency") else old
    new = (column.shape and column.shape.field.type) or "text"
    keep = f"declare @field {name}: {old}" if old else "change its type back"
    return (
        f"the column {column.name} of {table.name} holds {old or 'another type'}, but the field is now {new}; "
        f'to keep it, {keep}; for a new column, add @rename {name}: "{name}_{new}"'
    )


def _check_lists(database: Database, table: Table, stored: Stored, existing: dict[Table, Stored]) -> None:
    """A field with no declared count that has filled a column does not move to a table by itself."""
    for link in table.children:
        shape, name = link.child.shape, stored.find(sql_name(link.field))
        if link.child in existing or shape.members or shape.field.is_list or name is None:
            continue
        if database.select(f"SELECT 1 FROM {quoted(table.name)} WHERE {quoted(name)} IS NOT NULL LIMIT 1"):
            declaration = " ".join(filter(None, [f"@field {link.field}:", shape.field.type, "any"]))
            raise DatabaseError(
                f"{link.field} now has several values in one record, but its column in {table.name} holds one; "
                f"declare {declaration} to store them in a table {link.child.name}"
            )


def _extend(database: Database, table: Table) -> None:
    stored = database.describe(table.name)
    missing = [column for column in table.columns if stored and stored.find(column.name) is None]
    for column in missing:
        if column not in table.inherited:
            database.add_column(table, column)
    for link in table.parents:
        if columns := [column for column in link.columns if column in missing]:
            database.add_link(link, columns)
            missing = [column for column in missing if column not in columns]
