"""Paths that find a value by what a reader would look for: its column's header, or the heading before it."""

from __future__ import annotations

from bisect import bisect_right

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Region, node_of
from pagelog.elog.labels import plain
from pagelog.page import Element, Node, text_of
from pagelog.page.tables import cells_of, rows_of

_SPANS = '[colspan]:not([colspan="1"]), [rowspan]:not([rowspan="1"])'
_HEADER_ROWS = 3  # how far down a table a header may stand in plain cells


def under_header(header: str) -> Finder:
    """Find the cells in the column that has this header."""
    wanted = plain(header)

    def header_in(evaluation: Evaluation, table: Element) -> Element | None:
        if (find, table) not in evaluation.cache:
            cells = (
                cell
                for number, row in enumerate(rows_of(table))
                for cell in (cells_of(row) if number < _HEADER_ROWS else row.select(":scope > th"))
            )
            evaluation.cache[find, table] = next((cell for cell in cells if plain(text_of(cell)) == wanted), None)
        found: Element | None = evaluation.cache[find, table]
        return found

    def place_in(evaluation: Evaluation, rows: Element) -> tuple[str, Element] | None:
        """Return the column's `:nth-child` selector and its header cell, or None if the table has spans."""
        head = (table := rows.closest("table")) and header_in(evaluation, table)
        if not table or not head or not head.parent or table.select_one(_SPANS):
            return None
        return f":scope > :nth-child({cells_of(head.parent).index(head) + 1} of td, th)", head

    def find(evaluation: Evaluation, scope: Item) -> list[Item]:
        if type(scope) is Element and scope.tag == "tr" and isinstance(rows := scope.parent, Element):
            if (place_in, rows) not in evaluation.cache:
                evaluation.cache[place_in, rows] = place_in(evaluation, rows)
            if place := evaluation.cache[place_in, rows]:
                return [cell for cell in scope.select(place[0]) if cell != place[1] and _is_value(cell)]
        cells: list[Item] = []
        for row in _rows_in(scope):
            head = (table := row.closest("table")) and header_in(evaluation, table)
            if head and head.parent != row:
                columns, in_row = evaluation.columns.of(head), evaluation.columns.in_row(row)
                under = dict.fromkeys(in_row[column] for column in columns if column in in_row)
                # A cell that reaches beyond the header, as a note across the table does, is not its value.
                cells += [c for c in under if c != head and evaluation.columns.of(c)[0] in columns and _is_value(c)]
        return cells

    def _is_value(cell: Element) -> bool:
        return cell.tag == "td" or plain(text_of(cell)) != wanted

    return find


def _rows_in(scope: Item) -> list[Element]:
    nodes = ((scope.element,) if scope.element else scope.nodes) if isinstance(scope, Region) else (scope,)
    rows: list[Element] = []
    for node in nodes:
        if isinstance(node, Node):
            rows += [node] if isinstance(node, Element) and node.tag == "tr" else node.select("tr")
    return rows


def nearest(find: Finder) -> Finder:
    """Find the last match in the page that ends before the parent starts."""

    def found(evaluation: Evaluation, scope: Item) -> list[Item]:
        if (known := evaluation.cache.get((found, None))) is None:
            trees = [item for item in find(evaluation, evaluation.page.document) if isinstance(item, Node | Region)]
            trees.sort(key=lambda item: evaluation.extent(item)[1])
            known = evaluation.cache[found, None] = trees, [evaluation.extent(item)[1] for item in trees]
        node = node_of(scope)
        count = bisect_right(known[1], evaluation.page.order.start[node]) if node is not None else 0
        return [known[0][count - 1]] if count else []

    return found
