"""Find the old records again among the new ones, by the values that name them."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pagelog.learning.repair.extracted_records import Cell, Cells, Row, Table
from pagelog.learning.repair.page_content import elements_in
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.signals.similarity import overlap
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page.folding import fold_text

RECORDS_SOUGHT = 200
LONGEST_BY_CHANCE = 3  # characters

Pairs = dict[Row, Row]  # a new record -> the old one that it is


def pair_up(old: Table, new: Table) -> Pairs:
    if not old.part.is_list:
        return _pair_pages(old, new)
    votes = Counter((row, own) for slot in old.names for row, own in _holders(old, slot, new.rows))
    pairs: Pairs = {}
    taken: set[Row] = set()
    for (row, own), count in votes.most_common():
        if row not in pairs and own not in taken and 2 * count >= min(3, sum(bool(own[slot]) for slot in old.names)):
            pairs[row] = own
            taken.add(own)
    return pairs


def agreement(old: Cells, new: Cells) -> float:
    return overlap({cell.key for cell in old}, {cell.key for cell in new})


def shows(row: Row, cell: Cell) -> bool:
    """Whether a record has a value anywhere in its text or its links. A short one must be a text of its own."""
    if cell.address and not row.view.data:
        return cell.key in _addresses(row)
    if len(cell.key) > LONGEST_BY_CHANCE:
        return fold_text(cell.text) in row.view.text_in(row.item)
    leaves = row.view.extent(row.item)
    return cell.key in row.view.texts[leaves.start : leaves.stop]


def _pair_pages(old: Table, new: Table) -> Pairs:
    """A page is the same record if it has the same address, or else shows every value that names that record."""
    pairs: Pairs = {}
    for row in new.rows:
        same = [own for own in old.filled if own.view.page.url and own.view.page.url == row.view.page.url]
        named = [own for own in old.filled if (cells := _naming(old, own)) and all(shows(row, cell) for cell in cells)]
        if len(found := same if len(same) == 1 else named) == 1:
            pairs[row] = found[0]
    return pairs


def _naming(table: Table, row: Row) -> list[Cell]:
    return [row[slot][0] for slot in table.names if row[slot]]


def _holders(old: Table, slot: Slot, rows: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Each old record whose value just one of the rows has, with that row."""
    values = list(old.own_values(slot).items())
    read = Counter(key for row in rows for key in row.keys(slot))
    exact = {key: row for row in rows for key in row.keys(slot) if read[key] == 1}
    yield from ((exact[cell.key], own) for own, cell in values if cell.key in exact)
    if not (values := spread([(own, cell) for own, cell in values if cell.key not in exact], RECORDS_SOUGHT)):
        return
    edge = "\0" if values[0][1].address else ""
    texts = ["\0".join(["", *(_addresses(row) if edge else [row.view.text_in(row.item)]), ""]) for row in rows]
    stream, starts = "".join(texts), list(accumulate(map(len, texts), initial=0))
    for own, cell in values:
        first, last = (bisect_right(starts, find(edge + cell.key + edge)) for find in (stream.find, stream.rfind))
        if first == last > 0:
            yield rows[first - 1], own


def _addresses(row: Row) -> set[str]:
    if row.item == row.view.page.document:
        return row.view.addresses
    hrefs = (element.attr("href") or element.attr("src") for element in elements_in(row.item))
    return {row.view.address(href) for href in hrefs if href}
