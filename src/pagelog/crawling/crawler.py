"""The `Crawl` class: one crawl, with its records, problems and counts."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from pagelog.crawling.batch import Batch
from pagelog.crawling.page_limit import PageLimit
from pagelog.crawling.runner import WrapperRunner
from pagelog.crawling.sources import Source
from pagelog.errors import Hint, UsageError
from pagelog.fetch import Settings
from pagelog.fetch.errors import without_userinfo
from pagelog.page import Page
from pagelog.page.templates import fill
from pagelog.page.urls import host_of, without_fragment
from pagelog.records.wrapper import Found, Problem, Wrapper

if TYPE_CHECKING:
    from pagelog.crawling.scheduler import Fetch
    from pagelog.fetch.client import Fetcher


class Crawl:
    """A wrapper's crawl of some sources. Iterate over it once, with `for` or `async for`.

    A source that is a `str` is always a URL, and is not exempt from the address guard, so it may be untrusted input.
    `fetch(request, fetcher)` replaces the call `fetcher.fetch(request)`; `open_fetcher(settings)` makes the fetcher.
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
            raise UsageError(f"jobs must be at least 1, not {jobs}.", hint=Hint("--jobs", replaces="jobs"))
        settings = settings or Settings()
        self._runner = WrapperRunner(wrapper, dict(params or {}), raw, base, jobs, settings)
        self._sources = list(dict.fromkeys(fill(s, self._runner.params) if isinstance(s, str) else s for s in given))
        self._settings = settings.trusting(*(urls := self._start_urls()))
        if urls and not settings.accounts:
            self._settings = self._settings.logging_in(wrapper.login, urls, self._runner.params, secrets or {})
        self._limit = PageLimit(self._settings.max_pages)
        self._fetch, self._open_fetcher = fetch, open_fetcher
        self.problems: list[Problem] = []
        self._on_problem = on_problem or self.problems.append
        self.records = self.pages = self.failed = self.barren = 0

    @property
    def origin(self) -> str:
        """Identify the source: the start page, or the hosts of several, then the parameters. Tables store this text."""
        urls = self._start_urls() or list(filter(None, [self._runner.base]))
        places = [without_userinfo(without_fragment(urls[0]))] if len(urls) == 1 else sorted(set(map(host_of, urls)))
        return " ".join([*places, urlencode(sorted(self._runner.params.items()))]).strip() if urls else ""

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
        """Yield the records in groups, one whenever a page has arrived. A group may be empty."""
        return (batch.found for batch in self._batches(self._runner))

    def json_lines(self) -> Iterator[str]:
        """Yield each group as JSON Lines. With `jobs`, the workers serialise it, since text is cheap to pass back."""
        return (batch.as_lines().lines for batch in self._batches(replace(self._runner, as_lines=True)))

    def _batches(self, runner: WrapperRunner) -> Iterator[Batch]:
        saved = [source for source in self._sources if not isinstance(source, str)]
        if saved and len(saved) == len(self._sources):
            yield from map(self._count, runner.read_saved(saved, self._limit))
        else:
            from pagelog.fetch.sync import iterate

            yield from map(self._count, iterate(self._online()))
        self._finish()

    def _start_urls(self) -> list[str]:
        if self._sources:
            return [source for source in self._sources if isinstance(source, str)]
        return [request.url for request in self._runner.start(None).wanted()]

    def _online(self) -> AsyncGenerator[Batch, None]:
        from pagelog.crawling.scheduler import read_online
        from pagelog.fetch.client import Fetcher

        fetcher = (self._open_fetcher or Fetcher)(self._settings)
        return read_online(self._sources, self._runner, fetcher, self._fetch, self._limit)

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
