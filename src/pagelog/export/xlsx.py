"""An Excel workbook with typed cells, and a sheet for each kind of record."""

from __future__ import annotations

import re
import shutil
import tempfile
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import xlsxwriter

from pagelog.errors import PagelogError
from pagelog.export.columns import OutputColumn, columns_of
from pagelog.export.schema import unique_name
from pagelog.export.writer import SpoolingWriter
from pagelog.records.schema import Field, Record
from pagelog.records.values import to_text

MAX_ROWS = 2**20 - 1  # below the header; more go to a further sheet
_MAX_COLUMNS = 2**14
_MAX_TEXT = 32_767
_EXACT_DIGITS = 15  # a cell's number is a float
_FIRST_YEAR = 1901  # Excel starts in 1900, which it takes for a leap year
_SHEET_NAME = 24  # leaves room for a number within Excel's 31
_WIDTHS = range(10, 61)
_MEASURED_ROWS = 200


class XlsxWriter(SpoolingWriter):
    def finish(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "book.xlsx")  # a zip file needs a stream that can seek, and a pipe cannot
            self._book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            self._styles: dict[str, Any] = {}
            self._sheet_names = {"history"}  # Excel keeps this one for itself
            try:
                with self._book:
                    for kind in self.counts.inferred_schema().kinds:
                        self._write_kind(kind)
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
            with path.open("rb") as book:
                shutil.copyfileobj(book, self.stream)

    def _write_kind(self, kind: Field) -> None:
        columns = columns_of(replace(self.schema, kinds=(kind,)))
        if len(columns) > _MAX_COLUMNS:
            raise PagelogError(f"A sheet holds at most {_MAX_COLUMNS:,} columns. Use another format, such as csv.")
        records = (record for record in self.spooled() if self.schema.kind_of(record).name == kind.name)
        first = list(islice(records, _MEASURED_ROWS))
        sheet, row = self._add_sheet(kind, columns, first), 0
        for record in (record for batch in (first, records) for record in batch):
            if row == MAX_ROWS:
                sheet, row = self._add_sheet(kind, columns, first), 0
            row += 1
            for place, column in enumerate(columns):
                self._write_cell(sheet, row, place, column.cell(record), column.name)

    def _add_sheet(self, kind: Field, columns: list[OutputColumn], sample: list[Record]) -> Any:
        name = re.sub(r"[^\w -]", "_", kind.name)[:_SHEET_NAME] or "records"
        sheet = self._book.add_worksheet(name + unique_name(name.lower(), self._sheet_names)[len(name.lower()) :])
        sheet.freeze_panes(1, 0)
        bold = self._book.add_format({"bold": True})
        for place, column in enumerate(columns):
            longest = max(len(to_text(cell)) for cell in [column.name, *map(column.cell, sample)])
            sheet.set_column(place, place, min(max(longest + 2, _WIDTHS[0]), _WIDTHS[-1]))
            _write_text(sheet, 0, place, column.name, bold)
        return sheet

    def _write_cell(self, sheet: Any, row: int, place: int, cell: object, name: str) -> None:
        match cell:
            case None:
                pass
            case bool():
                sheet.write_boolean(row, place, cell)
            case int() | Decimal() if len(Decimal(cell).as_tuple().digits) <= _EXACT_DIGITS:
                decimals = len(to_text(cell).partition(".")[2])
                sheet.write_number(row, place, cell, self._style(f"0.{'0' * decimals}".rstrip(".")))
            case datetime() if cell.year >= _FIRST_YEAR:
                moment = cell.astimezone(UTC).replace(tzinfo=None) if cell.tzinfo else cell
                zone = ' "UTC"' if cell.tzinfo else ""
                sheet.write_datetime(row, place, moment, self._style("yyyy-mm-dd hh:mm:ss" + zone))
            case date() if cell.year >= _FIRST_YEAR:
                sheet.write_datetime(row, place, cell, self._style("yyyy-mm-dd"))
            case timedelta() if cell >= timedelta():
                sheet.write_number(row, place, cell / timedelta(days=1), self._style("[h]:mm:ss"))
            case _ if len(text := to_text(cell)) <= _MAX_TEXT:
                _write_text(sheet, row, place, text)
            case _:
                raise PagelogError(
                    f"{name!r} of record {row:,} is longer than the {_MAX_TEXT:,} characters that a cell holds. "
                    "Use another format, such as csv."
                )

    def _style(self, number_format: str) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self._book.add_format({"num_format": number_format})
        return self._styles[number_format]


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    text = text.encode(errors="replace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own markup
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text, style)
