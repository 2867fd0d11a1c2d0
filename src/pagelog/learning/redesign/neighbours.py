"""What stands among a list's records, looks like one, and is not taken."""

from __future__ import annotations

from statistics import median

from pagelog.learning.redesign.tables import Table
from pagelog.learning.redesign.views import nodes_of
from pagelog.page import Element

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
