"""Holds the results of runs until those of the sources before them are out."""

import pickle
import sqlite3
from collections.abc import Iterator

from pagelog.crawling.batch import Batch

MAX_IN_MEMORY = 2000  # records and problems; more go to a temporary file


class Backlog:
    """Batches by the number of their source."""

    def __init__(self) -> None:
        self._batches: dict[int, list[Batch]] = {}
        self._size = 0
        self._file: sqlite3.Connection | None = None

    def add(self, number: int, batch: Batch) -> None:
        self._batches.setdefault(number, []).append(batch)
        self._size += _size_of(batch)

    def take(self, through: int) -> Iterator[Batch]:
        """Remove and yield, in order, the batches of the sources up to a number."""
        if self._size > MAX_IN_MEMORY or self._has_on_disk(through):
            self._move_to_disk()
        if self._file:
            query = "SELECT batch FROM batches WHERE number <= ? ORDER BY number, rowid"
            yield from (pickle.loads(data) for (data,) in self._file.execute(query, [through]))
            self._file.execute("DELETE FROM batches WHERE number <= ?", [through])
        for number in sorted(number for number in self._batches if number <= through):
            batches = self._batches.pop(number)
            self._size -= sum(map(_size_of, batches))
            yield from batches

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _has_on_disk(self, through: int) -> bool:
        query = "SELECT 1 FROM batches WHERE number <= ? LIMIT 1"
        return bool(self._file and self._file.execute(query, [through]).fetchone())

    def _move_to_disk(self) -> None:
        if not self._file:
            self._file = sqlite3.connect("", check_same_thread=False)
            self._file.execute("CREATE TABLE batches (number INTEGER, batch BLOB)")
            self._file.execute("CREATE INDEX by_number ON batches (number)")
        rows = ((number, pickle.dumps(batch)) for number, batches in self._batches.items() for batch in batches)
        self._file.executemany("INSERT INTO batches VALUES (?, ?)", rows)
        self._batches, self._size = {}, 0


def _size_of(batch: Batch) -> int:
    return len(batch.found) + len(batch.problems)
