"""Lets a coroutine run queries on the thread that waits for it, which owns the database connection."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class QueryBridge:
    def __init__(self) -> None:
        self._queries: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    async def run(self, query: Callable[[], T]) -> T:
        """Run a query from the event loop. It completes only while the other thread is in `run_until_done`."""
        answer: Future[T] = Future()
        self._queries.put((query, answer))
        return await asyncio.wrap_future(answer)

    def run_until_done(self, work: Future[T]) -> T:
        """Run queries until the work is done. A query's error is raised here, so it does not count as a page's."""
        work.add_done_callback(lambda _: self._queries.put(None))
        try:
            while not work.done():
                if (waiting := self._queries.get()) and waiting[1].set_running_or_notify_cancel():
                    waiting[1].set_result(waiting[0]())
            return work.result()
        finally:
            work.cancel()
