"""One crawl: its records, its problems and its counts."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from pagelog.crawling.batch import Batch, PageLimit
from pagelog.crawling.reader import Reader
from pagelog.crawling.sources import Source
from pagelog.errors import UsageError
from pagelog.fetch import Settings
from pagelog.fetch.errors import without_userinfo
from pagelog.page import Page
from pagelog.page.templates import fill
from pagelog.page.urls import host_of, without_fragment
from pagelog.records.wrapper import Found, Problem, Wrapper

if TYPE_CHECKING:
    from pagelog.crawling.online import Fetch
    from pagelog.fetch.client import Fetcher


class Crawl:
    """Iterate over it once, with `for` or `async for`.

    A source that is a `str` is always a URL, and is not exempt from the address guard, so it may come from a stranger.
    `fetch(request, fetcher)` stands between the crawl and its fetcher, and `open_fetcher(settings)` makes that fetcher.
    Under a plain `for`, both run on the crawl's own thread. Problems go to `on_problem`, or else gather in `problems`.
    A wrapper that logs in takes its password from `secrets`, never from the environment.
    """

    def __init__(
        self,
        wrapper: Wrapper,
        sources: Source | Iterable[Source],
        settings: Settings | None = None,
        params: Mapping[str, str] | None = None,
        raw: bool = False,
        base: str | None = None,
        jobs: int = 1,
        fetch: Fetch | None = None,
        open_fetcher: Callable[[Settings], Fetcher] | None = None,
        on_problem: Callable[[Problem], object] | None = None,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        given = [sources] if isinstance(sources, str | Path | Page) else list(sources)
        if not given and wrapper.needs_source:
            raise UsageError("The wrapper names no start page. Give a source: a URL, a file, a folder or -.")
        if jobs < 1:
            raise UsageError(f"--jobs must be at least 1, not {jobs}.")
        settings = settings or Settings()
        self._reader = Reader(wrapper, dict(params or {}), raw, base, jobs, settings)
        self._sources = list(dict.fromkeys(fill(s, self._reader.params) if isinstance(s, str) else s for s in given))
        self._settings = settings.trusting(*(urls := self._start_urls()))
        if urls and not settings.accounts:
            self._settings = self._settings.logging_in(wrapper.login, urls, self._reader.params, secrets or {})
        self._limit = PageLimit(self._settings.max_pages)
        self._fetch, self._open_fetcher = fetch, open_fetcher
        self.problems: list[Problem] = []
        self._on_problem = on_problem or self.problems.append
        self.records = self.pages = self.failed = self.barren = 0

    @property
    def origin(self) -> str:
        """What was crawled: the start page, or the hosts of several, then the parameters. Tables store this text."""
        urls = self._start_urls() or list(filter(None, [self._reader.base]))
        places = [without_userinfo(without_fragment(urls[0]))] if len(urls) == 1 else sorted(set(map(host_of, urls)))
        return " ".join([*places, urlencode(sorted(self._reader.params.items()))]).strip() if urls else ""

    def __iter__(self) -> Iterator[Found]:
        for found in self.steps():
            yield from found

    async def __aiter__(self) -> AsyncGenerator[Found, None]:
        async with aclosing(self._online()) as batches:
            async for batch in batches:
                for found in self._count(batch).found:
                    yield found
        self._finish()

    def steps(self) -> Iterator[list[Found]]:
        """The records in groups. A group comes whenever a page has arrived, even if it completed no record."""
        return (batch.found for batch in self._batches(self._reader))

    def json_lines(self) -> Iterator[str]:
        """Each group as JSON Lines. With `jobs`, the workers write the text, which crosses between processes for next
        to nothing."""
        return (batch.as_lines().lines for batch in self._batches(replace(self._reader, as_lines=True)))

    def _batches(self, reader: Reader) -> Iterator[Batch]:
        saved = [source for source in self._sources if not isinstance(source, str)]
        if saved and len(saved) == len(self._sources):
            yield from map(self._count, reader.read_saved(saved, self._limit))
        else:
            from pagelog.fetch.blocking import iterate

            yield from map(self._count, iterate(self._online()))
        self._finish()

    def _start_urls(self) -> list[str]:
        if self._sources:
            return [source for source in self._sources if isinstance(source, str)]
        return [request.url for request in self._reader.start(None).wanted()]

    def _online(self) -> AsyncGenerator[Batch, None]:
        from pagelog.crawling.online import read_online
        from pagelog.fetch.client import Fetcher

        fetcher = (self._open_fetcher or Fetcher)(self._settings)
        return read_online(self._sources, self._reader, fetcher, self._fetch, self._limit)

    def _count(self, batch: Batch) -> Batch:
        self.records += batch.records
        self.pages += batch.pages
        self.failed += batch.failed
        self.barren += batch.barren
        for problem in batch.problems:
            self._on_problem(problem)
        return batch

    def _finish(self) -> None:
        if self._limit.reached:
            self._on_problem(self._limit.problem())
