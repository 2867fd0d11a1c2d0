"""A site's frame is what its pages show around their records. An empty list has it, and a block page does not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from pagelog.learning.grid import likeness
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet
from pagelog.learning.repair.page_content import PageContent, elements_in
from pagelog.learning.signals.sampling import HALF, SOME
from pagelog.learning.signals.similarity import ALIKE, tag_and_classes
from pagelog.page.folding import fold_text

RECORDS_SOUGHT = 100  # a new design may show fewer to a page


class SiteFrame:
    def __init__(self, table: RowSet) -> None:
        self._table, self._content = table, table.contents[0]
        self._rows = [row for row in table.rows if row.content is self._content]

    @cached_property
    def texts(self) -> set[str]:
        """The frame's texts on the first good page, with their numbers masked."""
        content = self._content
        inside = {at for row in self._rows if self._table.kind.is_list for at in content.extent(row.item)}
        cells = [cell for row in self._rows for cells in row.cells.values() for cell in cells]
        values = {cell.key for cell in cells if cell.element is None or not inside}
        inside.update(at for cell in cells if not inside and not cell.attribute for at in content.extent(cell.element))
        return {_plain(text) for at, text in enumerate(content.texts) if at not in inside and text not in values}

    def is_in(self, content: PageContent) -> bool:
        """Whether a page keeps enough of the frame. An empty list may take its filters with it."""
        if self._content.data or content.data:
            return bool(content.data and self._content.data) and _kept(_keys(self._content), _keys(content)) >= HALF
        texts = self.texts_kept(content)
        if not self._shared:
            return self.markup_kept(content) > HALF
        return texts >= HALF or (texts >= SOME and self.has_same_markup(content))

    def has_same_markup(self, content: PageContent) -> bool:
        return self.markup_kept(content) >= HALF or likeness(self._content.fingerprint, content.fingerprint) >= ALIKE

    def texts_kept(self, content: PageContent) -> float:
        return _kept(self._shared, set(map(_plain, content.texts)))

    def markup_kept(self, content: PageContent) -> float:
        return _kept(self._markup, content.markup.keys())

    def new_texts(self, content: PageContent) -> list[int]:
        """The numbers of the page's texts that are not the frame's."""
        return [at for at, text in enumerate(content.texts) if _plain(text) not in self.texts]

    def returned(self, contents: Sequence[PageContent]) -> int:
        """How many of the good records the pages still show, other than in the frame."""
        return len(
            {row for row, cell in self._names if any(self._has_anew(content, row, cell) for content in contents)}
        )

    def returned_in_scripts(self, content: PageContent) -> int:
        """How many of them have moved into a page's scripts."""
        texts = ((row, fold_text(cell.text)) for row, cell in self._names)
        return len(
            {
                row
                for row, text in texts
                if text in content.page.index.script_text.text and text not in row.content.page.index.script_text.text
            }
        )

    @cached_property
    def _names(self) -> list[tuple[Row, Cell]]:
        table = self._table
        return [pair for field in table.names for pair in list(table.own_values(field).items())[:RECORDS_SOUGHT]]

    def _has_anew(self, content: PageContent, row: Row, cell: Cell) -> bool:
        if row.item is None or not self._table.kind.is_list:
            return _times(content, cell) > 0
        if cell.address and not row.content.data:
            inside = len(set(row.content.links.get(cell.key, ())).intersection(elements_in(row.item)))
        else:
            inside = row.content.text_in(row.item).count(fold_text(cell.text))
        return _times(content, cell) > max(0, _times(row.content, cell) - inside)

    @cached_property
    def _shared(self) -> set[str]:
        """The texts that the other good pages have too."""
        return (
            self.texts.intersection(*(map(_plain, content.texts) for content in self._table.contents[1:])) or self.texts
        )

    @cached_property
    def _markup(self) -> set[str]:
        rows = self._rows if self._table.kind.is_list else []
        inside = Counter(name for row in rows for element in elements_in(row.item) for name in tag_and_classes(element))
        return set(self._content.markup - inside)


def _times(content: PageContent, cell: Cell) -> int:
    if cell.address and not content.data:
        return len(content.links.get(cell.key, ()))
    return content.stream.text.count(fold_text(cell.text))


def _plain(text: str) -> str:
    return re.sub(r"\d+(?:[.,]\d+)*", "0", text)


def _kept(old: Set[str], new: Set[str]) -> float:
    return len(old & new) / len(old) if old else 1.0


def _keys(content: PageContent) -> set[str]:
    def keys(value: object, depth: int) -> Iterator[str]:
        if isinstance(value, dict) and depth:
            yield from (name for key, inner in value.items() for name in (key, *keys(inner, depth - 1)))
        elif isinstance(value, list):
            yield "[]"

    return set(keys(content.data[0], 3))
