"""A table's rows and cells, and the columns that cells cover given their colspan and rowspan."""

from __future__ import annotations

from itertools import chain

from turbohtml import Element, Node

ROW_GROUPS = ("tbody", "thead", "tfoot")
HEADER_ROWS = 3  # a table's header may come after a row or two of captions
_MOST_COLUMNS = 1000  # HTML's own limit on colspan


class Columns:
    """The columns that cells cover, counted from 1. Each table is laid out once."""

    def __init__(self) -> None:
        self._covered: dict[Node, range] = {}
        self._rows: dict[Node, dict[int, Element]] = {}

    def of(self, cell: Element) -> range:
        """The columns that a cell covers. The range is empty if the element is not a table's cell."""
        if cell.parent is not None:
            self.in_row(cell.parent)
        return self._covered.get(cell, range(0))

    def in_row(self, row: Node) -> dict[int, Element]:
        """A row's cell in each column, including cells that span down from a row above."""
        if row not in self._rows and isinstance(row, Element) and row.tag == "tr" and row.parent is not None:
            self._lay_out(row.parent)
        return self._rows.get(row, {})

    def _lay_out(self, group: Node) -> None:
        tall: dict[int, tuple[Element, int]] = {}  # column -> a cell, and the first row that it does not cover
        rows = group.select(":scope > tr")
        for number, row in enumerate(rows):
            tall = {column: held for column, held in tall.items() if held[1] > number}
            cells = self._rows[row] = {column: held[0] for column, held in tall.items()}
            column = 1
            for cell in cells_of(row):
                while column in cells:
                    column += 1
                covered = self._covered[cell] = range(column, column + min(_span(cell, "colspan") or 1, _MOST_COLUMNS))
                cells.update(dict.fromkeys(covered, cell))
                if (height := _span(cell, "rowspan") or len(rows)) > 1:
                    tall.update(dict.fromkeys(covered, (cell, number + height)))


def rows_of(table: Node) -> list[Element]:
    return table.select(":scope > tr, :scope > :is(tbody, thead, tfoot) > tr")


def row_after(row: Element) -> Element | None:
    """The table's next row, which may be in a later thead, tbody or tfoot."""
    groups = row.parent.next_siblings if isinstance(row.parent, Element) and row.parent.tag in ROW_GROUPS else ()
    later = chain(row.next_siblings, chain.from_iterable(group for group in groups if isinstance(group, Element)))
    return next((node for node in later if isinstance(node, Element) and node.tag == "tr"), None)


def cells_of(row: Node) -> list[Element]:
    return row.select(":scope > td, :scope > th")


def _span(cell: Element, name: str) -> int:
    text = (cell.attr(name) or "").strip()
    return int(text[:9]) if text.isascii() and text.isdigit() else 1
