"""Draft the columns that the page names itself: by a table's headers, a label beside the value, or a heading above."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from pagelog.learning.discovery.alignment import RUN, Alignment, Slot, text_in
from pagelog.learning.discovery.column_candidates import Draft, mostly, snake_case
from pagelog.learning.discovery.spans import Span
from pagelog.learning.model import RuleBody, call, css
from pagelog.learning.synthesis.selector_choice import record_selector, spread
from pagelog.page import Element, Page, text_of
from pagelog.page.boxes import TEXT, Box
from pagelog.page.tables import cells_of, rows_of
from pagelog.page.text import BLOCKS, CELLS, HEADINGS
from pagelog.records.months import month_number

HEADER_ROWS = 3
ROWS_COMPARED = 10
LONGEST_HEADER = 60
LABELLED_SHARE = 0.3  # of the records, for words before a colon to be a label
LEAVES_READ = 200
HEADING_REACH = 6  # boxes before a group of records

_HEADING_NAME = re.compile(r"head(?:er|ing)\b|title\b", re.I)
_LABEL = re.compile(r"([^\W\d][^\d:：]{0,28}?)\s*[:：](?:\s+|$|(?<=：))")


def header_names(alignment: Alignment) -> dict[Slot, str]:
    """The header above each slot that is a cell of the records' rows."""
    record = alignment.records[0]
    row = (record.children[0] if record.tag == RUN else record).node
    table = row.closest("table") if isinstance(row, Element) and row.tag == "tr" else None
    if table is None:
        return {}
    above = []
    for other in rows_of(table)[:HEADER_ROWS]:
        if other == row:
            break
        above.append(other)
    width = len(cells_of(row))
    headers: dict[int, str] = {}
    for cells in (cells_of(other) for other in above if is_header(other, width)):
        headers |= {alignment.columns.of(cell).start: text for cell in cells if _is_name(text := text_of(cell))}
    rows = {record.children[0] if record.tag == RUN else record for record in alignment.records}
    cells_ = (slot for slot in alignment.slots if slot.first.tag in CELLS and slot.first.parent in rows)
    places = {slot: alignment.columns.of(node).start for slot in cells_ if isinstance(node := slot.first.node, Element)}
    return {slot: headers[place] for slot, place in places.items() if place in headers}


def without_header(spans: Sequence[Span]) -> Sequence[Span]:
    """The records without a first row that only names the columns."""
    first, *rest = (span[0].node for span in spread(spans, ROWS_COMPARED))
    if len(spans) < 3 or not isinstance(first, Element) or first.tag != "tr" or not is_header(first, 0):
        return spans
    has_no_data = first.select_one(":scope > td") is None and all(row.select_one(":scope > td") for row in rest)
    return spans[1:] if has_no_data or all(re.search(r"\d", row.text) for row in rest) else spans


def _is_name(header: str) -> bool:
    """A column of dates may be headed by their month, which is another on the next page."""
    return bool(header) and not month_number(header.split()[0], "en", False)


def is_header(row: Element, width: int) -> bool:
    cells = cells_of(row)
    texts = [text_of(cell) for cell in cells]
    if len(cells) < 2 or len(cells) * 2 < width or max(map(len, texts)) > LONGEST_HEADER:
        return False
    numbers = sum(any(map(str.isdigit, text)) for text in texts)
    return all(cell.tag == "th" for cell in cells) or numbers <= (len(cells) // 3 if row.matches("thead > tr") else 0)


def cell_drafts(headers: dict[Slot, str]) -> Iterator[Draft]:
    counts = Counter(header.casefold() for header in headers.values())
    for slot, header in headers.items():
        if slot.texts:
            way = RuleBody(call("column", header)) if counts[header.casefold()] == 1 else RuleBody()
            yield Draft(slot.texts, slot.boxes, way, name=snake_case(header), stated=True)


def label_drafts(alignment: Alignment) -> Iterator[Draft]:
    found: dict[str, dict[int, tuple[str, Box]]] = defaultdict(dict)
    tree = alignment.tree
    for at, record in enumerate(alignment.records):
        for place in range(record.start, min(record.end, record.start + LEAVES_READ)):
            if labelled := _labelled(tree.leaves[place], tree.texts[place], record, tree.texts):
                found[labelled[0]].setdefault(at, (labelled[1], tree.leaves[place]))
    for label, values in found.items():
        if len(values) >= max(2, LABELLED_SHARE * alignment.count):
            texts, boxes = {at: text for at, (text, _) in values.items()}, {at: [b] for at, (_, b) in values.items()}
            yield Draft(texts, boxes, RuleBody(call("label", label)), name=snake_case(label), stated=True)


def _labelled(leaf: Box, text: str, record: Box, texts: list[str]) -> tuple[str, str] | None:
    """The label that a text begins with, and its value: the rest of its line, or the next cell or block."""
    holder = leaf
    while holder.parent and holder.parent is not record and holder.parent.end - holder.parent.start == 1:
        holder = holder.parent
    match = _LABEL.match(text)
    if leaf.href or leaf.in_heading or not (match or (holder.tag in ("dt", "th") and len(text) <= LONGEST_HEADER)):
        return None
    label, value = (match[1], text[match.end() :]) if match else (text, "")
    start = leaf if value else holder
    for box in islice(start.parent.children if start.parent else [], start.place + 1, start.place + LEAVES_READ):
        said = texts[box.start] if box.tag == TEXT else text_in(box)
        if box.end > record.end or (value and box.tag in BLOCKS) or (box.tag != TEXT and said.endswith(":")):
            break
        value = f"{value} {said}".strip()
        if value and (box.tag in BLOCKS or box.tag in CELLS):
            break
    return (label, value) if value else None


def section_drafts(page: Page, alignment: Alignment, spans: Sequence[Span]) -> Iterator[Draft]:
    """Where the records come in groups under headings, each record gets its heading."""
    headings = dict(_headings_before(spans, captions=True))
    if len(headings) > 1 and len(set(map(text_in, headings.values()))) == 1:
        headings = dict(_headings_before(spans, captions=False))
    if len(headings) < 2 or spans[0][0] not in headings or len(headings) * 1.5 > len(spans):
        return
    if not mostly((box.tag == next(iter(headings.values())).tag for box in headings.values()), 1):
        return
    nodes = [box.node for box in headings.values() if isinstance(box.node, Element)]
    selector = record_selector(
        page.document, nodes, page.document.select(nodes[0].tag) if _is_heading(nodes[0]) else ()
    )
    values, boxes = {}, {}
    for at, record in enumerate(alignment.records):
        heading = next(box for box in reversed(headings.values()) if box.end <= record.start)
        values[at], boxes[at] = text_in(heading), [heading]
    yield Draft(values, boxes, RuleBody(f"nearest({css(selector)})"), name="section")


def _is_heading(element: Element) -> bool:
    return element.tag in HEADINGS


def _is_named_heading(box: Box) -> bool:
    return box.tag in ("div", "p") and box.end - box.start == 1 and bool(_HEADING_NAME.search(" ".join(box.classes)))


def _headings_before(spans: Sequence[Span], captions: bool) -> Iterator[tuple[Box, Box]]:
    """Each record that has a heading between it and the record before, with that heading."""
    end = 0
    for span in spans:
        if span[0].start > end and (heading := _heading_before(span[0], end, captions)):
            yield span[0], heading
        end = span[-1].end


def _heading_before(record: Box, limit: int, captions: bool) -> Box | None:
    earlier = (
        sibling
        for box in (record, *islice(record.ancestors(), HEADING_REACH))
        for sibling in reversed(
            box.parent.children[max(0, box.place - HEADING_REACH) : box.place] if box.parent else []
        )
        if limit <= sibling.start < sibling.end
    )
    for box in islice(earlier, HEADING_REACH):
        if box.tag in HEADINGS or (captions and box.tag == "caption") or _is_named_heading(box):
            return box
        if (
            box.tag == "tr"
            and isinstance(box.node, Element)
            and len(cells_of(box.node)) == 1
            and box.end - box.start == 1
        ):
            return box
        if inner := next((child for child in box.children if child.tag in HEADINGS), None):
            return inner if box.end - box.start <= HEADING_REACH else None
    return None
