"""A first name for a clicked value: its role, a word beside it, or what the markup calls it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from pagelog.elog import parse
from pagelog.elog.syntax import Call, String
from pagelog.learning.discovery import Listing
from pagelog.learning.discovery.column_candidates import is_date, is_price, snake_case
from pagelog.learning.examples import Mark
from pagelog.learning.model import ColumnPlan
from pagelog.learning.signals.similarity import lineage
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.page import Element, Node, text_of
from pagelog.page.tables import cells_of
from pagelog.roles.old_price import is_old_price

LEVELS_READ = 2
LONGEST_NAME = 24
SHORTEST_DESCRIPTION = 60
SHORTEST_TITLE = 8

_NO_NAME = re.compile(r"^text|_\d+$")


def name_for(
    mark: Mark, column: ColumnPlan, parent: Container[Node], taken: Container[str], listings: Iterable[Listing]
) -> str:
    """`parent` holds the nodes of the record, whose own names say nothing of a field."""
    wanted = _names(mark, column, parent, listings)
    names = [name for name in map(snake_case, wanted) if 1 < len(name) <= LONGEST_NAME]
    return next((name for name in names if name not in taken), names[0] if names else "text")


def _discovered(mark: Mark, listings: Iterable[Listing]) -> Iterator[str]:
    """What discovery, which has compared all of a record's values, calls this one."""
    text, around = mark.text or mark.whole_text(), {mark.node, *mark.node.ancestors}
    for listing in listings:
        for nodes, row in zip(listing.nodes, listing.rows, strict=False):
            if not around.isdisjoint(nodes):
                yield from (name for name, value in row.items() if value == text and not _NO_NAME.search(name))


def _names(mark: Mark, column: ColumnPlan, parent: Container[Node], listings: Iterable[Listing]) -> Iterator[str]:
    element, text = lineage(mark.node)[0], mark.text or mark.whole_text()
    if mark.attribute:
        yield "link" if mark.attribute == "href" else "image" if column.type == "url" else mark.attribute
    yield from _stated(column, element)
    yield from _discovered(mark, listings)
    if is_price(text):
        yield "old_price" if is_old_price(element) else "price"
    if is_date(text):
        yield "date"
    if mark.text:
        yield "number" if column.type in ("integer", "number") else "part"
    if element.closest("h1, h2, h3, h4, h5, h6"):
        yield "title"
    names: list[str] = []
    for outer in islice(lineage(element), LEVELS_READ):
        if outer in parent:
            break
        words = [outer.attr("itemprop") or "", *meaningful_classes(outer)]
        names += [word.rpartition("__")[2] for word in words]
    yield from (name for name in names if name.isalpha())
    if element.closest("a[href]") and len(text) >= SHORTEST_TITLE:
        yield "title"
    if len(text) >= SHORTEST_DESCRIPTION:
        yield "description"
    yield from (name for name in names if not any(map(str.isdigit, name)))
    yield "number" if column.type in ("integer", "number") else "text"


def _stated(column: ColumnPlan, element: Element) -> Iterator[str]:
    """The label or header that the page gives the value."""
    for atom in parse(f"a(S, X) <- {column.rules[0].body()}").rules[0].body:
        for term in atom.walk():
            match term:
                case Call("label" | "column", (String(words),)):
                    yield words
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if before and before.tag in ("dt", "th"):
        yield text_of(before)
    cell = element.closest("td")
    row, table = (cell.parent, cell.closest("table")) if cell else (None, None)
    if cell and row and table and (head := table.select_one("tr")):
        cells, headers = cells_of(row), cells_of(head)
        if len(cells) == len(headers) and all(header.tag == "th" for header in headers):
            yield text_of(headers[cells.index(cell)])
