"""The base classes of the formats' writers."""

from __future__ import annotations

import pickle
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import BinaryIO

from pagelog.export.schema import CountInference
from pagelog.records.schema import Record, Schema

_SPOOL_IN_MEMORY = 8 * 2**20


class FormatWriter(ABC):
    """Writes records one by one to a stream, which the caller closes."""

    def __init__(self, schema: Schema, stream: BinaryIO) -> None:
        self.schema, self.stream = schema, stream

    @abstractmethod
    def write(self, record: Record) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Write what follows the last record."""

    def close(self) -> None:  # noqa: B027
        """Free what the writer holds, finished or not."""

    def emit(self, text: str) -> None:
        self.stream.write(text.encode(errors="replace"))


class SpoolingWriter(FormatWriter):
    """Spools records to a temporary file, for a format that must see them all before it writes the first."""

    def __init__(self, schema: Schema, stream: BinaryIO) -> None:
        super().__init__(schema, stream)
        self.counts = CountInference(schema)
        self.count = 0
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115

    def write(self, record: Record) -> None:
        self.counts.add(record)
        self._spool.write(pickle.dumps(record))
        self.count += 1

    def spooled(self) -> Iterator[Record]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self.count))

    def close(self) -> None:
        self._spool.close()
