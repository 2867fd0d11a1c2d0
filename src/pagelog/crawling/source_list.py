"""A crawl's sources. The URLs are kept on disk, so that memory does not grow with their number."""

from __future__ import annotations

import re
import weakref
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagelog.page import Page
from pagelog.page.urls import host_of

if TYPE_CHECKING:
    import sqlite3

Source = str | Path | Page  # a str is always a URL

_BEFORE_PATH = re.compile(r"[^/]*(//[^/?#]*)?")
_PORT = re.compile(r":\d+$")


def site_of(url: str) -> str:
    """The host without `www.`, and the port if the URL has one."""
    return _site_at(_before_path(url))


def _before_path(url: str) -> str:
    found = _BEFORE_PATH.match(url)
    assert found  # it may be empty
    return found[0]


@lru_cache(maxsize=1024)
def _site_at(start: str) -> str:
    return host_of(start) + "".join(_PORT.findall(start))


class UrlList(Collection[str]):
    """Distinct URLs, numbered from 1 in the order of their coming."""

    def __init__(self, urls: Iterable[str] = ()) -> None:
        self._count = 0
        self._samples: dict[str, str] = {}
        for url in urls:
            self.add(url)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        import sqlite3  # a run on saved pages does without

        database = sqlite3.connect("", check_same_thread=False)  # a file with no name, which no kill leaves behind
        weakref.finalize(self, database.close)
        database.execute("CREATE TABLE urls (number INTEGER PRIMARY KEY, url BLOB UNIQUE, site BLOB)")
        database.execute("CREATE INDEX by_site ON urls (site)")
        return database

    def add(self, url: str) -> bool:
        """Add a URL, unless it is there. Returns whether it was new."""
        row = _stored(url), _stored(site_of(url))
        added = self._database.execute("INSERT OR IGNORE INTO urls (url, site) VALUES (?, ?)", row).rowcount
        self._count += added
        self._samples.setdefault(url if "#" in url else _before_path(url), url)
        return bool(added)

    @property
    def samples(self) -> list[str]:
        """The URLs that settings must know of: one for each origin and login, and all that have a `#`."""
        return list(self._samples.values())

    @property
    def sites(self) -> set[str]:
        return set(map(site_of, self._samples.values()))

    def next_on(self, site: str, after: int) -> tuple[int, str] | None:
        """The number and the URL of a site's first entry after a number."""
        query = "SELECT number, url FROM urls WHERE site = ? AND number > ? ORDER BY number LIMIT 1"
        return next(((number, _loaded(url)) for number, url in self._rows(query, _stored(site), after)), None)

    def between(self, numbers: range) -> Iterator[str]:
        query = "SELECT url FROM urls WHERE number >= ? AND number < ? ORDER BY number"
        return (_loaded(url) for (url,) in self._rows(query, numbers.start, numbers.stop))

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return self.between(range(self._count + 1))

    def __contains__(self, url: object) -> bool:
        return isinstance(url, str) and any(self._rows("SELECT 1 FROM urls WHERE url = ?", _stored(url)))

    def _rows(self, query: str, *parameters: object) -> Iterable[Any]:
        return self._database.execute(query, parameters) if self._count else ()


def _stored(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _loaded(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


class SourceList:
    """Distinct sources, in order. Each of its `parts` is some saved pages, or a range of numbers in `urls`."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.urls = UrlList()
        self.saved: dict[Path | Page, None] = {}
        self.parts: list[range | list[Path | Page]] = []
        for are_urls, neighbours in groupby(sources, lambda source: isinstance(source, str)):
            first = len(self.urls) + 1
            saved = []
            for source in neighbours:
                if isinstance(source, str):
                    self.urls.add(source)
                elif source not in self.saved:
                    self.saved[source] = None
                    saved.append(source)
            if part := range(first, len(self.urls) + 1) if are_urls else saved:
                self.parts.append(part)

    def __len__(self) -> int:
        return len(self.urls) + len(self.saved)

    def __iter__(self) -> Iterator[Source]:
        for part in self.parts:
            yield from self.urls.between(part) if isinstance(part, range) else part
