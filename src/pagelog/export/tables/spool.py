"""Spools records to disk until the run has ended, so that a slow crawl holds no lock and little memory."""

from __future__ import annotations

import pickle
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from pagelog.export.tables.canonical import Texts, key_texts
from pagelog.export.tables.columnar import PackedField, pack_objects
from pagelog.export.tables.duplicates import DuplicateDetector
from pagelog.export.tables.model import FieldShape
from pagelog.export.tables.report import DatabaseError
from pagelog.records.wrapper import Found

_BATCH_RECORDS = 500


@contextmanager
def limits_reported() -> Iterator[None]:
    """Turn a recursion overflow or a failed temporary file into a DatabaseError."""
    try:
        yield
    except RecursionError:
        raise DatabaseError("the records are nested too deeply to be stored in tables") from None
    except sqlite3.OperationalError as error:
        raise DatabaseError(f"the load's temporary files failed: {error}; is there room in TMPDIR?") from None


@dataclass(slots=True)
class SpooledBatch:
    packed: PackedField
    urls: list[str | None]
    unknown: list[frozenset[str]]
    keys: Texts | None
    sites: list[str | None]


class Spool:
    """A temporary file with the records of one kind, in packed batches."""

    def __init__(self, shape: FieldShape, duplicates: DuplicateDetector, closing: ExitStack) -> None:
        self._shape, self._duplicates = shape, duplicates
        self._file = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._waiting: list[Found] = []
        self._partial: list[Found] = []
        self._offsets: list[int] = []
        self._partial_offsets: list[int] = []

    def add(self, found: Found) -> None:
        waiting = self._partial if found.unknown else self._waiting
        waiting.append(found)
        if len(waiting) == _BATCH_RECORDS:
            self._write(waiting)

    def finish(self) -> None:
        for waiting in filter(None, (self._waiting, self._partial)):
            self._write(waiting)

    def __iter__(self) -> Iterator[SpooledBatch]:
        """Yield the batches. Records with unknown fields come last, so that none takes a complete record's row."""
        for offset in self._offsets + self._partial_offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def _write(self, waiting: list[Found]) -> None:
        (self._offsets if waiting is self._waiting else self._partial_offsets).append(self._file.tell())
        with limits_reported():
            pickle.dump(self._batch(waiting), self._file, pickle.HIGHEST_PROTOCOL)
        waiting.clear()

    def _batch(self, waiting: list[Found]) -> SpooledBatch:
        packed = pack_objects([found.record for found in waiting], self._shape)
        batch = SpooledBatch(
            packed,
            [found.url for found in waiting],
            [found.unknown for found in waiting],
            None,
            [found.site for found in waiting],
        )
        if self._shape.field.key:
            batch.keys = key_texts(packed, self._shape)
            self._duplicates.register(batch.keys)
        return batch
