"""Queries for an event loop, run by the thread that waits for it: that thread has the database's connection."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Clerk:
    def __init__(self) -> None:
        self._asked: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    async def ask(self, query: Callable[[], T]) -> T:
        """On the loop. The answer comes only while the other thread is in `serve`."""
        answer: Future[T] = Future()
        self._asked.put((query, answer))
        return await asyncio.wrap_future(answer)

    def serve(self, work: Future[T]) -> T:
        """Answer until the work is done. A query's error is raised here, so that no page is blamed for it."""
        work.add_done_callback(lambda _: self._asked.put(None))
        try:
            while not work.done():
                if (asked := self._asked.get()) and asked[1].set_running_or_notify_cancel():
                    asked[1].set_result(asked[0]())
            return work.result()
        finally:
            work.cancel()
