"""One load: records are spooled as they come, and written in one transaction at the end."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pagelog.errors import UsageError
from pagelog.export.tables import layout
from pagelog.export.tables.address import check_url
from pagelog.export.tables.databases import connected, probe
from pagelog.export.tables.databases.database import Database
from pagelog.export.tables.model import SOURCE, Link, Table, check_names
from pagelog.export.tables.patterns import Patterns
from pagelog.export.tables.repeats import Repeats
from pagelog.export.tables.report import Report
from pagelog.export.tables.rows import Unpacker
from pagelog.export.tables.shapes import shape_of
from pagelog.export.tables.spool import Spool, limits_reported
from pagelog.export.tables.writer import Whole, Writer
from pagelog.records.schema import PATTERN, Schema
from pagelog.records.wrapper import Found

if TYPE_CHECKING:
    from pagelog.export.tables.roles import Roles
    from pagelog.wondel.dtd import Dtd

_NO_SCHEMA = Schema(())
_OF_PAGES = {"page", "limit"}  # the kinds of problem that mean a missing page, not a missing value


class Load:
    """Use it in a `with` block: `add` each record, then `commit`. Without that, nothing is written.

    The schema gives the tables, or the DTD's roles if there is one. `table` names them, instead of the top pattern.
    `source` says where the records come from, or is empty if that is not known. Only its own rows can then be gone.
    """

    def __init__(
        self,
        url: str,
        schema: Schema = _NO_SCHEMA,
        *,
        table: str | None = None,
        dtd: Dtd | None = None,
        raw: bool = False,
        source: str | None = None,
    ) -> None:
        self._address, self._schema, self._name, self._source = check_url(url), schema, table, source
        if table is not None and not table.strip():
            raise UsageError("the name that --table gives is empty")
        self._roles = _roles(dtd, table) if dtd else None
        if self._roles:
            self._kinds = {name: kind.shape for name, kind in self._roles.kinds.items()}
        else:
            self._kinds = {kind.name: shape_of(kind, raw) for kind in schema.kinds}
            Patterns(list(self._kinds.values()), table, lambda name: False)  # a clash of names shows before the crawl
        probe(self._address)
        self._closers = ExitStack()
        self._repeats = self._closers.enter_context(closing(Repeats()))
        self._spools = {name: Spool(shape, self._repeats, self._closers) for name, shape in self._kinds.items()}
        self._only = next(iter(self._spools.values())) if len(self._spools) == 1 and not dtd else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._closers.close()

    def add(self, found: Found) -> None:
        if self._only:
            self._only.add(found)
        elif self._roles:
            from pagelog.wondel.records import element_of

            self.add_element(element_of(found.record, self._schema), found.url, found.unknown)
        else:
            self._spools[found.record[PATTERN]].add(found)

    def add_element(self, element: Any, place: str | None, unknown: frozenset[str] = frozenset()) -> None:
        """Add a child of the root of a document that is valid by the DTD."""
        assert self._roles is not None
        self._spools[element.tag].add(Found(self._roles.record_of(element), place, unknown))

    def commit(self, complete: bool, remove_gone: bool = False, problems: Collection[str] = ()) -> Report:
        """Write what is new or changed. Top-level rows go only if the run was complete and every record was stored.

        `problems` are the kinds of problem that made the run partial. Without them, it may have had any.
        """
        kinds = set() if complete else set(problems) or {"page", "count"}
        for spool in self._spools.values():
            spool.finish()
        with limits_reported(), connected(self._address) as database, database.transaction():
            tables = self._tables(database)
            layout.prepare(database, tables)
            writer = Writer(database, tables, self._source)
            unpacker = Unpacker(tables, database, self._repeats, self._closers)
            tops = [(table, self._spools[table.shape.field.name]) for table in tables if table.is_top]
            writer.stage(rows for table, spool in tops for batch in spool for rows in unpacker.rows(table, batch))
            complete = complete and not unpacker.problems
            lists = {link: _whole(link, kinds, unpacker.lacking) for table in tables for link in table.children}
            counts = writer.merge(lists, remove_gone and complete)
            return Report(counts, unpacker.problems, _spared(writer, tables, complete) if remove_gone else [])

    def _tables(self, database: Database) -> list[Table]:
        if self._roles:
            tables = self._roles.tables
        else:
            tables = Patterns(list(self._kinds.values()), self._name, partial(layout.is_list_table, database)).tables
        for table in tables:
            if self._source and table.is_top:
                table.need(SOURCE, "text")
        check_names(tables, "give that field another name")
        return tables


def _whole(link: Link, problems: set[str], lacking: set[Table]) -> Whole:
    """An entity of a DTD may come again on another page. Where values are missing, an empty list may be one of them."""
    may_come_again = link.parent.identity == "natural" and (problems & _OF_PAGES or link.parent in lacking)
    if may_come_again or link.child in lacking:
        return "none"
    return "filled" if problems - _OF_PAGES else "all"


def _spared(writer: Writer, tables: list[Table], complete: bool) -> list[str]:
    if not complete:
        return ["no row was removed as gone, because the run was not complete"]
    counts = {table.name: writer.strangers(table) for table in tables}
    return [f"{name}: {count} kept from other sources" for name, count in counts.items() if count]


def _roles(dtd: Dtd, prefix: str | None) -> Roles:
    from pagelog.export.tables.roles import Roles  # it brings lxml

    return Roles(dtd, prefix)
