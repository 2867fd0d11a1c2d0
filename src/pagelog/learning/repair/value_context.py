"""Where a value stands in its record: what comes before and after it, and what the markup calls it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, takewhile

from pagelog.learning.repair.extracted_records import Cell, Row
from pagelog.learning.repair.page_content import PageContent, elements_in, nodes_of
from pagelog.learning.signals.formats import is_no_address
from pagelog.learning.signals.sampling import FULL_SAMPLE
from pagelog.learning.signals.similarity import tag_and_classes
from pagelog.learning.synthesis.names import LEVELS_READ
from pagelog.page import Element, lines_of, text_of
from pagelog.page.folding import fold_text
from pagelog.page.text import HEADINGS
from pagelog.roles.old_price import ends_with_old_price_label, is_old_price

SIDE_LINK, SEVERAL_LINES, OLD_PRICE = "side link", "several lines", "old price"


@dataclass(frozen=True, slots=True)
class ValueContext:
    before: str = ""  # the rest of its run of text, or else the run before it in the record
    after: str = ""
    header: str = ""  # of its table column
    caption: str = ""  # the text of the element whose attribute it is
    place: float = 0.0  # the share of its record's texts that come before it
    share: float = 0.0  # of its record's text
    roles: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # the tags and classes of its element, and of those around it


def context_of(row: Row, cell: Cell) -> ValueContext:
    content, element = row.content, cell.element
    if element is None:
        return ValueContext()
    record, (start, end) = content.extent(row.item), _span(content, cell, element)
    first, last = content.stream.piece_at(start), content.stream.piece_at(end)
    lead = content.stream.text[content.stream.offsets[first] : start]
    before = lead or (content.texts[first - 1] if first > record.start else "")
    holder = _holder(content, cell, element, start, end)
    roles = _roles(row, cell, element) | {
        "cut at its start": lead,
        "cut at its end": end > content.stream.offsets[last],
        "outside": first < record.start,
        OLD_PRICE: is_old_price(holder) or (ends_with_old_price_label(before) and re.search(r"\d", cell.text)),
    }
    return ValueContext(
        before=before,
        after=content.stream.text[end : content.stream.offsets[last + 1]] if last < record.stop else "",
        header=_header(row, holder),
        caption=(text_of(element) or element.attr("alt") or "") if cell.attribute or cell.address else "",
        share=min(
            1.0, (end - start) / max(1, content.stream.offsets[record.stop] - content.stream.offsets[record.start])
        ),
        place=max(0, first - record.start) / max(1, len(record)),
        roles=frozenset(name for name, holds in roles.items() if holds),
        names=frozenset(name for outer in _chain(element, row) for name in tag_and_classes(outer)),
    )


def _span(content: PageContent, cell: Cell, element: Element) -> tuple[int, int]:
    """Where the value is in the page's text. An attribute stands where its element's text does."""
    leaves = content.extent(element)
    start, end = content.stream.offsets[leaves.start], content.stream.offsets[leaves.stop]
    at = -1 if cell.attribute or cell.address else content.stream.text.find(cell.key, start, end)
    return (start, end) if at < 0 else (at, at + len(cell.key))


def _holder(content: PageContent, cell: Cell, element: Element, start: int, end: int) -> Element:
    """The element of the one run of text that a value is in, if there is one."""
    is_in_one = (
        start < end and not cell.attribute and content.stream.piece_at(start) == content.stream.piece_at(end - 1)
    )
    parent = content.leaf(content.stream.piece_at(start)).parent if is_in_one else None
    return parent if isinstance(parent, Element) else element


def _roles(row: Row, cell: Cell, element: Element) -> dict[str, object]:
    def around(selector: str) -> Element | None:
        inner = element.select_one(selector)
        return element.closest(selector) or (inner if inner is not None and cell.text in text_of(inner) else None)

    link, lines = around("a[href]"), [] if cell.attribute else lines_of(element)
    return {
        "linked": link is not None,
        SIDE_LINK: link is not None and link.attr("href") != _main_link(row),
        "heading": around(", ".join(HEADINGS)) is not None,
        SEVERAL_LINES: lines[1:] and not any(cell.text in line for line in lines),
        "image": element.tag in ("img", "source") and cell.attribute,
        "attribute": cell.attribute and not cell.address,
    }


def _main_link(row: Row) -> str | None:
    """The address under which a record has the most text."""
    sizes: Counter[str | None] = Counter()
    for link in islice((each for each in elements_in(row.item) if each.tag == "a"), FULL_SAMPLE):
        sizes[link.attr("href")] += 0 if is_no_address(link.attr("href") or "") else len(text_of(link))
    return max(sizes, key=sizes.__getitem__, default=None)


def _chain(element: Element, row: Row) -> list[Element]:
    members = nodes_of(row.item)
    around = () if element in members else takewhile(lambda outer: outer not in members, element.ancestors)
    return [element, *(outer for outer in islice(around, LEVELS_READ - 1) if isinstance(outer, Element))]


def _header(row: Row, element: Element) -> str:
    """The header of the value's column, where the record is a row or a cell of a table."""
    cell = element.closest("td, th")
    is_own = cell is not None and any(node in (cell.parent, cell) for node in nodes_of(row.item))
    return fold_text(row.content.runner.headers.of(cell)) if cell is not None and is_own else ""
