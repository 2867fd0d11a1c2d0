"""Merges rows into the tables: they are staged in temporary tables, and a few statements write what differs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from pagelog.export.tables.databases.base import Database, all_null, column_list, quoted
from pagelog.export.tables.model import DEPTH, POSITION, SITE, SOURCE, ForeignKey, SqlColumn, SqlTable
from pagelog.export.tables.report import Counts
from pagelog.export.tables.rows import RowBatch

_UNKNOWN, _LEVEL = SqlColumn("_pagelog_unknown", "integer"), SqlColumn("_pagelog_level", "integer")
_DELETE_CANDIDATES = "_pagelog_doubtful"
_PARAMETER = "\0"
_SITES_AT_ONCE = 500

# Which of a foreign key's staged lists are known to be complete: all, those that hold a child, or none.
Completeness = Literal["all", "filled", "none"]


class TableMerger:
    """Stages and merges one load. In its SQL, `t` is a table, `s` its staged rows, and `p` their staged parents."""

    def __init__(self, database: Database, tables: list[SqlTable], source: str | None) -> None:
        self._database, self._tables, self._source = database, tables, source
        self._before = {table: self._size(table) for table in tables}
        self._is_first = not any(self._before.values())
        self._stages = {table: f"_pagelog_stage_{number}" for number, table in enumerate(tables)}
        self._row_counts: Counter[SqlTable] = Counter()
        self._levels: dict[tuple[int, SqlTable], None] = {}
        self._unknown: dict[frozenset[str], int] = {frozenset(): 0}  # each set of unknown fields has a number

    def stage(self, batches: Iterable[RowBatch]) -> None:
        """Stage all rows. If every table is empty, insert them directly, as there is nothing to compare them with."""
        staged = [] if self._is_first else self._tables
        for table in staged:
            self._database.create_stage(self._stages[table], table, [_UNKNOWN, _LEVEL])
        for rows in batches:
            self._add(rows)
        for table in staged:
            self._database.analyze(self._stages[table])

    def merge(
        self, lists: Mapping[ForeignKey, Completeness], remove_gone: bool, sites: Collection[str] = ()
    ) -> dict[str, Counts]:
        """Insert, update and delete rows so that the tables match what was staged. Returns each table's counts.

        Without `remove_gone`, only top-level rows of the `sites` are removed.
        """
        if self._is_first:
            return {table.name: Counts(added=self._row_counts[table]) for table in self._tables}
        counts = {table: Counts() for table in self._tables}
        removed = sum(self._remove_replaced(link) for link, completeness in lists.items() if completeness == "none")
        for level, table in sorted(self._levels, key=lambda pair: pair[0]):
            counts[table].added += self._insert(table, level)
        for table, count in counts.items():
            count.changed = self._update(table) if count.added < self._row_counts[table] else 0
            count.unchanged = self._row_counts[table] - count.added - count.changed
            self._update_source(table)
        removed += sum(
            self._remove_unlisted(link, completeness) for link, completeness in lists.items() if completeness != "none"
        )
        removed += sum(self._remove_gone(table) for table in self._tables if remove_gone and table.is_top)
        removed += sum(self._remove_gone_from(table, list(sites)) for table in self._tables if table.is_top)
        if removed:
            self._remove_orphans()
            for table, count in counts.items():
                count.removed = self._before[table] + count.added - self._size(table)
        return {table.name: count for table, count in counts.items()}

    def count_from_other_sources(self, table: SqlTable) -> int:
        """Count the table's top-level rows that another source loaded last."""
        if self._source is None or not table.has_extra(SOURCE):
            return 0
        return self._size(
            table, f"{all_null(table.inherited)} AND {self._is_from_other_source()}", self._source or None
        )

    def id_from_this_source(self, table: SqlTable) -> object:
        """The id of a top-level row that this source loaded last, or None. Of several, the highest."""
        query = f"SELECT {column_list(table.key, 't.')} FROM {quoted(table.name)} t WHERE {all_null(table.inherited)}"
        sources = [self._source] if self._source else []
        query += f" AND NOT ({self._is_from_other_source()})" if sources else ""
        rows = self._database.select(f"{query} ORDER BY 1 DESC LIMIT 1", sources)
        return rows[0][0] if rows else None

    def _is_from_other_source(self) -> str:
        return self._database.DIFFERS.format(f"t.{quoted(SOURCE)}", _PARAMETER)

    def _update_source(self, table: SqlTable) -> None:
        """Assign the staged rows to this source and their sites. That alone does not count as a change."""
        stale = [SOURCE] if self._source and self.count_from_other_sources(table) else []
        for name in map(quoted, stale + [SITE] * table.has_extra(SITE)):
            differs = self._database.DIFFERS.format(f"t.{name}", f"s.{name}")
            condition = f"{_same(table.key, 's', 't')} AND {differs}"
            self._database.update(table, self._stages[table], {name: f"s.{name}"}, condition)

    def _add(self, rows: RowBatch) -> None:
        table, size = rows.table, len(rows.unknown)
        if table.has_extra(SOURCE):
            rows.cells[SOURCE] = [self._source or None] * size
        columns = {
            column.name: self._database.adapt(table, column, rows.cells[column.name]) for column in table.columns
        }
        if not self._is_first:
            numbers = {fields: self._unknown.setdefault(fields, len(self._unknown)) for fields in set(rows.unknown)}
            columns |= {_UNKNOWN.name: list(map(numbers.get, rows.unknown)), _LEVEL.name: [rows.level] * size}
        self._database.insert(table.name if self._is_first else self._stages[table], columns)
        self._row_counts[table] += size
        self._levels[rows.level, table] = None

    def _insert(self, table: SqlTable, level: int) -> int:
        return self._database.execute(
            f"INSERT INTO {quoted(table.name)} ({column_list(table.columns)}) "
            f"SELECT {column_list(table.columns, 's.')} "
            f"FROM {self._stages[table]} s WHERE s.{_LEVEL.name} = {level} AND {self._is_new(table)}"
        )

    def _update(self, table: SqlTable) -> int:
        columns = [
            one for one in table.columns if one not in table.key and (one.shape or one.name not in (SOURCE, SITE))
        ]
        new_values = {quoted(one.name): self._new_value(table, one) for one in columns}
        if not new_values:
            return 0
        differs = " OR ".join(self._database.DIFFERS.format(f"t.{name}", new) for name, new in new_values.items())
        return self._database.update(
            table, self._stages[table], new_values, f"{_same(table.key, 's', 't')} AND ({differs})"
        )

    def _new_value(self, table: SqlTable, column: SqlColumn) -> str:
        name = quoted(column.name)
        if column.shape is None or not (numbers := self._numbers_with(column.shape.field.name)):
            return f"s.{name}"
        first = quoted(next(one.name for one in table.values if one.shape is column.shape))  # a currency's amount
        return f"(CASE WHEN s.{_UNKNOWN.name} IN ({numbers}) AND s.{first} IS NULL THEN t.{name} ELSE s.{name} END)"

    def _numbers_with(self, field: str) -> str:
        return ", ".join(str(number) for fields, number in self._unknown.items() if field in fields)

    def _remove_unlisted(self, link: ForeignKey, completeness: Completeness) -> int:
        filled = f"(SELECT DISTINCT {column_list(link.columns)} FROM {self._stages[link.child]})"
        only = f" JOIN {filled} s ON {_same(link.columns, 's', 't')}" if completeness == "filled" else ""
        return self._remove(link.child, self._listed_before(link) + only)

    def _remove_replaced(self, link: ForeignKey) -> int:
        """Remove each keyless or only child whose position a new row takes, or a partial run would keep both."""
        child, position = link.child, quoted(POSITION)
        if child.identity != "values" and child.shape.field.count not in ("one", "optional"):
            return 0
        staged = f"{self._stages[child]} s ON {_same(link.columns, 's', 't')} AND s.{position} = t.{position}"
        return self._remove(child, f"{self._listed_before(link)} JOIN {staged} WHERE {self._is_new(child)}")

    def _listed_before(self, link: ForeignKey) -> str:
        """The stored children of the staged parents whose list is known."""
        pairs = zip(link.columns, link.parent.key, strict=True)
        conditions = [f"t.{quoted(column.name)} = p.{quoted(key.name)}" for column, key in pairs]
        conditions.append(all_null([column for column in link.child.inherited if column not in link.columns], "t."))
        if numbers := self._numbers_with(link.field):
            conditions.append(f"p.{_UNKNOWN.name} NOT IN ({numbers})")
        return f"{self._stages[link.parent]} p JOIN {quoted(link.child.name)} t ON {' AND '.join(conditions)}"

    def _remove_gone(self, table: SqlTable) -> int:
        rows = f"{quoted(table.name)} t WHERE {all_null(table.inherited)}"
        if self.count_from_other_sources(table):
            return self._remove(table, f"{rows} AND NOT ({self._is_from_other_source()})", self._source or None)
        return self._remove(table, rows)

    def _remove_gone_from(self, table: SqlTable, sites: list[str]) -> int:
        removed = 0
        for start in range(0, len(sites), _SITES_AT_ONCE):
            some = sites[start : start + _SITES_AT_ONCE]
            ours = f"NOT ({self._is_from_other_source()}) AND t.{quoted(SITE)} IN ({', '.join(_PARAMETER * len(some))})"
            rows = f"{quoted(table.name)} t WHERE {all_null(table.inherited)} AND {ours}"
            removed += self._remove(table, rows, self._source, *some)
        return removed

    def _remove(self, table: SqlTable, rows: str, *parameters: object) -> int:
        """Delete those of the rows that were not staged.

        It takes two statements, since MySQL cannot open a temporary table twice in one.
        """
        if not self._before[table]:
            return 0
        query = f"SELECT {column_list(table.key, 't.')} FROM {rows}"
        self._database.execute(f"CREATE TEMPORARY TABLE {_DELETE_CANDIDATES} AS {query}", parameters)
        self._database.analyze(_DELETE_CANDIDATES)
        staged = f"SELECT 1 FROM {self._stages[table]} s WHERE {_same(table.key, 's', 'd')}"
        removed = self._database.delete(table, f"SELECT * FROM {_DELETE_CANDIDATES} d WHERE NOT EXISTS ({staged})")
        self._database.execute(f"{self._database.DROP_TEMPORARY} {_DELETE_CANDIDATES}")
        return removed

    def _remove_orphans(self) -> None:
        """Delete recursive rows whose parent is gone. They do not cascade, as MariaDB stops at 15 levels."""
        statements = [
            f"DELETE FROM {quoted(table.name)} WHERE {quoted(DEPTH)} > 0 AND {all_null(table.inherited)}"
            for table in self._tables
            if table.has_extra(DEPTH)
        ]
        while sum(map(self._database.execute, statements)):
            pass

    def _is_new(self, table: SqlTable) -> str:
        return f"NOT EXISTS (SELECT 1 FROM {quoted(table.name)} o WHERE {_same(table.key, 's', 'o')})"

    def _size(self, table: SqlTable, condition: str = "1 = 1", *parameters: object) -> int:
        query = f"SELECT count(*) FROM {quoted(table.name)} t WHERE {condition}"
        return int(self._database.select(query, parameters)[0][0])


def _same(columns: list[SqlColumn], one: str, other: str) -> str:
    return " AND ".join(f"{one}.{quoted(column.name)} = {other}.{quoted(column.name)}" for column in columns)
