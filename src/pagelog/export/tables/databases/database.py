"""The SQL that the databases share, and what each must supply."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from pagelog.export.tables.address import Address
from pagelog.export.tables.model import ID, POSITION, Column, Kind, Link, Table
from pagelog.export.tables.packing import Cells
from pagelog.export.tables.report import DatabaseError
from pagelog.export.tables.sameness import digests

CONNECT_SECONDS = 15
LOCK_SECONDS = 600  # how long a load waits for another
INTEGERS = range(-(2**63), 2**63)

_VALUES_IN_A_QUERY = 500
_VALUE_SHOWN = 80


@dataclass(frozen=True, slots=True)
class Stored:
    """A table as the database has it. A column of a type that we never make has no kind."""

    name: str
    comment: str
    kinds: dict[str, Kind | None]

    def find(self, column: str) -> str | None:
        return next((name for name in self.kinds if name.lower() == column.lower()), None)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def listed(columns: list[Column], prefix: str = "") -> str:
    return ", ".join(prefix + quoted(column.name) for column in columns)


def all_null(columns: list[Column], prefix: str = "") -> str:
    return " AND ".join(f"{prefix}{quoted(column.name)} IS NULL" for column in columns) or "1 = 1"


def link_name(link: Link) -> str:
    """A name for a foreign key and its index. One made of the tables' names could be too long."""
    return "pagelog_" + digests([repr((link.child.name, listed(link.columns)))])[0][:16]


def link_index(link: Link) -> str:
    return listed(link.columns + [column for column in link.child.extras if column.name == POSITION])


def references(link: Link) -> str:
    action = "SET NULL" if link.recursive else "CASCADE"
    return f"REFERENCES {quoted(link.parent.name)} ({listed(link.parent.key)}) ON DELETE {action}"


def foreign_key(link: Link) -> str:
    return f"CONSTRAINT {link_name(link)} FOREIGN KEY ({listed(link.columns)}) {references(link)}"


def comment_of(mark: dict[str, Any]) -> str:
    """JSON that can stand in a string literal or an SQL comment as it is."""
    return json.dumps(mark).replace("/", "\\u002f").replace("'", "\\u0027")


def refuse(table: Table, column: Column, value: object, reason: str, mend: str | None = None) -> NoReturn:
    name, shown = table.pattern_of(column), str(value)
    shown = shown if len(shown) <= _VALUE_SHOWN else shown[:_VALUE_SHOWN] + "…"
    mend = mend or f'declare @field {name}: text, and give it a new column with @rename {name}: "{name}_text"'
    raise DatabaseError(f"{shown!r} does not fit the column {column.name} of {table.name}, which {reason}; {mend}")


class Database(ABC):
    """One connection. A `?` cannot be told from one in a name, so statements mark their parameters with NUL."""

    ERRORS: tuple[type[Exception], ...]
    TYPES: dict[Kind, str]
    DIFFERS: str
    DROP_TEMPORARY = "DROP TABLE"

    connection: Any

    @abstractmethod
    def __init__(self, address: Address) -> None: ...

    @abstractmethod
    def lock(self) -> None:
        """Begin a transaction, and wait until no other load is writing."""

    @abstractmethod
    def describe(self, name: str) -> Stored | None: ...

    @abstractmethod
    def create(self, table: Table, mark: dict[str, Any], links: list[Link]) -> None:
        """Make a table with its mark. Only the parents of these links exist so far."""

    @abstractmethod
    def add_link(self, link: Link, columns: list[Column]) -> None:
        """Add a foreign key, and those of its columns that are missing."""

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Closing the connection rolls back whatever was not committed."""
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

    def among(self, column: str, values: Cells) -> Iterator[tuple[str, Cells]]:
        """Conditions, with their parameters, that together select these values."""
        for start in range(0, len(values), _VALUES_IN_A_QUERY):
            some = values[start : start + _VALUES_IN_A_QUERY]
            yield f"{quoted(column)} IN ({_marks(len(some))})", some

    def pages(self, table: str, names: list[str], condition: str, parameters: Cells, size: int) -> Iterator[list[Any]]:
        """The rows of a table with a numeric id, which is the first of the names, a few at a time."""
        query = f"SELECT {', '.join(map(quoted, names))} FROM {quoted(table)} WHERE {condition}"
        rows = self.select(f"{query} ORDER BY {quoted(ID)} LIMIT {size}", parameters)
        while rows:
            yield rows
            following = f"{query} AND {quoted(ID)} > {rows[-1][0]} ORDER BY {quoted(ID)} LIMIT {size}"
            rows = self.select(following, parameters) if len(rows) == size else []

    def type_of(self, table: Table, column: Column) -> str:
        return self.TYPES[column.kind]

    def definition(self, table: Table, column: Column) -> str:
        return f"{quoted(column.name)} {self.type_of(table, column)}{' NOT NULL' if column in table.key else ''}"

    def body(self, table: Table, links: list[Link]) -> str:
        """A table's columns and keys, without the links that must wait for their parent."""
        later = set(table.inherited).difference(*(link.columns for link in links))
        columns = [self.definition(table, column) for column in table.columns if column not in later]
        return ",\n  ".join([*columns, f"PRIMARY KEY ({listed(table.key)})", *map(foreign_key, links)])

    def index(self, link: Link) -> None:
        self.execute(f"CREATE INDEX {link_name(link)}_index ON {quoted(link.child.name)} ({link_index(link)})")

    def add_column(self, table: Table, column: Column) -> None:
        self.execute(f"ALTER TABLE {quoted(table.name)} ADD COLUMN {self.definition(table, column)}")

    def create_stage(self, name: str, table: Table, extras: list[Column]) -> None:
        columns = ", ".join(self.definition(table, column) for column in table.columns + extras)
        self.execute(f"CREATE TEMPORARY TABLE {name} ({columns}{self.stage_ending(table)}")

    def stage_ending(self, table: Table) -> str:
        return f", UNIQUE ({listed(table.key)}))"

    def analyze(self, name: str) -> None:  # noqa: B027
        """Tell the planner of a temporary table's size, if it cannot see that by itself."""

    def fit(self, table: Table, column: Column, cells: Cells) -> Cells:
        """A column's cells as the driver takes them. A value that the database would alter refuses the load."""
        if column.kind == "integer" and column.shape and (numbers := list(filter(None, cells))):
            for number in (min(numbers), max(numbers)):
                if number not in INTEGERS:
                    refuse(table, column, number, "holds 64-bit integers")
        return cells

    def insert(self, name: str, columns: dict[str, Cells]) -> None:
        statement = f"INSERT INTO {quoted(name)} ({', '.join(map(quoted, columns))}) VALUES ({_marks(len(columns))})"
        self.connection.cursor().executemany(self.for_driver(statement), zip(*columns.values(), strict=True))

    def update(self, table: Table, stage: str, news: dict[str, str], condition: str) -> int:
        changes = ", ".join(f"{name} = {new}" for name, new in news.items())
        return self.execute(f"UPDATE {quoted(table.name)} AS t SET {changes} FROM {stage} s WHERE {condition}")

    def delete(self, table: Table, keys: str) -> int:
        """Delete the rows whose keys a query gives."""
        return self.execute(f"DELETE FROM {quoted(table.name)} WHERE ({listed(table.key)}) IN ({keys})")


def _marks(count: int) -> str:
    return ", ".join("\0" * count)
