"""CSV in UTF-8. Text that a spreadsheet would run as a formula is escaped."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace
from typing import BinaryIO

from pagelog.export.columns import OutputColumn, columns_of
from pagelog.export.schema import has_declared_counts
from pagelog.export.terminal import printable
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Record, Schema
from pagelog.records.values import to_text

_FORMULA = re.compile(r"[\t\r\n]|[\s\0]*(?:[=@＝＠]|[-+＋－](?![\d.,]*\Z))")


class CsvWriter(SpoolingWriter):
    """Streams rows if every count is declared. Otherwise it spools, since any record may turn a column into a list."""

    def __init__(self, schema: Schema, stream: BinaryIO) -> None:
        super().__init__(schema, stream)
        self._rows = csv.writer(SimpleNamespace(write=self.emit))
        self._streams = all(map(has_declared_counts, schema.kinds))
        self._on_terminal = stream.isatty()
        self._columns: list[OutputColumn] | None = None

    def write(self, record: Record) -> None:
        if self._streams:
            self._write_rows([record])
        else:
            super().write(record)

    def finish(self) -> None:
        self._write_rows(self.spooled())

    def _write_rows(self, records: Iterable[Record]) -> None:
        if self._columns is None:
            self._columns = columns_of(self.counts.inferred_schema())
            self._rows.writerow([self._text(column.name) for column in self._columns])
        for record in records:
            self._rows.writerow([self._text(column.cell(record)) for column in self._columns])

    def _text(self, cell: object) -> str:
        text = "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else to_text(cell)
        return printable(text) if self._on_terminal else text
