"""Starts and tracks a crawl's downloads."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable

from pagelog.crawling.page_limit import PageLimit
from pagelog.crawling.source_list import site_of
from pagelog.fetch import FetchError, Response
from pagelog.records.wrapper import Request

CACHE_BYTES = 64 * 2**20
MAX_TIMEOUTS = 10  # pages in a row on one site; to wait for all its others could take days
_OVERHEAD_BYTES = 4096  # a finished task with its headers, roughly

Download = asyncio.Task[Response | FetchError]


class Downloader:
    """Runs each request as a task. With `shared`, recent results are cached for the runs of other sources.

    They should not wait for ever for a site that has stopped answering, so such a site is then given up.
    """

    def __init__(self, fetch: Callable[[Request], Awaitable[Response]], limit: PageLimit, shared: bool) -> None:
        self._fetch, self.limit = fetch, limit
        self._free_bytes = CACHE_BYTES if shared else 0
        self._timeouts: Counter[str] | None = Counter() if shared else None
        self._tasks: dict[Request, Download] = {}
        self._cached: deque[tuple[Request, int]] = deque()

    def start(self, request: Request, taken_by_source: int) -> Download | None:
        """Return the request's download, starting it if needed. None if the page limit is reached."""
        if request not in self._tasks and self.limit.take(taken_by_source):
            self._tasks[request] = asyncio.create_task(self._download(request))
        return self._tasks.get(request)

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _download(self, request: Request) -> Response | FetchError:
        try:
            response = await self._fetch_unless_given_up(request)
        except FetchError as error:
            self._cache(request, _OVERHEAD_BYTES)
            return error.with_traceback(None)
        self._cache(request, _OVERHEAD_BYTES + len(response.body))
        return response

    async def _fetch_unless_given_up(self, request: Request) -> Response:
        if self._timeouts is None:
            return await self._fetch(request)
        if self._timeouts[site := site_of(request.url)] >= MAX_TIMEOUTS:
            reason = f"It was not tried, since {MAX_TIMEOUTS} pages in a row on its site took too long."
            raise FetchError(reason, request.url, "timeout")
        try:
            response = await self._fetch(request)
        except FetchError as error:
            self._timeouts[site] = self._timeouts[site] + 1 if error.kind == "timeout" else 0
            raise
        del self._timeouts[site]
        return response

    def _cache(self, request: Request, size: int) -> None:
        self._cached.append((request, size))
        self._free_bytes -= size
        while self._free_bytes < 0:
            oldest, freed = self._cached.popleft()
            del self._tasks[oldest]
            self._free_bytes += freed
