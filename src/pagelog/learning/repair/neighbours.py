"""What stands among a list's records and is not taken, and what is taken and does not stand among them."""

from __future__ import annotations

from collections import Counter
from statistics import median

from pagelog.learning.repair.extracted_records import Row, Table
from pagelog.learning.repair.page_content import nodes_of
from pagelog.learning.repair.record_matching import Pairs
from pagelog.page import Element

STRAY_SHARE = 0.15
SIZE_SLACK = 2.5  # how many times longer or shorter than a usual record's its text may be


def neglected_share(table: Table) -> float:
    """Of the records' siblings with their tag and about their size, the share that are no records."""
    rows = [(row.view, row.item) for row in table.filled if isinstance(row.item, Element)]
    if not rows:
        return 0.0
    taken = {node for row in table.filled for node in nodes_of(row.item)}
    size = median(len(view.text_in(record)) for view, record in rows)
    is_linked = all(record.select_one("a[href]") is not None for _, record in rows)
    families = {(view, record.parent, record.tag) for view, record in rows}
    neglected = [
        sibling
        for view, parent, tag in families
        for sibling in parent or ()
        if isinstance(sibling, Element) and sibling.tag == tag and sibling not in taken
        if size / SIZE_SLACK <= len(view.text_in(sibling)) <= size * SIZE_SLACK
        and (not is_linked or sibling.select_one("a[href]") is not None)
    ]
    return len(neglected) / (len(neglected) + len(rows))


def are_strays(old: Table, pairs: Pairs) -> bool:
    """Whether the only good records that came back are odd matches from outside the list."""
    if not pairs:
        return False
    places = Counter(map(_place, old.filled))
    return sum(places[place] for place in set(map(_place, pairs.values()))) <= STRAY_SHARE * len(old.filled)


def _place(row: Row) -> tuple[str, ...]:
    return tuple(outer.tag for node in nodes_of(row.item)[:1] for outer in node.ancestors if isinstance(outer, Element))
