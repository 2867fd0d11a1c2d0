"""A text table for people to read. On a terminal it is truncated to fit; anywhere else it is complete."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from rich.cells import cell_len, set_cell_size

from pagelog.export.columns import OutputColumn, columns_of
from pagelog.export.terminal import printable
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Field, Record
from pagelog.records.values import to_text

_GAP = "  "
_NARROWEST_TEXT = 14  # if a column of text cannot have this, each record is shown as a block of lines
_LINK_SHARE = 0.6  # of the width that a text may have: people read the text, and only recognise the link
_WIDEST_LABEL = 30
_NUMERIC = ("integer", "number", "money")
_CUTTABLE = (None, "text", "html", "url")


@dataclass(slots=True)
class _ColumnLayout:
    """A column's measured width, and how it may be truncated."""

    column: OutputColumn
    width: int
    prefix: str | None = None  # the start that all its values share, up to a slash

    @property
    def is_link(self) -> bool:
        return self.column.field.type == "url" or (self.prefix or "").startswith("http")

    @property
    def is_numeric(self) -> bool:
        return self.column.field.type in _NUMERIC and not self.is_cuttable

    @property
    def is_cuttable(self) -> bool:
        field = self.column.field
        return field.type in _CUTTABLE or field.is_list or bool(field.fields)

    def within(self, limit: int) -> int:
        share = max(_NARROWEST_TEXT, int(limit * _LINK_SHARE)) if self.is_link else limit
        return min(self.width, share) if self.is_cuttable else self.width


class TextTableWriter(SpoolingWriter):
    _cut = False

    def finish(self) -> None:
        on_terminal = self.stream.isatty()
        self._terminal_width = shutil.get_terminal_size().columns if on_terminal else None
        self._styled = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        shown = 0
        for kind in self.counts.inferred_schema().kinds:
            for number, line in enumerate(self._lines(kind)):
                self.emit(("\n" if shown and not number else "") + line.rstrip() + "\n")
                shown += 1
        if self._cut:
            self.emit(self._style("Cut to fit. -f jsonl or -o FILE gives whole values.", "2") + "\n")

    def _lines(self, kind: Field) -> Iterator[str]:
        def records() -> Iterator[Record]:
            return (record for record in self.spooled() if self.schema.kind_of(record).name == kind.name)

        layouts, count = _measure(columns_of(replace(self.schema, kinds=(kind,)), split_money=False), records)
        if count and len(self.schema.kinds) > 1:
            yield self._style(printable(kind.name), "1;4")
        widths = _fit(layouts, self._terminal_width)
        if widths is None or (count == 1 and widths != [layout.width for layout in layouts]):
            yield from self._blocks(layouts, records())
        elif count:
            yield from self._rows(layouts, widths, records())

    def _rows(self, layouts: list[_ColumnLayout], widths: list[int], records: Iterator[Record]) -> Iterator[str]:
        fitted = list(zip(layouts, widths, strict=True))
        header = _GAP.join(self._cell(printable(layout.column.name), layout, width) for layout, width in fitted)
        yield self._style(header.rstrip(), "1")
        yield self._style(_GAP.join("─" * width for width in widths), "2")
        for record in records:
            yield _GAP.join(self._cell(_shown(layout.column.cell(record)), layout, width) for layout, width in fitted)

    def _cell(self, text: str, layout: _ColumnLayout, width: int) -> str:
        prefix = (layout.prefix or "").rpartition("/")[0]
        if layout.is_link and layout.width > width and "//" in prefix and text.startswith(prefix):
            text, self._cut = "…" + text[len(prefix) :], True
        if cell_len(text) > width:
            text, self._cut = set_cell_size(text, width - 1).rstrip() + "…", True
        padding = " " * (width - cell_len(text))
        return padding + text if layout.is_numeric else text + padding

    def _blocks(self, layouts: list[_ColumnLayout], records: Iterator[Record]) -> Iterator[str]:
        """Show each record as one line for each field. Nothing is truncated, so links stay whole."""
        labels = [printable(layout.column.name) for layout in layouts]
        width = min(_WIDEST_LABEL, max(map(cell_len, labels)))
        for number, record in enumerate(records):
            if number:
                yield ""
            for label, layout in zip(labels, layouts, strict=True):
                padding = " " * (width - cell_len(label))
                yield self._style(label, "1") + padding + _GAP + _shown(layout.column.cell(record))

    def _style(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._styled else text


def _measure(columns: list[OutputColumn], records: Callable[[], Iterator[Record]]) -> tuple[list[_ColumnLayout], int]:
    layouts, count = [_ColumnLayout(column, max(1, cell_len(printable(column.name)))) for column in columns], 0
    for record in records():
        count += 1
        for layout in layouts:
            if text := _shown(layout.column.cell(record)):
                layout.width = max(layout.width, cell_len(text))
                layout.prefix = text if layout.prefix is None else layout.prefix
                while not text.startswith(layout.prefix):
                    layout.prefix = layout.prefix[: layout.prefix.rfind("/", 0, -1) + 1]
    return layouts, count


def _fit(layouts: list[_ColumnLayout], terminal_width: int | None) -> list[int] | None:
    """Choose column widths, narrowing the widest texts first but never numbers or dates. None if they cannot fit."""
    if terminal_width is None or not layouts:
        return [layout.width for layout in layouts]
    for limit in range(max(2 * terminal_width, _NARROWEST_TEXT), _NARROWEST_TEXT - 1, -1):
        widths = [layout.within(limit) for layout in layouts]
        if sum(widths) + len(_GAP) * (len(widths) - 1) <= terminal_width:
            return widths
    return None


def _shown(value: object) -> str:
    match value:
        case list():
            return ("; " if value and isinstance(value[0], dict) else ", ").join(map(_shown, value))
        case dict():
            return " · ".join(filter(None, map(_shown, value.values())))
        case datetime():
            return value.isoformat(" ", "seconds" if value.second else "minutes")
        case timedelta():
            return str(value)
    return printable(to_text(value))
