"""What detail pages gave. Each is fetched once, so it is kept for any later record that links to it."""

from __future__ import annotations

import io
import pickle
from dataclasses import dataclass
from typing import IO

from pagelog.elog.drafts import Bag
from pagelog.elog.items import Link

_AT_HAND = 2048  # pages; older ones go to a scratch file, so that memory stays flat


@dataclass(frozen=True, slots=True)
class Detail:
    bag: Bag | None  # None if the page failed or was left out


class Details:
    """The results of detail pages. Each page is fetched once, and kept for any later record that links to it."""

    def __init__(self) -> None:
        self._recent: dict[Link, Detail] = {}
        self._offsets: dict[int, int] = {}
        self._scratch: IO[bytes] | None = None

    def get(self, link: Link) -> Detail | None:
        if (detail := self._recent.get(link)) or not self._scratch or hash(link) not in self._offsets:
            return detail
        self._scratch.seek(self._offsets[hash(link)])
        stored, bag = pickle.load(self._scratch)
        return Detail(bag) if stored == link else None

    def put(self, link: Link, detail: Detail) -> None:
        self._recent[link] = detail
        if len(self._recent) >= 2 * _AT_HAND:
            self._shelve(list(self._recent)[:_AT_HAND])

    def _shelve(self, links: list[Link]) -> None:
        import tempfile

        self._scratch = self._scratch or tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the run
        self._scratch.seek(0, io.SEEK_END)
        for link in links:
            self._offsets[hash(link)] = self._scratch.tell()
            pickle.dump((link, self._recent.pop(link).bag), self._scratch)

    def __del__(self) -> None:
        if self._scratch:
            self._scratch.close()
