"""The requests that a crawl has in flight."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from pagelog.crawling.batch import PageLimit
from pagelog.fetch import FetchError, Response
from pagelog.records.wrapper import Request

SHARED_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 4096  # a finished task with its headers, roughly

Load = asyncio.Task[Response | FetchError]


class Loads:
    """A run asks for each page once. With `shared`, the latest answers are kept for the runs of other sources."""

    def __init__(self, fetch: Callable[[Request], Awaitable[Response]], limit: PageLimit, shared: bool) -> None:
        self._fetch, self.limit = fetch, limit
        self._room = SHARED_BYTES if shared else 0
        self._tasks: dict[Request, Load] = {}
        self._kept: deque[tuple[Request, int]] = deque()

    def start(self, request: Request) -> Load | None:
        """None once the crawl is at its limit."""
        if request not in self._tasks and self.limit.take():
            self._tasks[request] = asyncio.create_task(self._load(request))
        return self._tasks.get(request)

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _load(self, request: Request) -> Response | FetchError:
        try:
            response = await self._fetch(request)
        except FetchError as error:
            self._keep(request, _OVERHEAD_BYTES)
            return error.with_traceback(None)
        self._keep(request, _OVERHEAD_BYTES + len(response.body))
        return response

    def _keep(self, request: Request, size: int) -> None:
        self._kept.append((request, size))
        self._room -= size
        while self._room < 0:
            oldest, freed = self._kept.popleft()
            del self._tasks[oldest]
            self._room += freed
