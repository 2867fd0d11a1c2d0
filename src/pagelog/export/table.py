"""A table for people to read. On a terminal it is cut to fit; anywhere else it is whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from rich.cells import cell_len, set_cell_size

from pagelog.export.columns import Column, columns_of
from pagelog.export.terminal import printable
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Field, Record
from pagelog.records.values import to_text

_GAP = "  "
_NARROWEST_TEXT = 14  # if a column of text cannot have this, each record is shown as a block of lines
_LINK_SHARE = 0.6  # of the width that a text may have: people read the text, and only recognise the link
_WIDEST_LABEL = 30
_FIGURES = ("integer", "number", "money")
_CUTTABLE = (None, "text", "html", "url")


@dataclass(slots=True)
class _Extent:
    """What a column needs, and what it gets."""

    column: Column
    width: int
    stem: str | None = None  # the start that all its values share, up to a slash

    @property
    def is_link(self) -> bool:
        return self.column.field.type == "url" or (self.stem or "").startswith("http")

    @property
    def is_figure(self) -> bool:
        return self.column.field.type in _FIGURES and not self.is_cuttable

    @property
    def is_cuttable(self) -> bool:
        field = self.column.field
        return field.type in _CUTTABLE or field.is_list or bool(field.fields)

    def within(self, limit: int) -> int:
        share = max(_NARROWEST_TEXT, int(limit * _LINK_SHARE)) if self.is_link else limit
        return min(self.width, share) if self.is_cuttable else self.width


class TableWriter(SpoolingWriter):
    _cut = False

    def finish(self) -> None:
        on_terminal = self.stream.isatty()
        self._room = shutil.get_terminal_size().columns if on_terminal else None
        self._styled = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        shown = 0
        for kind in self.survey.settled().kinds:
            for number, line in enumerate(self._lines(kind)):
                self.emit(("\n" if shown and not number else "") + line.rstrip() + "\n")
                shown += 1
        if self._cut:
            self.emit(self._style("Cut to fit. -f jsonl or -o FILE gives whole values.", "2") + "\n")

    def _lines(self, kind: Field) -> Iterator[str]:
        def records() -> Iterator[Record]:
            return (record for record in self.spooled() if self.schema.kind_of(record).name == kind.name)

        extents, count = _measure(columns_of(replace(self.schema, kinds=(kind,)), split_money=False), records)
        if count and len(self.schema.kinds) > 1:
            yield self._style(printable(kind.name), "1;4")
        widths = _fit(extents, self._room)
        if widths is None or (count == 1 and widths != [extent.width for extent in extents]):
            yield from self._blocks(extents, records())
        elif count:
            yield from self._rows(extents, widths, records())

    def _rows(self, extents: list[_Extent], widths: list[int], records: Iterator[Record]) -> Iterator[str]:
        fitted = list(zip(extents, widths, strict=True))
        header = _GAP.join(self._cell(printable(extent.column.name), extent, width) for extent, width in fitted)
        yield self._style(header.rstrip(), "1")
        yield self._style(_GAP.join("─" * width for width in widths), "2")
        for record in records:
            yield _GAP.join(self._cell(_shown(extent.column.cell(record)), extent, width) for extent, width in fitted)

    def _cell(self, text: str, extent: _Extent, width: int) -> str:
        stem = (extent.stem or "").rpartition("/")[0]
        if extent.is_link and extent.width > width and "//" in stem and text.startswith(stem):
            text, self._cut = "…" + text[len(stem) :], True
        if cell_len(text) > width:
            text, self._cut = set_cell_size(text, width - 1).rstrip() + "…", True
        padding = " " * (width - cell_len(text))
        return padding + text if extent.is_figure else text + padding

    def _blocks(self, extents: list[_Extent], records: Iterator[Record]) -> Iterator[str]:
        """A line for each field. Nothing is cut: the terminal wraps what is long, and links stay whole."""
        labels = [printable(extent.column.name) for extent in extents]
        width = min(_WIDEST_LABEL, max(map(cell_len, labels)))
        for number, record in enumerate(records):
            if number:
                yield ""
            for label, extent in zip(labels, extents, strict=True):
                padding = " " * (width - cell_len(label))
                yield self._style(label, "1") + padding + _GAP + _shown(extent.column.cell(record))

    def _style(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._styled else text


def _measure(columns: list[Column], records: Callable[[], Iterator[Record]]) -> tuple[list[_Extent], int]:
    extents, count = [_Extent(column, max(1, cell_len(printable(column.name)))) for column in columns], 0
    for record in records():
        count += 1
        for extent in extents:
            if text := _shown(extent.column.cell(record)):
                extent.width = max(extent.width, cell_len(text))
                extent.stem = text if extent.stem is None else extent.stem
                while not text.startswith(extent.stem):
                    extent.stem = extent.stem[: extent.stem.rfind("/", 0, -1) + 1]
    return extents, count


def _fit(extents: list[_Extent], room: int | None) -> list[int] | None:
    """The widest texts give way first. Figures and dates are never cut."""
    if room is None or not extents:
        return [extent.width for extent in extents]
    for limit in range(max(2 * room, _NARROWEST_TEXT), _NARROWEST_TEXT - 1, -1):
        widths = [extent.within(limit) for extent in extents]
        if sum(widths) + len(_GAP) * (len(widths) - 1) <= room:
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
