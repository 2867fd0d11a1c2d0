"""A crawl inside an event loop: the fetcher's life, and web sources in turn with saved ones."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from itertools import groupby

from pagelog.crawling.batch import Batch, PageLimit
from pagelog.crawling.driver import Driver
from pagelog.crawling.loads import Loads
from pagelog.crawling.reader import Reader
from pagelog.crawling.sources import Source
from pagelog.fetch import Response
from pagelog.fetch.client import Fetcher
from pagelog.fetch.errors import without_userinfo
from pagelog.records.wrapper import Request

Fetch = Callable[[Request, Fetcher], Awaitable[Response]]


async def read_online(
    sources: Sequence[Source], reader: Reader, fetcher: Fetcher, fetch: Fetch | None, limit: PageLimit
) -> AsyncGenerator[Batch, None]:
    async with fetcher:
        load = (lambda request: fetch(request, fetcher)) if fetch else fetcher.fetch
        loads = Loads(load, limit, shared=len(sources) > 1)
        try:
            for part in _parts(sources, reader, loads):
                async for batch in part:
                    yield batch
        finally:
            await loads.close()


def _parts(sources: Sequence[Source], reader: Reader, loads: Loads) -> Iterator[AsyncIterator[Batch]]:
    if not sources:
        yield Driver(iter([reader.start(None)]), loads, reader.settings).batches()
    for _, neighbours in groupby(sources, lambda source: isinstance(source, str)):
        group = list(neighbours)
        if saved := [source for source in group if not isinstance(source, str)]:
            yield _off_the_loop(reader.read_saved(saved, loads.limit))
        else:
            yield Driver((reader.start(without_userinfo(str(url))) for url in group), loads, reader.settings).batches()


async def _off_the_loop(batches: Iterator[Batch]) -> AsyncIterator[Batch]:
    while batch := await asyncio.to_thread(next, batches, None):
        yield batch
