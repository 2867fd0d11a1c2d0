"""Fetching from synchronous code. The event loop has its own thread, so this also works where one is running."""

import asyncio
import sys
import threading
import time
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any, Generic, Self, TypeVar

from pagelog.fetch.client import Fetcher
from pagelog.fetch.http import Response, Validators
from pagelog.fetch.settings import Settings
from pagelog.records.wrapper import Request

T = TypeVar("T")

GATHER_SECONDS = 0.02


class BackgroundLoop:
    """An event loop on its own thread. Leaving the `with` block cancels its remaining tasks."""

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="pagelog-fetch", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        # An abandoned crawl gets here through the garbage collector: on any thread, or when no thread can run.
        if threading.current_thread() is not self._thread and not sys.is_finalizing():
            self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    def call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return self.submit(coroutine).result()

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)


def iterate(items: AsyncIterator[T]) -> Iterator[T]:
    """Iterate over an async iterator from synchronous code. Its tasks keep running while the caller handles an item."""
    batcher = _Batcher(items)
    with BackgroundLoop() as loop:
        while gathered := loop.call(batcher.take()):
            yield from gathered


class _Batcher(Generic[T]):
    """Passes items between the threads in batches, since each hand-over costs as much as a request."""

    def __init__(self, items: AsyncIterator[T]) -> None:
        self._items = items
        self._gathered: list[T] = []
        self._gathering: asyncio.Task[Exception | None] | None = None

    async def take(self) -> list[T]:
        """Return the next batch, or [] at the end. An error is raised after the items that came before it."""
        if not self._gathering or (self._gathering.done() and not self._gathering.result()):
            self._gathering = asyncio.create_task(self._gather(time.monotonic() + GATHER_SECONDS))
        await asyncio.wait([self._gathering], timeout=GATHER_SECONDS)
        if not self._gathered and (error := await self._gathering):
            raise error
        taken, self._gathered = self._gathered, []
        return taken

    async def _gather(self, until: float) -> Exception | None:
        try:
            async for item in self._items:
                self._gathered.append(item)
                if time.monotonic() >= until:
                    break
        except Exception as error:  # noqa: BLE001 (it is raised on the caller's thread)
            return error
        return None


class SyncFetcher:
    """A synchronous `Fetcher`, for a `with` block. Any number of threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self._fetcher = Fetcher(settings)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._loop = stack.enter_context(BackgroundLoop())
            self._loop.call(self._fetcher.__aenter__())
            stack.callback(lambda: self._loop.call(self._fetcher.__aexit__()))
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def fetch(self, request: Request, validators: Validators | None = None) -> Response:
        return self._loop.call(self._fetcher.fetch(request, validators))

    def send(
        self, url: str, method: str = "GET", body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        return self._loop.call(self._fetcher.send(url, method, body, headers))


def fetch(url: str, settings: Settings) -> Response:
    """Fetch one page with a fetcher of its own."""
    with SyncFetcher(settings.trusting(url)) as fetcher:
        return fetcher.fetch(Request(url))


def send(
    url: str,
    settings: Settings,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    """Send one request with a fetcher of its own. See `Fetcher.send`."""
    with SyncFetcher(settings) as fetcher:
        return fetcher.send(url, method, body, headers)
