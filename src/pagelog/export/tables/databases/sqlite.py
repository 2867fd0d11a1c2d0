"""SQLite, which has no decimal type.

A decimal is stored as a number where reading it back gives the same digits, so that SQL can compare and sum it.
A longer one is stored as its text. BLOB in a column's type keeps SQLite from rounding that text to a number.
"""

from __future__ import annotations

import re
import sqlite3
from pathlib import Path
from typing import Any

from pagelog.export.tables.canonical import plain_decimal
from pagelog.export.tables.columnar import Cells
from pagelog.export.tables.database_url import DatabaseUrl
from pagelog.export.tables.databases.base import (
    INTEGERS,
    LOCK_SECONDS,
    Database,
    ExistingTable,
    comment_of,
    quoted,
    references,
)
from pagelog.export.tables.model import ForeignKey, SqlColumn, SqlTable
from pagelog.export.tables.report import DatabaseError

_FLOAT_DIGITS = 15
_CACHE_KIB = 32_000
_METADATA = re.compile(r"\( /\* (\{.*?\}) \*/\n")


class Sqlite(Database):
    ERRORS = (sqlite3.Error,)
    TYPES = {
        "text": "TEXT",
        "integer": "INTEGER",
        "decimal": "DECIMAL BLOB",
        "date": "DATE",
        "datetime": "DATETIME",
        "bool": "BOOLEAN",
        "digest": "CHAR(32)",
    }
    DIFFERS = "{} IS NOT {}"

    def __init__(self, address: DatabaseUrl) -> None:
        file = Path(address.database).expanduser().absolute()
        self.connection = sqlite3.connect(file, timeout=LOCK_SECONDS, isolation_level=None)
        self.connection.executescript(f"PRAGMA foreign_keys = ON; PRAGMA cache_size = -{_CACHE_KIB}")

    def lock(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def for_driver(self, statement: str) -> str:
        return statement.replace("\0", "?")

    def describe(self, name: str) -> ExistingTable | None:
        found = self.select("SELECT name, sql FROM sqlite_master WHERE name = \0 COLLATE NOCASE", [name])
        if not found:
            return None
        kinds = {sql: kind for kind, sql in self.TYPES.items()}
        metadata, columns = (
            _METADATA.search(found[0][1] or ""),
            self.select("SELECT name, type FROM pragma_table_info(\0)", [name]),
        )
        return ExistingTable(
            found[0][0], metadata[1] if metadata else "", {column: kinds.get(sql.upper()) for column, sql in columns}
        )

    def create(self, table: SqlTable, metadata: dict[str, Any], links: list[ForeignKey]) -> None:
        body = self.table_body(table, table.parents)  # here a parent may come later
        self.execute(f"CREATE TABLE {quoted(table.name)} ( /* {comment_of(metadata)} */\n  {body}\n)")
        for link in table.parents:
            self.index(link)

    def add_link(self, link: ForeignKey, columns: list[SqlColumn]) -> None:
        child = link.child
        if len(link.columns) > 1:
            raise DatabaseError(
                f"SQLite cannot add the key of {link.parent.name} to {child.name}; drop that table first"
            )
        column = self.definition(child, columns[0])
        self.execute(f"ALTER TABLE {quoted(child.name)} ADD COLUMN {column} {references(link)}")
        self.index(link)

    def create_stage(self, name: str, table: SqlTable, extras: list[SqlColumn]) -> None:
        self.execute(f"PRAGMA temp.cache_size = -{_CACHE_KIB}")
        super().create_stage(name, table, extras)

    def adapt(self, table: SqlTable, column: SqlColumn, cells: Cells) -> Cells:
        if column.kind != "decimal":
            return super().adapt(table, column, cells)
        return [
            None
            if cell is None
            else float(cell)
            if len(text := str(cell)) <= _FLOAT_DIGITS and "E" not in text
            else _exact(text)
            for cell in cells
        ]


def _exact(number: str) -> int | float | str:
    text = plain_decimal(number)
    if "." not in text and len(text) < len(str(INTEGERS.start)) + 1 and int(text) in INTEGERS:
        return int(text)
    return float(text) if plain_decimal(repr(float(text))) == text else text


SYSTEM = Sqlite
