"""An ordered `map` over a pool of processes, with bounded read-ahead."""

import gc
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from pagelog.errors import Hint, PagelogError

T = TypeVar("T")
R = TypeVar("R")

CHUNK = 32  # items that share the cost of one message
CHUNKS_AHEAD = 3  # for each process

_function: Callable[[Any], Any]  # in a worker; sent once, since a wrapper is compiled each time it is unpickled


def ordered_map(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(function,))
    pending: deque[Future[list[R]]] = deque()
    remaining = iter(items)
    try:
        while chunk := list(islice(remaining, CHUNK)):
            pending.append(pool.submit(_work, chunk))
            if len(pending) >= jobs * CHUNKS_AHEAD:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        hint = Hint("Try fewer --jobs.")
        raise PagelogError("A worker process died, perhaps for lack of memory.", hint=hint) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # or each collection would touch, and so copy, the memory shared with the parent
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the handler of the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle


def _work(chunk: list[Any]) -> list[Any]:
    return [_function(item) for item in chunk]
