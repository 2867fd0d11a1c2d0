"""Records that are extracted but not finished, and the cache of the detail pages that finish them."""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from pagelog.elog.items import Link
from pagelog.records.schema import Field, Record

Bag = dict[str, list[Any]]  # a field's name -> its values, or its objects' bags
LINKS = ""  # the key of a bag's links to detail pages; no field has this name
_OUTLINED = 8  # records at each end of a page
_MAX_IN_MEMORY = 2048  # pages; older ones go to a scratch file, so that memory stays flat


@dataclass(slots=True)
class PendingRecord:
    """A record whose counts are not yet checked, and whose detail pages may not be there yet."""

    kind: Field
    bag: Bag
    url: str | None
    row: Record | None = None  # the finished record, in place of the bag, where there is nothing to merge or report

    @property
    def has_value(self) -> bool:
        return any(value is not None for value in self.row.values()) if self.row else bool(self.bag)

    @property
    def fingerprint(self) -> int:
        """A hash of the values, to recognize a repeated record."""
        return hash(tuple(self.row.values())) if self.row else fingerprint_of(self.bag)


def outline_of(records: Sequence[PendingRecord]) -> int:
    """A hash of a page's records that is the same when the page comes again with other tokens in its links.

    Where only their queries tell the records apart, those count too.
    """
    ends = records if len(records) <= 2 * _OUTLINED else [*records[:_OUTLINED], *records[-_OUTLINED:]]
    plain = [tuple(map(_without_query, (pending.row or pending.bag).values())) for pending in ends]
    if len(set(plain)) == len(plain) > 1:
        return hash((len(records), *plain))
    return hash(tuple(pending.fingerprint for pending in records))


def _without_query(value: object) -> object:
    if isinstance(value, list | dict):
        return tuple(map(_without_query, value.values() if isinstance(value, dict) else value))
    text = value.request.url if isinstance(value, Link) else value
    return text.partition("?")[0] if isinstance(text, str) and text.startswith(("http", "/")) else text


def owners_in(bag: Bag) -> Iterator[tuple[Link, Bag]]:
    """Each link, with the bag of the record or object that has it."""
    for name, values in bag.items():
        if name == LINKS:
            yield from ((link, bag) for link in values)
        elif type(values[0]) is dict:
            for inner in values:
                yield from owners_in(inner)


def links_in(bag: Bag) -> list[Link]:
    return [link for link, _ in owners_in(bag)]


def fingerprint_of(bag: Bag) -> int:
    return hash(
        tuple(
            (name, *(map(fingerprint_of, values) if type(values[0]) is dict else values))
            for name, values in bag.items()
        )
    )


@dataclass(frozen=True, slots=True)
class DetailResult:
    bag: Bag | None  # None if the page failed or was left out


class DetailCache:
    """The results of detail pages. Each page is fetched once, and kept for any later record that links to it."""

    def __init__(self) -> None:
        self._recent: dict[Link, DetailResult] = {}
        self._offsets: dict[int, int] = {}
        self._scratch: IO[bytes] | None = None

    def get(self, link: Link) -> DetailResult | None:
        if (detail := self._recent.get(link)) or not self._scratch or hash(link) not in self._offsets:
            return detail
        self._scratch.seek(self._offsets[hash(link)])
        stored, bag = pickle.load(self._scratch)
        return DetailResult(bag) if stored == link else None

    def put(self, link: Link, detail: DetailResult) -> None:
        self._recent[link] = detail
        if len(self._recent) >= 2 * _MAX_IN_MEMORY:
            self._spill(list(self._recent)[:_MAX_IN_MEMORY])

    def _spill(self, links: list[Link]) -> None:
        import tempfile

        self._scratch = self._scratch or tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the run
        self._scratch.seek(0, io.SEEK_END)
        for link in links:
            self._offsets[hash(link)] = self._scratch.tell()
            pickle.dump((link, self._recent.pop(link).bag), self._scratch)

    def __del__(self) -> None:
        if self._scratch:
            self._scratch.close()
