"""Find the old records again among the new ones, by the values that identify them."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from pagelog.learning.repair.extracted_records import Cell, Cells, Row, RowSet
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.page_content import elements_in, nodes_of
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.sampling import FEW, SCAN_LIMIT, WIDE_SAMPLE, spread
from pagelog.learning.signals.similarity import dice
from pagelog.page import Element, text_of
from pagelog.page.folding import fold_text
from pagelog.roles.old_price import is_old_price

LONGEST_BY_CHANCE = 3  # characters

Pairs = dict[Row, Row]  # a new record -> the old one that it is


def pair_up(old: RowSet, new: RowSet) -> Pairs:
    if not old.kind.is_list:
        return _pair_pages(old, new)
    holders = {field: list(_holders(old, field, new.rows)) for field in old.names}
    votes = Counter(pair for found in holders.values() for pair in found)
    # A new design may change the form of every link and image. Then the titles that are back must do alone.
    voters = [field for field in old.names if holders[field] or not FieldProfile.of(old, field).is_link]
    if voters == old.names or not any(holders[field][2:] and FieldProfile.of(old, field).is_title for field in voters):
        voters = old.names
    pairs: Pairs = {}
    taken: set[Row] = set()
    for (row, own), count in votes.most_common():
        if row not in pairs and own not in taken and 2 * count >= min(3, sum(bool(own[field]) for field in voters)):
            pairs[row] = own
            taken.add(own)
    return pairs


def agreement(old: Cells, new: Cells) -> float:
    return dice({cell.key for cell in old}, {cell.key for cell in new})


def shows(row: Row, cell: Cell) -> bool:
    """Whether a record has a value anywhere in its text or its links. A short one must be a text of its own."""
    if cell.address and not row.content.data:
        return cell.key in _addresses(row)
    if len(cell.key) > LONGEST_BY_CHANCE:
        return fold_text(cell.text) in row.content.text_in(row.item)
    leaves = row.content.extent(row.item)
    return cell.key in row.content.texts[leaves.start : leaves.stop]


def still_shows(row: Row, cell: Cell) -> bool:
    """Whether a record shows a value, other than as an old price."""
    struck = filter(is_old_price, islice(elements_in(row.item), SCAN_LIMIT))
    return shows(row, cell) and not any(cell.text in text_of(element) for element in struck)


def _pair_pages(old: RowSet, new: RowSet) -> Pairs:
    """A page is the same record if it has the same address, or else shows every value that identifies that record."""
    pairs: Pairs = {}
    for row in new.rows:
        same = [own for own in old.filled if own.content.page.url and own.content.page.url == row.content.page.url]
        named = [own for own in old.filled if (cells := _naming(old, own)) and all(shows(row, cell) for cell in cells)]
        if len(found := same if len(same) == 1 else named) == 1:
            pairs[row] = found[0]
    return pairs


def _naming(table: RowSet, row: Row) -> list[Cell]:
    return [row[field][0] for field in table.names if row[field]]


def _holders(old: RowSet, field: WrapperField, rows: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Pair each old record with the one row that has its value, if just one has."""
    values = list(old.own_values(field).items())
    read = Counter(key for row in rows for key in row.keys(field))
    exact = {key: row for row in rows for key in row.keys(field) if read[key] == 1}
    yield from ((exact[cell.key], own) for own, cell in values if cell.key in exact)
    if not (values := spread([(own, cell) for own, cell in values if cell.key not in exact], WIDE_SAMPLE)):
        return
    edge = "\0" if values[0][1].address else ""
    texts = ["\0".join(["", *(_addresses(row) if edge else [row.content.text_in(row.item)]), ""]) for row in rows]
    stream, starts = "".join(texts), list(accumulate(map(len, texts), initial=0))
    for own, cell in values:
        first, last = (bisect_right(starts, find(edge + cell.key + edge)) for find in (stream.find, stream.rfind))
        if first == last > 0:
            yield rows[first - 1], own


def _addresses(row: Row) -> set[str]:
    if row.item == row.content.page.document:
        return row.content.addresses
    hrefs = (element.attr("href") or element.attr("src") for element in elements_in(row.item))
    return {row.content.address(href) for href in hrefs if href}


def are_strays(old: RowSet, pairs: Pairs) -> bool:
    """Whether the only good records that came back are odd matches from outside the list."""
    if not pairs:
        return False
    places = Counter(map(_place, old.filled))
    return sum(places[place] for place in set(map(_place, pairs.values()))) <= FEW * len(old.filled)


def _place(row: Row) -> tuple[str, ...]:
    return tuple(outer.tag for node in nodes_of(row.item)[:1] for outer in node.ancestors if isinstance(outer, Element))
