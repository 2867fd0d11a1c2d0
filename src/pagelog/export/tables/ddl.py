"""Creates missing tables and columns. It never drops or retypes any, and touches only tables that Pagelog made."""

from __future__ import annotations

import json
from typing import Any

from pagelog.errors import Hint
from pagelog.export.tables.databases.base import Database, ExistingTable, quoted
from pagelog.export.tables.model import SOURCE, URL, SqlColumn, SqlTable, sql_name
from pagelog.export.tables.report import DatabaseError

FORMAT = 1

_OTHER_TABLE = "or load into another table"
_TABLE_HINT = Hint(f"{_OTHER_TABLE} with --table NAME", replaces=_OTHER_TABLE)
_DECLARATIONS = {
    "text": "text",
    "integer": "integer",
    "decimal": "number",
    "date": "date",
    "datetime": "datetime",
    "bool": "bool",
}


def is_list_table(database: Database, name: str) -> bool:
    """Whether an earlier load made a table of this name for a list of values."""
    stored = database.describe(name)
    return stored is not None and _read_metadata(stored).get("holds") == "values"


def prepare(database: Database, tables: list[SqlTable]) -> None:
    """Create and extend the tables. All are checked first, because MariaDB cannot roll back DDL."""
    existing = {table: stored for table in tables if (stored := database.describe(table.name))}
    for table, stored in existing.items():
        _check_metadata(table, stored)
        _check_columns(table, stored)
        _check_lists(database, table, stored, existing)
    made = set(existing)
    for table in tables:
        if table not in made:
            made.add(table)
            database.create(table, _metadata(table), [link for link in table.parents if link.parent in made])
    for table in tables:
        _add_missing_columns(database, table)


def _metadata(table: SqlTable) -> dict[str, Any]:
    """The metadata for a table's comment: everything that must stay the same for its stored ids to stay valid."""
    key = [column.name for column in table.key] if table.identity == "natural" else list(table.shape.field.key)
    parents = [link.parent.name for link in table.parents if not link.recursive and table.identity != "natural"]
    holds = "records" if table.shape.members else "values"
    return {"pagelog": FORMAT, "holds": holds, "identity": table.identity, "key": key, "parents": sorted(parents)}


def _read_metadata(stored: ExistingTable) -> dict[str, Any]:
    try:
        metadata = json.loads(stored.comment)
    except ValueError:
        return {}
    return metadata if isinstance(metadata, dict) and isinstance(metadata.get("pagelog"), int) else {}


def _check_metadata(table: SqlTable, stored: ExistingTable) -> None:
    metadata, wanted = _read_metadata(stored), _metadata(table)
    if not metadata:
        raise DatabaseError(
            f"{table.name} is a table that Pagelog did not make, so it is left alone; rename it, {_OTHER_TABLE}",
            hint=_TABLE_HINT,
        )
    if metadata["pagelog"] > FORMAT:
        raise DatabaseError(f"a newer Pagelog made the table {table.name}; upgrade Pagelog to load into it")
    if (metadata["identity"], metadata["key"]) != (wanted["identity"], wanted["key"]):
        old, new = (f"the key {', '.join(one['key'])}" if one["key"] else "no key" for one in (metadata, wanted))
        advice = (
            f"declare @key {table.shape.field.name}: {', '.join(metadata['key'])}"
            if metadata["key"]
            else "remove the key"
        )
        advice = "use the DTD that made it" if metadata["identity"] == "natural" else advice
        raise DatabaseError(
            f"the table {table.name} has {old}, but these records have {new}; {advice}, {_OTHER_TABLE}",
            hint=_TABLE_HINT,
        )
    if (metadata["holds"], metadata["parents"]) != (wanted["holds"], wanted["parents"]):
        raise DatabaseError(
            f"the table {table.name} was made for records of another shape; drop it, {_OTHER_TABLE}", hint=_TABLE_HINT
        )
    table.name = stored.name


def _check_columns(table: SqlTable, stored: ExistingTable) -> None:
    for extra in (URL, SOURCE):
        if extra in stored.kinds and extra not in (column.name for column in table.values):
            table.ensure_extra(extra, "text")
    for column in table.values:
        if (name := stored.find(column.name)) is None:
            continue
        column.name, kind = name, stored.kinds[name]
        if (column.kind, kind) == ("integer", "decimal"):
            column.kind = "decimal"
        elif column.kind != kind:
            raise DatabaseError(_type_change_message(table, column, stored))


def _type_change_message(table: SqlTable, column: SqlColumn, stored: ExistingTable) -> str:
    name = table.pattern_of(column)
    old = _DECLARATIONS.get(stored.kinds[column.name] or "")
    old = "money" if old == "number" and stored.find(f"{column.name}_currency") else old
    new = (column.shape and column.shape.field.type) or "text"
    keep = f"declare @field {name}: {old}" if old else "change its type back"
    return (
        f"the column {column.name} of {table.name} holds {old or 'another type'}, but the field is now {new}; "
        f'to keep it, {keep}; for a new column, add @rename {name}: "{name}_{new}"'
    )


def _check_lists(
    database: Database, table: SqlTable, stored: ExistingTable, existing: dict[SqlTable, ExistingTable]
) -> None:
    """Raise if a field with no declared count has become a list while its old column holds values."""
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


def _add_missing_columns(database: Database, table: SqlTable) -> None:
    stored = database.describe(table.name)
    missing = [column for column in table.columns if stored and stored.find(column.name) is None]
    for column in missing:
        if column not in table.inherited:
            database.add_column(table, column)
    for link in table.parents:
        if columns := [column for column in link.columns if column in missing]:
            database.add_link(link, columns)
            missing = [column for column in missing if column not in columns]
