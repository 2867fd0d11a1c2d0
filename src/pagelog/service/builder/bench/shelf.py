"""A draft's pages. Each is fetched once, as the crawler would fetch it, and kept."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from pagelog.errors import PageError, UsageError
from pagelog.fetch import FetchError, Settings
from pagelog.page import Page
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Found, Login, Request, Run

if TYPE_CHECKING:
    from pagelog.fetch.sync import SyncFetcher

MOST_BYTES = 64 * 2**20  # of all of a draft's pages
LARGEST_PAGE = 12 * 2**20
PAGES_PARSED = 40
NOT_READ = "It has not been read yet."


@dataclass(frozen=True)
class Access:
    """What a draft may reach, and for how long."""

    settings: Settings
    seconds: float
    source: str = ""
    params: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    offline: bool = False


@dataclass(frozen=True, eq=False)
class Saved:
    body: bytes
    url: str | None = None
    charset: str | None = None

    @classmethod
    def of(cls, page: Page) -> Saved:
        if isinstance(page.data, str):
            return cls(page.data.encode(errors="replace"), page.url, "utf-8")
        return cls(page.data, page.url, page.charset)


def key_of(request: Request) -> str:
    url = without_fragment(request.url)
    return url if request.form is None else f"{url} {urlencode(request.form)}"


@lru_cache(maxsize=PAGES_PARSED)
def _parsed(saved: Saved) -> Page:
    return Page(saved.body, saved.url, saved.charset)


class Shelf:
    def __init__(self, access: Access) -> None:
        self.access = access
        self.saved: dict[str, Saved] = {}
        self.fresh: dict[str, Saved] = {}  # what the server has yet to store
        self.generated: dict[str, str] = {}  # the documents of an ontology's last whole run
        self.login: Login | None = None
        self._fetchers: dict[Login | None, SyncFetcher] = {}
        self._open = ExitStack()

    def close(self) -> None:
        self._open.close()

    def page(self, key: str) -> Page:
        if key not in self.saved:
            raise UsageError("That page is not in this draft. Reload the builder.")
        return _parsed(self.saved[key])

    def keep(self, saved: Saved, key: str = "") -> str:
        """A page that came as a file stands for its address, unless another does already."""
        if len(saved.body) > LARGEST_PAGE:
            raise PageError(f"The builder shows pages of up to {LARGEST_PAGE >> 20} MiB, and this one is larger.")
        if len(saved.body) + sum(len(other.body) for other in self.saved.values()) > MOST_BYTES:
            raise PageError(f"A draft keeps up to {MOST_BYTES >> 20} MiB of pages, and this one is full.")
        _parsed(saved)
        key = key or without_fragment(saved.url or "")
        if not key or key in self.saved:
            key = f"saved page {len(self.saved) + 1}"
        self.saved[key] = self.fresh[key] = saved
        return key

    def fetch(self, request: Request) -> str:
        if (key := key_of(request)) in self.saved:
            return key
        if self.access.offline:
            raise FetchError("It is not fetched, because of --offline.", request.url, "refused")
        response = self._fetcher().fetch(request)
        return self.keep(Saved(response.body, response.url, response.charset), key)

    def drive(self, run: Run, most: int = 0) -> tuple[list[Found], list[str]]:
        """A run's records, and the pages that it got. It may fetch so many pages that are not here yet."""
        deadline = time.monotonic() + self.access.seconds / 2
        found, read = run.records(), []
        while requests := run.wanted():
            for request in requests:
                if key_of(request) not in self.saved and (most < 1 or time.monotonic() > deadline):
                    run.fail(request, NOT_READ)
                    continue
                most -= key_of(request) not in self.saved
                read += self._answer(run, request)
            found += run.records()
        return found + run.records(), read

    def _answer(self, run: Run, request: Request) -> list[str]:
        try:
            key = self.fetch(request)
        except (FetchError, PageError) as error:
            if isinstance(error, FetchError) and error.missing and request.speculative:
                run.skip(request)
            else:
                run.fail(request, error.reason if isinstance(error, FetchError) else str(error))
            return []
        run.feed(request, self.page(key))
        return [key]

    def _fetcher(self) -> SyncFetcher:
        """It stays open, so that the site's cookies last as they do in a crawl."""
        from pagelog.fetch.sync import SyncFetcher

        if self.login not in self._fetchers:
            access, starts = self.access, [self.access.source] if self.access.source else []
            settings = access.settings.trusting(*starts).logging_in(self.login, starts, access.params, access.secrets)
            self._fetchers[self.login] = self._open.enter_context(SyncFetcher(settings))
        return self._fetchers[self.login]
