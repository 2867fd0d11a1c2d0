"""The one table writer. Rows go to temporary tables, and a few statements write what differs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

from pagelog.export.tables.databases.database import Database, all_null, listed, quoted
from pagelog.export.tables.model import DEPTH, POSITION, SOURCE, Column, Link, Table
from pagelog.export.tables.report import Counts
from pagelog.export.tables.rows import Rows

_UNKNOWN, _LEVEL = Column("_pagelog_unknown", "integer"), Column("_pagelog_level", "integer")
_DOUBTFUL = "_pagelog_doubtful"

# Which of a link's staged lists are known to be whole: all, those that hold a child, or none.
Whole = Literal["all", "filled", "none"]


class Writer:
    """In its statements, `t` is a table, `s` its staged rows, and `p` their staged parents."""

    def __init__(self, database: Database, tables: list[Table], source: str | None) -> None:
        self._database, self._tables, self._source = database, tables, source
        self._before = {table: self._size(table) for table in tables}
        self._is_first = not any(self._before.values())
        self._stages = {table: f"_pagelog_stage_{number}" for number, table in enumerate(tables)}
        self._given: Counter[Table] = Counter()
        self._levels: dict[tuple[int, Table], None] = {}
        self._unknown: dict[frozenset[str], int] = {frozenset(): 0}  # each set of unknown fields has a number

    def stage(self, batches: Iterable[Rows]) -> None:
        """Take all rows. Into empty tables they go at once, as there is nothing to compare them with."""
        staged = [] if self._is_first else self._tables
        for table in staged:
            self._database.create_stage(self._stages[table], table, [_UNKNOWN, _LEVEL])
        for rows in batches:
            self._add(rows)
        for table in staged:
            self._database.analyze(self._stages[table])

    def merge(self, lists: Mapping[Link, Whole], remove_gone: bool) -> dict[str, Counts]:
        if self._is_first:
            return {table.name: Counts(added=self._given[table]) for table in self._tables}
        counts = {table: Counts() for table in self._tables}
        removed = sum(self._remove_replaced(link) for link, whole in lists.items() if whole == "none")
        for level, table in sorted(self._levels, key=lambda pair: pair[0]):
            counts[table].added += self._insert(table, level)
        for table, count in counts.items():
            count.changed = self._update(table) if count.added < self._given[table] else 0
            count.unchanged = self._given[table] - count.added - count.changed
            self._take_over(table)
        removed += sum(self._remove_unlisted(link, whole) for link, whole in lists.items() if whole != "none")
        removed += sum(self._remove_gone(table) for table in self._tables if remove_gone and table.is_top)
        if removed:
            self._remove_orphans()
            for table, count in counts.items():
                count.removed = self._before[table] + count.added - self._size(table)
        return {table.name: count for table, count in counts.items()}

    def strangers(self, table: Table) -> int:
        """How many of the table's rows another source gave last."""
        if self._source is None or not table.has(SOURCE):
            return 0
        return self._size(table, f"{all_null(table.inherited)} AND {self._is_stranger()}", self._source or None)

    def _is_stranger(self) -> str:
        return self._database.DIFFERS.format(f"t.{quoted(SOURCE)}", "\0")

    def _take_over(self, table: Table) -> None:
        """A row belongs to the source that gave it last. That alone does not count as a change."""
        if self._source and self.strangers(table):
            name = quoted(SOURCE)
            differs = self._database.DIFFERS.format(f"t.{name}", f"s.{name}")
            condition = f"{_same(table.key, 's', 't')} AND {differs}"
            self._database.update(table, self._stages[table], {name: f"s.{name}"}, condition)

    def _add(self, rows: Rows) -> None:
        table, size = rows.table, len(rows.unknown)
        if table.has(SOURCE):
            rows.cells[SOURCE] = [self._source or None] * size
        columns = {column.name: self._database.fit(table, column, rows.cells[column.name]) for column in table.columns}
        if not self._is_first:
            numbers = {fields: self._unknown.setdefault(fields, len(self._unknown)) for fields in set(rows.unknown)}
            columns |= {_UNKNOWN.name: list(map(numbers.get, rows.unknown)), _LEVEL.name: [rows.level] * size}
        self._database.insert(table.name if self._is_first else self._stages[table], columns)
        self._given[table] += size
        self._levels[rows.level, table] = None

    def _insert(self, table: Table, level: int) -> int:
        return self._database.execute(
            f"INSERT INTO {quoted(table.name)} ({listed(table.columns)}) SELECT {listed(table.columns, 's.')} "
            f"FROM {self._stages[table]} s WHERE s.{_LEVEL.name} = {level} AND {self._is_new(table)}"
        )

    def _update(self, table: Table) -> int:
        columns = [one for one in table.columns if one not in table.key and (one.shape or one.name != SOURCE)]
        news = {quoted(one.name): self._new_value(table, one) for one in columns}
        if not news:
            return 0
        differs = " OR ".join(self._database.DIFFERS.format(f"t.{name}", new) for name, new in news.items())
        return self._database.update(table, self._stages[table], news, f"{_same(table.key, 's', 't')} AND ({differs})")

    def _new_value(self, table: Table, column: Column) -> str:
        name = quoted(column.name)
        if column.shape is None or not (numbers := self._numbers_with(column.shape.field.name)):
            return f"s.{name}"
        first = quoted(next(one.name for one in table.values if one.shape is column.shape))  # a currency's amount
        return f"(CASE WHEN s.{_UNKNOWN.name} IN ({numbers}) AND s.{first} IS NULL THEN t.{name} ELSE s.{name} END)"

    def _numbers_with(self, field: str) -> str:
        return ", ".join(str(number) for fields, number in self._unknown.items() if field in fields)

    def _remove_unlisted(self, link: Link, whole: Whole) -> int:
        filled = f"(SELECT DISTINCT {listed(link.columns)} FROM {self._stages[link.child]})"
        only = f" JOIN {filled} s ON {_same(link.columns, 's', 't')}" if whole == "filled" else ""
        return self._remove(link.child, self._listed_before(link) + only)

    def _remove_replaced(self, link: Link) -> int:
        """A changed child with no key, or another only child, is a new row. Even a partial run must not keep both."""
        child, position = link.child, quoted(POSITION)
        if child.identity != "values" and child.shape.field.count not in ("one", "optional"):
            return 0
        staged = f"{self._stages[child]} s ON {_same(link.columns, 's', 't')} AND s.{position} = t.{position}"
        return self._remove(child, f"{self._listed_before(link)} JOIN {staged} WHERE {self._is_new(child)}")

    def _listed_before(self, link: Link) -> str:
        """The stored children of the staged parents whose list is known."""
        pairs = zip(link.columns, link.parent.key, strict=True)
        conditions = [f"t.{quoted(column.name)} = p.{quoted(key.name)}" for column, key in pairs]
        conditions.append(all_null([column for column in link.child.inherited if column not in link.columns], "t."))
        if numbers := self._numbers_with(link.field):
            conditions.append(f"p.{_UNKNOWN.name} NOT IN ({numbers})")
        return f"{self._stages[link.parent]} p JOIN {quoted(link.child.name)} t ON {' AND '.join(conditions)}"

    def _remove_gone(self, table: Table) -> int:
        rows = f"{quoted(table.name)} t WHERE {all_null(table.inherited)}"
        if self.strangers(table):
            return self._remove(table, f"{rows} AND NOT ({self._is_stranger()})", self._source or None)
        return self._remove(table, rows)

    def _remove(self, table: Table, rows: str, *parameters: object) -> int:
        """Remove those of the rows that were not staged. In two steps: MySQL opens a stage once a statement."""
        if not self._before[table]:
            return 0
        query = f"SELECT {listed(table.key, 't.')} FROM {rows}"
        self._database.execute(f"CREATE TEMPORARY TABLE {_DOUBTFUL} AS {query}", parameters)
        self._database.analyze(_DOUBTFUL)
        staged = f"SELECT 1 FROM {self._stages[table]} s WHERE {_same(table.key, 's', 'd')}"
        removed = self._database.delete(table, f"SELECT * FROM {_DOUBTFUL} d WHERE NOT EXISTS ({staged})")
        self._database.execute(f"{self._database.DROP_TEMPORARY} {_DOUBTFUL}")
        return removed

    def _remove_orphans(self) -> None:
        """Recursive rows lose their parent instead of going with it, since MariaDB cascades only 15 levels deep."""
        statements = [
            f"DELETE FROM {quoted(table.name)} WHERE {quoted(DEPTH)} > 0 AND {all_null(table.inherited)}"
            for table in self._tables
            if table.has(DEPTH)
        ]
        while sum(map(self._database.execute, statements)):
            pass

    def _is_new(self, table: Table) -> str:
        return f"NOT EXISTS (SELECT 1 FROM {quoted(table.name)} o WHERE {_same(table.key, 's', 'o')})"

    def _size(self, table: Table, condition: str = "1 = 1", *parameters: object) -> int:
        query = f"SELECT count(*) FROM {quoted(table.name)} t WHERE {condition}"
        return int(self._database.select(query, parameters)[0][0])


def _same(columns: list[Column], one: str, other: str) -> str:
    return " AND ".join(f"{one}.{quoted(column.name)} = {other}.{quoted(column.name)}" for column in columns)
