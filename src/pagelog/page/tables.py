"""Tables as a reader sees them: a grid of cells, whatever the spans."""

from __future__ import annotations

from turbohtml import Element, Node

ROW_GROUPS = ("tbody", "thead", "tfoot")
_MOST_COLUMNS = 1000  # HTML's own limit on colspan


class Columns:
    """The columns that cells cover, counted from 1. Each table is laid out once."""

    def __init__(self) -> None:
        self._covered: dict[Node, range] = {}

    def of(self, cell: Element) -> range:
        """Empty for what is no cell of a table."""
        if cell not in self._covered and cell.tag in ("td", "th") and cell.parent and cell.parent.parent:
            self._lay_out(cell.parent.parent)
        return self._covered.get(cell, range(0))

    def _lay_out(self, group: Node) -> None:
        busy_until: dict[int, int] = {}  # for each column, the first row that no cell from above covers
        rows = group.select(":scope > tr")
        for number, row in enumerate(rows):
            column = 1
            for cell in cells_of(row):
                while busy_until.get(column, 0) > number:
                    column += 1
                covered = self._covered[cell] = range(column, column + min(_span(cell, "colspan") or 1, _MOST_COLUMNS))
                if (height := _span(cell, "rowspan") or len(rows)) > 1:
                    busy_until.update(dict.fromkeys(covered, number + height))
                column = covered.stop


def rows_of(table: Node) -> list[Element]:
    return table.select(":scope > tr, :scope > :is(tbody, thead, tfoot) > tr")


def cells_of(row: Node) -> list[Element]:
    return row.select(":scope > td, :scope > th")


def _span(cell: Element, name: str) -> int:
    text = (cell.attr(name) or "").strip()
    return int(text[:9]) if text.isascii() and text.isdigit() else 1
