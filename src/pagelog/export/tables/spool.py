"""Records wait on disk until the run has ended, so that a slow crawl holds no lock and no memory."""

from __future__ import annotations

import pickle
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from pagelog.export.tables.packing import Packed, pack_objects
from pagelog.export.tables.repeats import Repeats
from pagelog.export.tables.report import DatabaseError
from pagelog.export.tables.sameness import Texts, keys
from pagelog.export.tables.shapes import Shape
from pagelog.records.wrapper import Found

_BATCH_RECORDS = 500


@contextmanager
def limits_reported() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise DatabaseError("the records are nested too deeply to be stored in tables") from None
    except sqlite3.OperationalError as error:
        raise DatabaseError(f"the load's temporary files failed: {error}; is there room in TMPDIR?") from None


@dataclass(slots=True)
class Batch:
    packed: Packed
    urls: list[str | None]
    unknown: list[frozenset[str]]
    keys: Texts | None


class Spool:
    """The records of one kind."""

    def __init__(self, shape: Shape, repeats: Repeats, closing: ExitStack) -> None:
        self._shape, self._repeats = shape, repeats
        self._file = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._waiting: list[Found] = []
        self._doubtful: list[Found] = []
        self._offsets: list[int] = []
        self._doubtful_offsets: list[int] = []

    def add(self, found: Found) -> None:
        waiting = self._doubtful if found.unknown else self._waiting
        waiting.append(found)
        if len(waiting) == _BATCH_RECORDS:
            self._write(waiting)

    def finish(self) -> None:
        for waiting in filter(None, (self._waiting, self._doubtful)):
            self._write(waiting)

    def __iter__(self) -> Iterator[Batch]:
        """Records with unknown fields come last, so that none takes the row of a record that is known in full."""
        for offset in self._offsets + self._doubtful_offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def _write(self, waiting: list[Found]) -> None:
        (self._offsets if waiting is self._waiting else self._doubtful_offsets).append(self._file.tell())
        with limits_reported():
            pickle.dump(self._batch(waiting), self._file, pickle.HIGHEST_PROTOCOL)
        waiting.clear()

    def _batch(self, waiting: list[Found]) -> Batch:
        packed = pack_objects([found.record for found in waiting], self._shape)
        batch = Batch(packed, [found.url for found in waiting], [found.unknown for found in waiting], None)
        if self._shape.field.key:
            batch.keys = keys(packed, self._shape)
            self._repeats.expect(batch.keys)
        return batch
