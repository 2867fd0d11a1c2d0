"""SQLite, which has no decimal type.

A decimal is stored as a number where reading it back gives the same digits, so that SQL can compare and sum it.
A longer one is stored as its text. BLOB in a column's type keeps SQLite from rounding that text to a number.
"""

from __future__ import annotations

import re
import sqlite3
from pathlib import Path
from typing import Any

from pagelog.export.tables.address import Address
from pagelog.export.tables.databases.database import (
    INTEGERS,
    LOCK_SECONDS,
    Database,
    Stored,
    comment_of,
    quoted,
    references,
)
from pagelog.export.tables.model import Column, Link, Table
from pagelog.export.tables.packing import Cells
from pagelog.export.tables.report import DatabaseError
from pagelog.export.tables.sameness import shortest

_FLOAT_DIGITS = 15
_CACHE_KIB = 32_000
_MARK = re.compile(r"\( /\* (\{.*?\}) \*/\n")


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

    def __init__(self, address: Address) -> None:
        file = Path(address.database).expanduser().absolute()
        self.connection = sqlite3.connect(file, timeout=LOCK_SECONDS, isolation_level=None)
        self.connection.executescript(f"PRAGMA foreign_keys = ON; PRAGMA cache_size = -{_CACHE_KIB}")

    def lock(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def for_driver(self, statement: str) -> str:
        return statement.replace("\0", "?")

    def describe(self, name: str) -> Stored | None:
        found = self.select("SELECT name, sql FROM sqlite_master WHERE name = \0 COLLATE NOCASE", [name])
        if not found:
            return None
        kinds = {sql: kind for kind, sql in self.TYPES.items()}
        mark, columns = (
            _MARK.search(found[0][1] or ""),
            self.select("SELECT name, type FROM pragma_table_info(\0)", [name]),
        )
        return Stored(found[0][0], mark[1] if mark else "", {column: kinds.get(sql.upper()) for column, sql in columns})

    def create(self, table: Table, mark: dict[str, Any], links: list[Link]) -> None:
        body = self.body(table, table.parents)  # here a parent may come later
        self.execute(f"CREATE TABLE {quoted(table.name)} ( /* {comment_of(mark)} */\n  {body}\n)")
        for link in table.parents:
            self.index(link)

    def add_link(self, link: Link, columns: list[Column]) -> None:
        child = link.child
        if len(link.columns) > 1:
            raise DatabaseError(
                f"SQLite cannot add the key of {link.parent.name} to {child.name}; drop that table first"
            )
        column = self.definition(child, columns[0])
        self.execute(f"ALTER TABLE {quoted(child.name)} ADD COLUMN {column} {references(link)}")
        self.index(link)

    def create_stage(self, name: str, table: Table, extras: list[Column]) -> None:
        self.execute(f"PRAGMA temp.cache_size = -{_CACHE_KIB}")
        super().create_stage(name, table, extras)

    def fit(self, table: Table, column: Column, cells: Cells) -> Cells:
        if column.kind != "decimal":
            return super().fit(table, column, cells)
        return [
            None
            if cell is None
            else float(cell)
            if len(text := str(cell)) <= _FLOAT_DIGITS and "E" not in text
            else _exact(text)
            for cell in cells
        ]


def _exact(number: str) -> int | float | str:
    text = shortest(number)
    if "." not in text and len(text) < len(str(INTEGERS.start)) + 1 and int(text) in INTEGERS:
        return int(text)
    return float(text) if shortest(repr(float(text))) == text else text


SYSTEM = Sqlite
