"""The base class of the dialects, with the SQL that they share."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from pagelog.export.tables.canonical import digests
from pagelog.export.tables.columnar import Cells
from pagelog.export.tables.database_url import DatabaseUrl
from pagelog.export.tables.model import ID, POSITION, ForeignKey, SqlColumn, SqlTable, SqlType
from pagelog.export.tables.report import DatabaseError

CONNECT_SECONDS = 15
LOCK_SECONDS = 600  # how long a load waits for another
INTEGERS = range(-(2**63), 2**63)

_VALUES_IN_A_QUERY = 500
_VALUE_SHOWN = 80


@dataclass(frozen=True, slots=True)
class ExistingTable:
    """A table as found in the database. A column's kind is None if Pagelog never creates its type."""

    name: str
    comment: str
    kinds: dict[str, SqlType | None]

    def find(self, column: str) -> str | None:
        return next((name for name in self.kinds if name.lower() == column.lower()), None)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def column_list(columns: list[SqlColumn], prefix: str = "") -> str:
    return ", ".join(prefix + quoted(column.name) for column in columns)


def all_null(columns: list[SqlColumn], prefix: str = "") -> str:
    return " AND ".join(f"{prefix}{quoted(column.name)} IS NULL" for column in columns) or "1 = 1"


def link_name(link: ForeignKey) -> str:
    """A hashed name for a foreign key and its index, since one made of the tables' names could be too long."""
    return "pagelog_" + digests([repr((link.child.name, column_list(link.columns)))])[0][:16]


def link_index(link: ForeignKey) -> str:
    return column_list(link.columns + [column for column in link.child.extras if column.name == POSITION])


def references(link: ForeignKey) -> str:
    action = "SET NULL" if link.recursive else "CASCADE"
    return f"REFERENCES {quoted(link.parent.name)} ({column_list(link.parent.key)}) ON DELETE {action}"


def foreign_key(link: ForeignKey) -> str:
    return f"CONSTRAINT {link_name(link)} FOREIGN KEY ({column_list(link.columns)}) {references(link)}"


def comment_of(metadata: dict[str, Any]) -> str:
    """A table's metadata as JSON that is safe inside a string literal or an SQL comment."""
    return json.dumps(metadata).replace("/", "\\u002f").replace("'", "\\u0027")


def refuse(table: SqlTable, column: SqlColumn, value: object, reason: str, advice: str | None = None) -> NoReturn:
    name, shown = table.pattern_of(column), str(value)
    shown = shown if len(shown) <= _VALUE_SHOWN else shown[:_VALUE_SHOWN] + "…"
    advice = advice or f'declare @field {name}: text, and give it a new column with @rename {name}: "{name}_text"'
    raise DatabaseError(f"{shown!r} does not fit the column {column.name} of {table.name}, which {reason}; {advice}")


class Database(ABC):
    """One connection. Statements use NUL as their placeholder, since `?` and `%` can occur in quoted names."""

    ERRORS: tuple[type[Exception], ...]
    TYPES: dict[SqlType, str]
    DIFFERS: str
    DROP_TEMPORARY = "DROP TABLE"

    connection: Any

    @abstractmethod
    def __init__(self, address: DatabaseUrl) -> None: ...

    @abstractmethod
    def lock(self) -> None:
        """Begin a transaction, and wait until no other load is writing."""

    @abstractmethod
    def describe(self, name: str) -> ExistingTable | None: ...

    @abstractmethod
    def create(self, table: SqlTable, metadata: dict[str, Any], links: list[ForeignKey]) -> None:
        """Create a table with its metadata. `links` are the foreign keys whose parents exist already."""

    @abstractmethod
    def add_link(self, link: ForeignKey, columns: list[SqlColumn]) -> None:
        """Add a foreign key, and those of its columns that are missing."""

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Lock, and commit on success. After an error, closing the connection rolls back."""
        self.lock()
        yield
        self.connection.commit()

    def execute(self, statement: str, parameters: Sequence[object] = ()) -> int:
        return int(self._cursor(statement, parameters).rowcount)

    def select(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        return list(self._cursor(query, parameters).fetchall())

    def _cursor(self, statement: str, parameters: Sequence[object]) -> Any:
        cursor = self.connection.cursor()
        cursor.execute(self.for_driver(statement), list(parameters))
        return cursor

    def for_driver(self, statement: str) -> str:
        return statement.replace("%", "%%").replace("\0", "%s")

    def in_conditions(self, column: str, values: Cells) -> Iterator[tuple[str, Cells]]:
        """Yield `IN` conditions, with their parameters, that together select these values."""
        for start in range(0, len(values), _VALUES_IN_A_QUERY):
            some = values[start : start + _VALUES_IN_A_QUERY]
            yield f"{quoted(column)} IN ({_placeholders(len(some))})", some

    def select_in_pages(
        self, table: str, names: list[str], condition: str, parameters: Cells, size: int
    ) -> Iterator[list[Any]]:
        """Yield the matching rows, `size` at a time. The first of `names` must be the table's numeric id."""
        query = f"SELECT {', '.join(map(quoted, names))} FROM {quoted(table)} WHERE {condition}"
        rows = self.select(f"{query} ORDER BY {quoted(ID)} LIMIT {size}", parameters)
        while rows:
            yield rows
            following = f"{query} AND {quoted(ID)} > {rows[-1][0]} ORDER BY {quoted(ID)} LIMIT {size}"
            rows = self.select(following, parameters) if len(rows) == size else []

    def type_of(self, table: SqlTable, column: SqlColumn) -> str:
        return self.TYPES[column.kind]

    def definition(self, table: SqlTable, column: SqlColumn) -> str:
        return f"{quoted(column.name)} {self.type_of(table, column)}{' NOT NULL' if column in table.key else ''}"

    def table_body(self, table: SqlTable, links: list[ForeignKey]) -> str:
        """The column and key definitions for CREATE TABLE, with only these foreign keys."""
        later = set(table.inherited).difference(*(link.columns for link in links))
        columns = [self.definition(table, column) for column in table.columns if column not in later]
        return ",\n  ".join([*columns, f"PRIMARY KEY ({column_list(table.key)})", *map(foreign_key, links)])

    def index(self, link: ForeignKey) -> None:
        self.execute(f"CREATE INDEX {link_name(link)}_index ON {quoted(link.child.name)} ({link_index(link)})")

    def add_column(self, table: SqlTable, column: SqlColumn) -> None:
        self.execute(f"ALTER TABLE {quoted(table.name)} ADD COLUMN {self.definition(table, column)}")

    def create_stage(self, name: str, table: SqlTable, extras: list[SqlColumn]) -> None:
        columns = ", ".join(self.definition(table, column) for column in table.columns + extras)
        self.execute(f"CREATE TEMPORARY TABLE {name} ({columns}{self.stage_suffix(table)}")

    def stage_suffix(self, table: SqlTable) -> str:
        return f", UNIQUE ({column_list(table.key)}))"

    def analyze(self, name: str) -> None:  # noqa: B027
        """Tell the planner of a temporary table's size, if it cannot see that by itself."""

    def adapt(self, table: SqlTable, column: SqlColumn, cells: Cells) -> Cells:
        """Convert a column's cells for the driver. Raises for a value that the database would not store exactly."""
        if column.kind == "integer" and column.shape and (numbers := list(filter(None, cells))):
            for number in (min(numbers), max(numbers)):
                if number not in INTEGERS:
                    refuse(table, column, number, "holds 64-bit integers")
        return cells

    def insert(self, name: str, columns: dict[str, Cells]) -> None:
        statement = (
            f"INSERT INTO {quoted(name)} ({', '.join(map(quoted, columns))}) VALUES ({_placeholders(len(columns))})"
        )
        self.connection.cursor().executemany(self.for_driver(statement), zip(*columns.values(), strict=True))

    def update(self, table: SqlTable, stage: str, new_values: dict[str, str], condition: str) -> int:
        changes = ", ".join(f"{name} = {new}" for name, new in new_values.items())
        return self.execute(f"UPDATE {quoted(table.name)} AS t SET {changes} FROM {stage} s WHERE {condition}")

    def delete(self, table: SqlTable, keys: str) -> int:
        """Delete the rows whose keys a query gives."""
        return self.execute(f"DELETE FROM {quoted(table.name)} WHERE ({column_list(table.key)}) IN ({keys})")


def _placeholders(count: int) -> str:
    return ", ".join("\0" * count)
