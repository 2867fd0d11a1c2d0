"""JSON, as one record a line or as one array."""

from pagelog.export.writer import FormatWriter
from pagelog.records.schema import Record
from pagelog.records.values import to_json


class JsonLinesWriter(FormatWriter):
    def write(self, record: Record) -> None:
        self.emit(to_json(record) + "\n")


class JsonArrayWriter(FormatWriter):
    _started = False

    def write(self, record: Record) -> None:
        self.emit((",\n  " if self._started else "[\n  ") + to_json(record))
        self._started = True

    def finish(self) -> None:
        self.emit("\n]\n" if self._started else "[]\n")
