"""A site's frame is what its pages show around their records. An empty list has it, and a block page does not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from pagelog.learning.grid import likeness
from pagelog.learning.repair.extracted_records import Cell, Row, Table
from pagelog.learning.repair.page_content import View, elements_in, names_of
from pagelog.page.folding import fold_text

# The shares of the frame's texts and of its markup that a page must keep. An empty list takes its filters with it.
MOST_TEXTS = 0.5
SOME_TEXTS = 0.2
MOST_MARKUP = 0.5
SAME_GRID = 0.6
RECORDS_SOUGHT = 100

_OBSTACLE = re.compile(
    r"captcha|accessdenied|unusualtraffic|toomanyrequests|(?:areyou|youare|you're)(?:not)?a?(?:human|robot)"
    r"|checkingyourbrowser|(?:under|downfor|scheduled)maintenance|temporarilyunavailable|serviceunavailable"
    r"|internalservererror|somethingwentwrong|erroroccurred|tryagainlater|(?:havebeen|requestwas)blocked"
)


class Frame:
    def __init__(self, table: Table) -> None:
        self._table, self._view = table, table.views[0]
        self._rows = [row for row in table.rows if row.view is self._view]

    @cached_property
    def texts(self) -> set[str]:
        """Those of the first good page, without their numbers."""
        view = self._view
        inside = {at for row in self._rows if self._table.part.is_list for at in view.extent(row.item)}
        cells = [cell for row in self._rows for cells in row.cells.values() for cell in cells]
        values = {cell.key for cell in cells if cell.element is None or not inside}
        inside.update(at for cell in cells if not inside and not cell.attribute for at in view.extent(cell.element))
        return {_plain(text) for at, text in enumerate(view.texts) if at not in inside and text not in values}

    def is_in(self, view: View) -> bool:
        if self._view.data or view.data:
            return bool(view.data and self._view.data) and _kept(_keys(self._view), _keys(view)) >= MOST_MARKUP
        texts = self.texts_kept(view)
        if not self._shared:
            return self.markup_kept(view) > MOST_MARKUP
        return texts >= MOST_TEXTS or (texts >= SOME_TEXTS and self.is_built_like(view))

    def is_built_like(self, view: View) -> bool:
        return self.markup_kept(view) >= MOST_MARKUP or likeness(self._view.fingerprint, view.fingerprint) >= SAME_GRID

    def texts_kept(self, view: View) -> float:
        return _kept(self._shared, set(map(_plain, view.texts)))

    def markup_kept(self, view: View) -> float:
        return _kept(self._markup, view.markup.keys())

    def novelties(self, view: View) -> list[int]:
        """The numbers of the page's texts that are not the frame's."""
        return [at for at, text in enumerate(view.texts) if _plain(text) not in self.texts]

    def obstacle(self, view: View) -> bool:
        """Whether the page says, in words that are not the frame's, that it is held back."""
        return bool(_OBSTACLE.search("".join(view.texts[at] for at in self.novelties(view))))

    def returned(self, views: Sequence[View]) -> int:
        """How many of the good records the pages still show, other than in the frame."""
        return len({row for row, cell in self._names if any(self._has_anew(view, row, cell) for view in views)})

    def returned_in_scripts(self, view: View) -> int:
        """How many of them have moved into a page's scripts."""
        texts = ((row, fold_text(cell.text)) for row, cell in self._names)
        return len(
            {
                row
                for row, text in texts
                if text in view.page.index.script_text.text and text not in row.view.page.index.script_text.text
            }
        )

    @cached_property
    def _names(self) -> list[tuple[Row, Cell]]:
        table = self._table
        return [pair for slot in table.names for pair in list(table.own_values(slot).items())[:RECORDS_SOUGHT]]

    def _has_anew(self, view: View, row: Row, cell: Cell) -> bool:
        if row.item is None or not self._table.part.is_list:
            return _times(view, cell) > 0
        if cell.address and not row.view.data:
            inside = len(set(row.view.links.get(cell.key, ())).intersection(elements_in(row.item)))
        else:
            inside = row.view.text_in(row.item).count(fold_text(cell.text))
        return _times(view, cell) > max(0, _times(row.view, cell) - inside)

    @cached_property
    def _shared(self) -> set[str]:
        """The texts that the other good pages have too."""
        return self.texts.intersection(*(map(_plain, view.texts) for view in self._table.views[1:])) or self.texts

    @cached_property
    def _markup(self) -> set[str]:
        rows = self._rows if self._table.part.is_list else []
        inside = Counter(name for row in rows for element in elements_in(row.item) for name in names_of(element))
        return set(self._view.markup - inside)


def _times(view: View, cell: Cell) -> int:
    if cell.address and not view.data:
        return len(view.links.get(cell.key, ()))
    return view.stream.text.count(fold_text(cell.text))


def _plain(text: str) -> str:
    return re.sub(r"\d+(?:[.,]\d+)*", "0", text)


def _kept(old: Set[str], new: Set[str]) -> float:
    return len(old & new) / len(old) if old else 1.0


def _keys(view: View) -> set[str]:
    def keys(value: object, depth: int) -> Iterator[str]:
        if isinstance(value, dict) and depth:
            yield from (name for key, inner in value.items() for name in (key, *keys(inner, depth - 1)))
        elif isinstance(value, list):
            yield "[]"

    return set(keys(view.data[0], 3))
