"""MariaDB and MySQL, through PyMySQL. They commit each change of layout at once, so a failed load takes those back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pymysql

from pagelog.errors import UsageError
from pagelog.export.tables.address import Address
from pagelog.export.tables.databases.database import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    Database,
    Stored,
    comment_of,
    foreign_key,
    link_index,
    link_name,
    listed,
    quoted,
    refuse,
)
from pagelog.export.tables.model import Column, Kind, Link, Table
from pagelog.export.tables.packing import Cells
from pagelog.export.tables.report import DatabaseError
from pagelog.export.tables.sameness import shortest

_WHOLE_DIGITS, _FRACTION_DIGITS = 35, 30
_KEY_CHARACTERS = 760  # an index holds 3072 bytes, and a character may take four
_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_cert", "ssl_verify_identity", "charset")
_KINDS: dict[str, Kind] = {
    "longtext": "text",
    "varchar": "text",
    "bigint": "integer",
    "decimal(65,30)": "decimal",
    "date": "date",
    "datetime(6)": "datetime",
    "tinyint": "bool",
}


class Mysql(Database):
    ERRORS = (pymysql.Error,)
    TYPES = {
        "text": "LONGTEXT",
        "integer": "BIGINT",
        "decimal": f"DECIMAL({_WHOLE_DIGITS + _FRACTION_DIGITS}, {_FRACTION_DIGITS})",
        "date": "DATE",
        "datetime": "DATETIME(6)",
        "bool": "BOOLEAN",
        "digest": "CHAR(32) CHARACTER SET ascii COLLATE ascii_bin",
    }
    DIFFERS = "NOT ({} <=> {})"
    DROP_TEMPORARY = "DROP TEMPORARY TABLE"  # a plain DROP would commit

    def __init__(self, address: Address) -> None:
        if unknown := sorted(address.options.keys() - _OPTIONS):
            raise UsageError(f"the database URL has the option {unknown[0]}; it may have {', '.join(_OPTIONS)}")
        self.connection = pymysql.connect(
            host=address.host,
            port=address.port or 0,
            user=address.user,
            password=(address.password or "").encode(),
            database=address.database,
            connect_timeout=CONNECT_SECONDS,
            sql_mode="ANSI_QUOTES,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION",
            **{**address.options, "charset": "utf8mb4"},
        )
        # Only these collations tell apart texts that differ in case, accents or closing spaces.
        collation = "utf8mb4_nopad_bin" if "MariaDB" in self.connection.get_server_info() else "utf8mb4_0900_bin"
        self._settings = f"ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE {collation}"
        self._undoing: list[str] = []

    def lock(self) -> None:
        if self.select(f"SELECT GET_LOCK(LEFT(CONCAT('pagelog ', DATABASE()), 64), {LOCK_SECONDS})") != [(1,)]:
            raise DatabaseError(f"another load has been writing to this database for {LOCK_SECONDS} seconds")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with super().transaction():
                yield
                self._undoing.clear()  # once a commit may have arrived, the new tables hold data
        finally:
            with suppress(pymysql.Error):  # the first error is the one to report
                self.connection.rollback()
                for statement in reversed(self._undoing):
                    self.execute(statement)

    def describe(self, name: str) -> Stored | None:
        where = "WHERE table_schema = DATABASE() AND table_name = \0"
        found = self.select(f"SELECT table_comment FROM information_schema.tables {where}", [name])
        if not found:
            return None
        columns = self.select(
            f"SELECT column_name, data_type, column_type FROM information_schema.columns {where}", [name]
        )
        return Stored(name, found[0][0], {column: _KINDS.get(sql) or _KINDS.get(full) for column, sql, full in columns})

    def type_of(self, table: Table, column: Column) -> str:
        return f"VARCHAR({_key_width(table)})" if _is_text_key(table, column) else self.TYPES[column.kind]

    def create(self, table: Table, mark: dict[str, Any], links: list[Link]) -> None:
        indexes = "".join(f", INDEX {link_name(link)} ({link_index(link)})" for link in links)
        body = self.body(table, links) + indexes
        self.execute(f"CREATE TABLE {quoted(table.name)} ({body}) {self._settings} COMMENT = \0", [comment_of(mark)])
        self._undoing.append(f"DROP TABLE {quoted(table.name)}")

    def add_column(self, table: Table, column: Column) -> None:
        super().add_column(table, column)
        self._undoing.append(f"ALTER TABLE {quoted(table.name)} DROP COLUMN {quoted(column.name)}")

    def add_link(self, link: Link, columns: list[Column]) -> None:
        alter, name = f"ALTER TABLE {quoted(link.child.name)}", link_name(link)
        added = "".join(f"ADD COLUMN {self.definition(link.child, column)}, " for column in columns)
        self.execute(f"{alter} {added}ADD INDEX {name} ({link_index(link)}), ADD {foreign_key(link)}")
        self._undoing.append(f"{alter} DROP INDEX {name}, {listed(columns, 'DROP COLUMN ')}")
        self._undoing.append(f"{alter} DROP FOREIGN KEY {name}")

    def stage_ending(self, table: Table) -> str:
        return f", PRIMARY KEY ({listed(table.key)})) {self._settings}"

    def fit(self, table: Table, column: Column, cells: Cells) -> Cells:
        if column.kind == "decimal":
            for text in [text for text in map(str, cells) if len(text) > _FRACTION_DIGITS or "E" in text]:
                whole, _, fraction = shortest(text).lstrip("-").partition(".")
                if len(whole) > _WHOLE_DIGITS or len(fraction) > _FRACTION_DIGITS:
                    refuse(
                        table,
                        column,
                        text,
                        f"holds {_WHOLE_DIGITS} digits before the point and {_FRACTION_DIGITS} after",
                    )
        elif _is_text_key(table, column):
            longest, width = max(filter(None, cells), key=len, default=""), _key_width(table)
            if len(longest) > width:
                refuse(table, column, longest, f"holds {width} characters", "MariaDB and MySQL index no longer keys")
        return super().fit(table, column, cells)

    def update(self, table: Table, stage: str, news: dict[str, str], condition: str) -> int:
        changes = ", ".join(f"t.{name} = {new}" for name, new in news.items())
        return self.execute(f"UPDATE {quoted(table.name)} t, {stage} s SET {changes} WHERE {condition}")

    def delete(self, table: Table, keys: str) -> int:
        name = quoted(table.name)
        return self.execute(f"DELETE {name} FROM {name} JOIN ({keys}) _pagelog_keys USING ({listed(table.key)})")


def _is_text_key(table: Table, column: Column) -> bool:
    return column.kind == "text" and column in table.key + table.inherited


def _key_width(table: Table) -> int:
    return _KEY_CHARACTERS // max([len(table.key), *(len(link.columns) for link in table.parents)])


SYSTEM = Mysql
