"""Finds the keys that come twice in one load. What it remembers is on disk."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from pagelog.export.tables.sameness import digests

Verdict = Literal["first", "same", "different"]


def scratch_database(layout: str) -> sqlite3.Connection:
    """A private database in a temporary file, which goes when it is closed or the process dies."""
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(f"PRAGMA journal_mode = OFF; {layout}")
    return database


class Repeats:
    """Most keys come once. Sorting their hashes says which may not, and only those records are compared."""

    def __init__(self) -> None:
        self._database = scratch_database(
            "CREATE TABLE expected (hash INTEGER); CREATE TABLE suspects (hash INTEGER PRIMARY KEY);"
            "CREATE TABLE seen (key TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID"
        )

    def close(self) -> None:
        self._database.close()

    def expect(self, keys: Sequence[object]) -> None:
        self._database.execute("INSERT INTO expected SELECT value FROM json_each(?)", [_hashes(keys)])

    def suspects(self, keys: Sequence[object]) -> list[int]:
        """The places of the keys that may have been expected more than once."""
        if not self._has_suspects:
            return []
        query = "SELECT key FROM json_each(?) WHERE value IN suspects ORDER BY key"
        return [place for (place,) in self._database.execute(query, [_hashes(keys)])]

    def judge(self, key: object, content: object) -> Verdict:
        pair = digests([repr(key), repr(content)])
        if self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", pair).rowcount:
            return "first"
        same = self._database.execute("SELECT 1 FROM seen WHERE key = ? AND content = ?", pair).fetchone()
        return "same" if same else "different"

    @cached_property
    def _has_suspects(self) -> bool:
        query = "INSERT INTO suspects SELECT hash FROM expected GROUP BY hash HAVING count(*) > 1"
        return self._database.execute(query).rowcount > 0


def _hashes(keys: Sequence[object]) -> str:
    return json.dumps(list(map(hash, keys)))
