"""JSON, as one record a line or as one array."""

from pagelog.export.writer import Writer
from pagelog.records.schema import Record
from pagelog.records.values import to_json


class LinesWriter(Writer):
    def write(self, record: Record) -> None:
        self.emit(to_json(record) + "\n")


class ArrayWriter(Writer):
    _begun = False

    def write(self, record: Record) -> None:
        self.emit((",\n  " if self._begun else "[\n  ") + to_json(record))
        self._begun = True

    def finish(self) -> None:
        self.emit("\n]\n" if self._begun else "[]\n")
