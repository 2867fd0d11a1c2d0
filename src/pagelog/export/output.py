"""Where a command's records go: standard output, or a file."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Self

from pagelog.errors import Hint, UsageError
from pagelog.export.atomic_file import AtomicFile, reporting_write_errors
from pagelog.export.formats import BINARY_FORMATS, format_of, writer_of
from pagelog.export.schema import untyped
from pagelog.records.schema import Record, Schema


class Output:
    """Writes records, in a `with` block. Leaving the block without `finish` leaves the file as it was."""

    def __init__(
        self, schema: Schema, format: str | None = None, path: str | Path | None = None, raw: bool = False
    ) -> None:
        path = None if path is None or str(path) == "-" else path
        on_terminal = path is None and sys.stdout.isatty()
        self.format = format or (format_of(path) if path else "table" if on_terminal else "jsonl")
        if on_terminal and self.format in BINARY_FORMATS:
            raise UsageError(f"A terminal cannot show {self.format}.", hint=Hint(f"Add -o FILE.{self.format}."))
        writer = writer_of(self.format)
        self._where = path or "the output"
        self._file = AtomicFile(path) if path else None
        self._stream = self._file.stream if self._file else sys.stdout.buffer
        self._writer = writer(untyped(schema) if raw else schema, self._stream)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._writer.close()
        if self._file:
            self._file.close()

    def write(self, record: Record) -> None:
        with reporting_write_errors(self._where):
            self._writer.write(record)
            if not self._file:
                self._stream.flush()  # the next command in a pipe gets each record as it is found

    def write_lines(self, lines: str) -> None:
        """Write records that are already serialised. Only for the format `jsonl`."""
        with reporting_write_errors(self._where):
            self._writer.emit(lines)
            if not self._file:
                self._stream.flush()

    def finish(self, partial: bool = False) -> Path | None:
        """Complete the output, and give the file that holds it. A partial one is NAME.partial.EXT."""
        with reporting_write_errors(self._where):
            self._writer.finish()
            self._stream.flush()
            return self._file.complete(partial) if self._file else None
