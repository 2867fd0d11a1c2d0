"""Where a value stands in its record: what comes before and after it, and what the markup calls it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, takewhile

from pagelog.learning.repair.extracted_records import Cell, Row
from pagelog.learning.repair.page_content import View, elements_in, names_of, nodes_of
from pagelog.page import Element, lines_of, text_of
from pagelog.page.folding import fold_text
from pagelog.page.tables import cells_of
from pagelog.roles.old_price import ends_with_old_price_label, is_old_price

SIDE_LINK, SEVERAL_LINES, FORMER = "side link", "several lines", "former"

LINKS_READ = 20
LEVELS_READ = 4
HEADER_ROWS = 3  # a table's header may come after a row or two of captions
_HEADINGS = "h1, h2, h3, h4, h5, h6"


@dataclass(frozen=True, slots=True)
class Setting:
    before: str = ""  # the rest of its run of text, or else the run before it in the record
    after: str = ""
    header: str = ""  # of its table column
    caption: str = ""  # the text of the element whose attribute it is
    place: float = 0.0  # the share of its record's texts that come before it
    share: float = 0.0  # of its record's text
    roles: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # the tags and classes of its element, and of those around it


def setting_of(row: Row, cell: Cell) -> Setting:
    view, element = row.view, cell.element
    if element is None:
        return Setting()
    record, (start, end) = view.extent(row.item), _span(view, cell, element)
    first, last = view.stream.piece_at(start), view.stream.piece_at(end)
    lead = view.stream.text[view.stream.offsets[first] : start]
    before = lead or (view.texts[first - 1] if first > record.start else "")
    holder = _holder(view, cell, element, start, end)
    roles = _roles(row, cell, element) | {
        "cut at its start": lead,
        "cut at its end": end > view.stream.offsets[last],
        "outside": first < record.start,
        FORMER: is_old_price(holder) or (ends_with_old_price_label(before) and re.search(r"\d", cell.text)),
    }
    return Setting(
        before=before,
        after=view.stream.text[end : view.stream.offsets[last + 1]] if last < record.stop else "",
        header=_header(row, holder),
        caption=(text_of(element) or element.attr("alt") or "") if cell.attribute or cell.address else "",
        share=min(1.0, (end - start) / max(1, view.stream.offsets[record.stop] - view.stream.offsets[record.start])),
        place=max(0, first - record.start) / max(1, len(record)),
        roles=frozenset(name for name, holds in roles.items() if holds),
        names=frozenset(name for outer in _chain(element, row) for name in names_of(outer)),
    )


def _span(view: View, cell: Cell, element: Element) -> tuple[int, int]:
    """Where the value is in the page's text. An attribute stands where its element's text does."""
    leaves = view.extent(element)
    start, end = view.stream.offsets[leaves.start], view.stream.offsets[leaves.stop]
    at = -1 if cell.attribute or cell.address else view.stream.text.find(cell.key, start, end)
    return (start, end) if at < 0 else (at, at + len(cell.key))


def _holder(view: View, cell: Cell, element: Element, start: int, end: int) -> Element:
    """The element of the one run of text that a value is in, if there is one."""
    is_in_one = start < end and not cell.attribute and view.stream.piece_at(start) == view.stream.piece_at(end - 1)
    parent = view.leaf(view.stream.piece_at(start)).parent if is_in_one else None
    return parent if isinstance(parent, Element) else element


def _roles(row: Row, cell: Cell, element: Element) -> dict[str, object]:
    def around(selector: str) -> Element | None:
        inner = element.select_one(selector)
        return element.closest(selector) or (inner if inner is not None and cell.text in text_of(inner) else None)

    link, lines = around("a[href]"), [] if cell.attribute else lines_of(element)
    return {
        "linked": link is not None,
        SIDE_LINK: link is not None and link.attr("href") != _main_link(row),
        "heading": around(_HEADINGS) is not None,
        SEVERAL_LINES: lines[1:] and not any(cell.text in line for line in lines),
        "image": element.tag in ("img", "source") and cell.attribute,
        "attribute": cell.attribute and not cell.address,
    }


def _main_link(row: Row) -> str | None:
    """The address under which a record has the most text."""
    sizes: Counter[str | None] = Counter()
    for link in islice((each for each in elements_in(row.item) if each.tag == "a"), LINKS_READ):
        sizes[link.attr("href")] += len(text_of(link))
    return max(sizes, key=sizes.__getitem__, default=None)


def _chain(element: Element, row: Row) -> list[Element]:
    members = nodes_of(row.item)
    around = () if element in members else takewhile(lambda outer: outer not in members, element.ancestors)
    return [element, *(outer for outer in islice(around, LEVELS_READ - 1) if isinstance(outer, Element))]


def _header(row: Row, element: Element) -> str:
    cell = element.closest("td, th")
    table = None if cell is None else cell.closest("table")
    if cell is None or table is None or not any(node in (cell.parent, cell) for node in nodes_of(row.item)):
        return ""
    columns = row.view.reader.evaluation.columns
    for line in islice(table.iter_elements("tr"), HEADER_ROWS):
        is_header = len(cells_of(line)) > 1 and line.select_one("td > a[href], td > * > a[href]") is None
        if line != cell.parent and is_header and (own := columns.of(cell)):
            header = columns.in_row(line).get(own.start)
            text = "" if header is None else fold_text(text_of(header))
            return "" if re.search(r"\d", text) else text
    return ""
