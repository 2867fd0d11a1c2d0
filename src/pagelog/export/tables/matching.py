"""Finds the stored row of a record that has no key: the one with the same values.

Each stored row is taken once, so equal records keep a row each. A record that only fills a row's blanks is that row:
its field is new in the wrapper, or its page failed last time. A field that is unknown now is not compared.
"""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from itertools import count
from typing import Any

from pagelog.export.tables.databases.database import Database, all_null, quoted
from pagelog.export.tables.model import ID, URL, Link, Table
from pagelog.export.tables.packing import Cells
from pagelog.export.tables.repeats import scratch_database
from pagelog.export.tables.sameness import comparable, digests, is_steady

Row = tuple[Any, ...]
Places = frozenset[int]

_PAGE_ROWS = 2000


class Matcher:
    def __init__(self, table: Table, database: Database) -> None:
        self._table, self._database = table, database
        [(highest,)] = database.select(f"SELECT max({quoted(ID)}) FROM {quoted(table.name)}")
        self._is_empty, self._fresh_ids = highest is None, count((highest or 0) + 1)
        self._context = table.inherited + [column for column in table.extras if column.name == URL]
        self._columns = self._context + [one for one in table.values if one.shape and is_steady(one.shape)]
        self._blanks: set[Places] = set()  # the ways in which stored rows are blank
        self._indexed: set[Places] = set()  # the sets of unknown columns that `lookup` serves
        self._has_top = False
        self._pool = scratch_database(
            "CREATE TABLE pool (id INTEGER PRIMARY KEY, row BLOB, taken INTEGER);"
            "CREATE TABLE lookup (digest TEXT, id INTEGER, PRIMARY KEY (digest, id)) WITHOUT ROWID"
        )

    def close(self) -> None:
        self._pool.close()

    def ids(self, cells: dict[str, Cells], link: Link | None, unknown: list[frozenset[str]], live: list[bool]) -> Cells:
        """An id for each live row: a stored row's, or a fresh one."""
        found: Cells = [None] * len(live)
        if not self._is_empty:
            self._read(link, cells)
            rows = self._rows([cells[column.name] for column in self._columns], len(live))
            # Exact matches go first, or a looser one could take their row.
            for place, row in enumerate(rows):
                if live[place] and not unknown[place]:
                    found[place] = self._take(row, frozenset(), [_blanks(row)])
            for place, row in enumerate(rows):
                if live[place] and found[place] is None:
                    found[place] = self._take_loosely(row, unknown[place])
        return [next(self._fresh_ids) if one is None else one for one in found]

    def _rows(self, columns: list[Cells], size: int) -> list[Row]:
        pairs = zip(self._columns, columns, strict=True)
        texts = [comparable(cells, one.shape, one.part) if one.shape else cells for one, cells in pairs]
        return list(zip(*texts, strict=True)) if texts else [()] * size

    def _read(self, link: Link | None, cells: dict[str, Cells]) -> None:
        """Pool the stored rows that these may be: all top-level rows, or the children of their parents."""
        if link is not None:
            name = link.columns[-1].name
            for condition, parents in self._database.among(name, list(set(cells[name]) - {None})):
                self._read_where(condition, parents)
        elif not self._has_top:
            self._has_top = True
            self._read_where(all_null(self._table.inherited), [])

    def _read_where(self, condition: str, parameters: Cells) -> None:
        names = [ID, *(column.name for column in self._columns)]
        for stored in self._database.pages(self._table.name, names, condition, parameters, _PAGE_ROWS):
            ids, *columns = map(list, zip(*stored, strict=True))
            rows = list(zip(ids, self._rows(columns, len(ids)), strict=True))
            self._blanks.update(_blanks(row) for _, row in rows)
            self._pool.executemany(
                "INSERT OR IGNORE INTO pool VALUES (?, ?, 0)", [(one, marshal.dumps(row)) for one, row in rows]
            )
            for unknown in self._indexed:
                self._index(rows, unknown)

    def _index(self, rows: Iterable[tuple[int, Row]], unknown: Places) -> None:
        entries = ((_digest(row, unknown, frozenset()), one) for one, row in rows)
        self._pool.executemany("INSERT OR IGNORE INTO lookup VALUES (?, ?)", entries)

    def _take_loosely(self, row: Row, fields: frozenset[str]) -> int | None:
        blanks, first = _blanks(row), len(self._context)
        unknown = frozenset(at for at in blanks if (shape := self._columns[at].shape) and shape.field.name in fields)
        values = frozenset(range(first, len(row)))
        wider = {stored | unknown for stored in self._blanks if (stored | unknown) > blanks}
        # Some value must be left to agree on, and the parent is never a blank to fill.
        fitting = [one for one in wider if one - blanks <= values and values - one]
        return self._take(row, unknown, [blanks, *sorted(fitting, key=lambda one: (len(one), sorted(one)))])

    def _take(self, row: Row, unknown: Places, tries: list[Places]) -> int | None:
        if unknown not in self._indexed:
            self._indexed.add(unknown)
            free = self._pool.execute("SELECT id, row FROM pool WHERE NOT taken")
            self._index(((one, marshal.loads(stored)) for one, stored in free), unknown)
        for blanks in tries:
            digest, query = _digest(row, unknown, blanks), "SELECT id FROM lookup WHERE digest = ? ORDER BY id LIMIT 1"
            while found := self._pool.execute(query, [digest]).fetchone():
                self._pool.execute("DELETE FROM lookup WHERE digest = ? AND id = ?", [digest, found[0]])
                if self._pool.execute("UPDATE pool SET taken = 1 WHERE id = ? AND NOT taken", found).rowcount:
                    return int(found[0])
        return None


def _blanks(row: Row) -> Places:
    return frozenset([at for at, cell in enumerate(row) if cell is None])


def _digest(row: Row, unknown: Places, blanks: Places) -> str:
    if unknown or blanks:
        row = tuple([... if at in unknown else None if at in blanks else cell for at, cell in enumerate(row)])
    return digests([repr(row)])[0]
