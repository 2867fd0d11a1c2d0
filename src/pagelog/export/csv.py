"""CSV in UTF-8, in which no text is a formula."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace
from typing import BinaryIO

from pagelog.export.columns import Column, columns_of
from pagelog.export.shapes import is_settled
from pagelog.export.terminal import printable
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Record, Schema
from pagelog.records.values import to_text

_FORMULA = re.compile(r"[\t\r\n]|[\s\0]*(?:[=@＝＠]|[-+＋－](?![\d.,]*\Z))")


class CsvWriter(SpoolingWriter):
    """It streams if every count is declared. Otherwise a column's last cell may be the one to make it a list."""

    def __init__(self, schema: Schema, stream: BinaryIO) -> None:
        super().__init__(schema, stream)
        self._rows = csv.writer(SimpleNamespace(write=self.emit))
        self._streams = all(map(is_settled, schema.kinds))
        self._on_terminal = stream.isatty()
        self._columns: list[Column] | None = None

    def write(self, record: Record) -> None:
        if self._streams:
            self._write_rows([record])
        else:
            super().write(record)

    def finish(self) -> None:
        self._write_rows(self.spooled())

    def _write_rows(self, records: Iterable[Record]) -> None:
        if self._columns is None:
            self._columns = columns_of(self.survey.settled())
            self._rows.writerow([self._text(column.name) for column in self._columns])
        for record in records:
            self._rows.writerow([self._text(column.cell(record)) for column in self._columns])

    def _text(self, cell: object) -> str:
        text = "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else to_text(cell)
        return printable(text) if self._on_terminal else text
