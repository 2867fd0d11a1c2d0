"""PostgreSQL, through psycopg."""

from __future__ import annotations

from typing import Any

import psycopg

from pagelog.export.tables.columnar import Cells
from pagelog.export.tables.database_url import DatabaseUrl
from pagelog.export.tables.databases.base import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    Database,
    ExistingTable,
    comment_of,
    foreign_key,
    quoted,
)
from pagelog.export.tables.model import ForeignKey, SqlColumn, SqlTable, SqlType

_LOCK = int.from_bytes(b"pagelog")
_KINDS: dict[str, SqlType] = {
    "text": "text",
    "int8": "integer",
    "numeric": "decimal",
    "date": "date",
    "timestamp": "datetime",
    "bool": "bool",
}


class Postgresql(Database):
    ERRORS = (psycopg.Error,)
    TYPES = {
        "text": "text",
        "integer": "bigint",
        "decimal": "numeric",
        "date": "date",
        "datetime": "timestamp",
        "bool": "boolean",
        "digest": 'text COLLATE "C"',
    }
    DIFFERS = "{} IS DISTINCT FROM {}"

    def __init__(self, address: DatabaseUrl) -> None:
        settings: dict[str, Any] = {
            "host": address.host,
            "port": address.port,
            "user": address.user,
            "password": address.password,
            "dbname": address.database or None,
            "connect_timeout": CONNECT_SECONDS,
            "application_name": "pagelog",
            **address.options,
            "client_encoding": "utf8",
        }
        self.connection = psycopg.connect(psycopg.conninfo.make_conninfo(**settings), prepare_threshold=None)
        # Each statement must see what the load before it committed while this one waited.
        self.connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED

    def lock(self) -> None:
        self.execute(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
        self.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")

    def describe(self, name: str) -> ExistingTable | None:
        query = "SELECT oid, obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass(\0)"
        found = self.select(query, [quoted(name)])
        if not found:
            return None
        columns = self.select(
            "SELECT attname, typname, atttypmod FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid "
            "WHERE attrelid = \0 AND attnum > 0",
            [found[0][0]],
        )
        # A type with a precision, such as numeric(8, 2), silently rounds.
        return ExistingTable(
            name, found[0][1] or "", {one: _KINDS.get(sql) if limit < 0 else None for one, sql, limit in columns}
        )

    def create(self, table: SqlTable, metadata: dict[str, Any], links: list[ForeignKey]) -> None:
        self.execute(f"CREATE TABLE {quoted(table.name)} ({self.table_body(table, links)})")
        self.execute(f"COMMENT ON TABLE {quoted(table.name)} IS '{comment_of(metadata)}'")
        for link in links:
            self.index(link)

    def add_link(self, link: ForeignKey, columns: list[SqlColumn]) -> None:
        added = "".join(f"ADD COLUMN {self.definition(link.child, column)}, " for column in columns)
        self.execute(f"ALTER TABLE {quoted(link.child.name)} {added}ADD {foreign_key(link)}")
        self.index(link)

    def stage_suffix(self, table: SqlTable) -> str:
        return ") ON COMMIT DROP"  # it joins by hashing, and needs no index

    def analyze(self, name: str) -> None:
        self.execute(f"ANALYZE {name}")

    def insert(self, name: str, columns: dict[str, Cells]) -> None:
        with self.connection.cursor().copy(
            f"COPY {quoted(name)} ({', '.join(map(quoted, columns))}) FROM STDIN"
        ) as copy:
            for row in zip(*columns.values(), strict=True):
                copy.write_row(row)


SYSTEM = Postgresql
