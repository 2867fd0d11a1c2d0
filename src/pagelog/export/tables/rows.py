"""Spooled batches as each table's rows: parents before children, each row with its key, and no key twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain, compress

from pagelog.export.tables import sameness
from pagelog.export.tables.databases.database import Database
from pagelog.export.tables.matching import Matcher
from pagelog.export.tables.model import DEPTH, ID, POSITION, URL, Link, Table
from pagelog.export.tables.packing import Cells, Packed, spread
from pagelog.export.tables.repeats import Repeats
from pagelog.export.tables.spool import Batch
from pagelog.records.wrapper import Problem

_PROBLEMS_LISTED = 5  # a wrong key clashes in every record
_KEY_SHOWN = 200


@dataclass(slots=True)
class Rows:
    """Some rows of one table, column by column."""

    table: Table
    cells: dict[str, Cells]
    unknown: list[frozenset[str]]  # for each row, the fields in which a null or a missing child means "not known"
    level: int  # how many rows are above them


@dataclass(slots=True)
class _Group:
    rows: Rows
    packed: Packed
    link: Link | None
    urls: list[str | None]
    live: list[bool]  # false where a row is left out, and everything below it


class Unpacker:
    def __init__(self, tables: list[Table], database: Database, repeats: Repeats, closers: ExitStack) -> None:
        keyless = [table for table in tables if table.identity == "values"]
        self._matchers = {table: closers.enter_context(closing(Matcher(table, database))) for table in keyless}
        self._repeats = repeats
        self._listed: list[Problem] = []
        self._left_out = 0
        self.lacking: set[Table] = set()  # the tables with a record that had no key

    @property
    def problems(self) -> list[Problem]:
        unlisted = self._left_out - len(self._listed)
        rest = Problem("count", f"And {unlisted:,} more left out, for a key that is taken or missing.")
        return [*self._listed, rest] if unlisted else self._listed

    def rows(self, table: Table, batch: Batch) -> Iterator[Rows]:
        rows = Rows(table, {URL: batch.urls}, batch.unknown, 0)
        return self._walk(_Group(rows, batch.packed, None, batch.urls, [True] * batch.packed.size), batch.keys)

    def _walk(self, group: _Group, keys: sameness.Texts | None = None) -> Iterator[Rows]:
        table = group.rows.table
        _fill(group)
        if table.identity == "digest":
            written = self._by_digest(group, keys or sameness.keys(group.packed, table.shape))
        else:
            written = self._by_key(group) if table.identity == "natural" else self._by_values(group)
        if any(written):
            yield group.rows if all(written) else _only(group.rows, written)
        for link in table.children:
            if children := _children(group, link):
                yield from self._walk(children)

    def _by_digest(self, group: _Group, keys: sameness.Texts) -> list[bool]:
        """A record that comes again is left out whole, and reported if anything in it differs."""
        rows, link = group.rows, group.link
        if link is None:
            ids, suspects = sameness.digests(key or "" for key in keys), self._repeats.suspects(keys)
        else:
            parents = zip(rows.cells[link.columns[0].name], keys, strict=True)
            ids = sameness.digests(f"{parent}\0{link.field}\0{key}" for parent, key in parents)
            times = Counter(ids)
            suspects = [place for place, one in enumerate(ids) if times[one] > 1]
        rows.cells[ID] = ids
        if None in keys:
            for place in [place for place, key in enumerate(keys) if key is None]:
                self._lacks_key(group, place, " or ".join(rows.table.shape.field.key))
        contents = sameness.contents(group.packed, rows.table.shape) if suspects else []
        for place in suspects:
            if group.live[place]:
                group.live[place] = self._is_first(group, place, ids[place], contents[place], keys[place])
        return group.live

    def _by_key(self, group: _Group) -> list[bool]:
        """An entity may come several times, with other children each time. They all belong to its one row."""
        table, cells = group.rows.table, group.rows.cells
        keys = zip(*(cells[column.name] for column in table.key), strict=True)
        contents = zip(*(cells[column.name] for column in table.columns), strict=True)
        written = [False] * len(group.live)
        for place, (key, content) in enumerate(zip(keys, contents, strict=True)):
            if None in key:
                self._lacks_key(group, place, table.key[key.index(None)].name)
            elif group.live[place]:
                written[place] = self._is_first(group, place, key, content, ", ".join(map(str, key)))
        return written

    def _by_values(self, group: _Group) -> list[bool]:
        rows, link = group.rows, group.link
        if link is not None and link.parent.identity == "natural":
            # A parent that comes again may bring the same list again.
            places = zip(*(rows.cells[column.name] for column in rows.table.columns[1:]), strict=True)
            contents = sameness.contents(group.packed, rows.table.shape)
            for place, row in enumerate(zip(places, contents, strict=True)):
                group.live[place] = group.live[place] and self._repeats.judge((rows.table.name, row), None) == "first"
        rows.cells[ID] = self._matchers[rows.table].ids(rows.cells, link, rows.unknown, group.live)
        return group.live

    def _is_first(self, group: _Group, place: int, key: object, content: object, shown: str | None) -> bool:
        table = group.rows.table
        verdict = self._repeats.judge((table.name, key), content)
        if verdict == "different":
            shown = repr((shown or "")[:_KEY_SHOWN])
            message = f"two different records of {table.name} have the key {shown}; only the first is stored"
            self._report(Problem("count", message, group.urls[place], group.rows.table.name))
        return verdict == "first"

    def _lacks_key(self, group: _Group, place: int, name: str) -> None:
        if group.live[place]:
            group.live[place] = False
            self.lacking.add(group.rows.table)
            message = f"a record of {group.rows.table.name} has no {name}, which is its key; it is not stored"
            self._report(Problem("count", message, group.urls[place], group.rows.table.name))

    def _report(self, problem: Problem) -> None:
        self._left_out += 1
        if self._left_out <= _PROBLEMS_LISTED:
            self._listed.append(problem)


def _fill(group: _Group) -> None:
    table, cells, packed = group.rows.table, group.rows.cells, group.packed
    for column in table.values:
        own = packed.members[column.shape.field.name] if table.shape.members and column.shape else packed
        cells[column.name] = own.parts[column.part]
    if table.has(DEPTH):
        cells[DEPTH] = [group.rows.level] * packed.size
    for column in table.columns:
        cells.setdefault(column.name, [None] * packed.size)


def _children(group: _Group, link: Link) -> _Group | None:
    packed, rows = group.packed.members[link.field].as_lists(), group.rows
    if not packed.size or (counts := packed.counts) is None:
        return None
    pairs = zip(link.columns, link.parent.key, strict=True)
    cells = {column.name: list(spread(rows.cells[key.name], counts)) for column, key in pairs}
    if link.child.has(POSITION):
        cells[POSITION] = packed.positions or list(chain.from_iterable(range(1, count + 1) for count in counts))
    everything, nothing = frozenset(link.child.shape.members), frozenset[str]()
    unknown = list(spread((everything if link.field in fields else nothing for fields in rows.unknown), counts))
    urls, live = list(spread(group.urls, counts)), list(spread(group.live, counts))
    return _Group(Rows(link.child, cells, unknown, rows.level + 1), packed, link, urls, live)


def _only(rows: Rows, wanted: list[bool]) -> Rows:
    cells = {name: list(compress(column, wanted)) for name, column in rows.cells.items()}
    return Rows(rows.table, cells, list(compress(rows.unknown, wanted)), rows.level)
