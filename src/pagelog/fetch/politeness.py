"""Per-host rate limits: how many requests run at a time, and how far apart they start."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from ipaddress import ip_address

from pagelog.fetch import failures
from pagelog.fetch.errors import FetchError
from pagelog.fetch.settings import DELAY, Settings

MAX_REQUESTS = 64  # at a time over all hosts, well within a process's open files


def delay_for(host: str, settings: Settings, crawl_delay: float | None) -> float:
    """The operator's delay, or else the default or the longer one that robots.txt asks for."""
    if settings.delay is not None:
        return settings.delay
    return max(0 if is_loopback(host) else DELAY, min(crawl_delay or 0, settings.max_wait))


def rate_limit_key(host_and_port: str) -> str:
    """The key by which rate limits are counted: the host, or on loopback the host and port."""
    host = host_and_port.rpartition(":")[0]
    return host_and_port if is_loopback(host.strip("[]")) else host


@lru_cache(maxsize=1024)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


class Politeness:
    """Rate-limits the requests of one process, first come, first served."""

    def __init__(self, concurrency: int) -> None:
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(concurrency))
        self._queues: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._all_slots = asyncio.Semaphore(max(concurrency, MAX_REQUESTS))
        self._started: dict[str, float] = defaultdict(lambda: float("-inf"))
        self._paused_until: dict[str, float] = defaultdict(lambda: float("-inf"))
        self._closed: dict[str, tuple[float, int]] = {}  # until when, and the status that asked for it

    @asynccontextmanager
    async def turn(self, host: str, delay: float) -> AsyncIterator[None]:
        """Wait until a request to the host may start, and hold its slot until the block ends."""
        async with self._slots[host]:
            async with self._queues[host]:
                now = asyncio.get_running_loop().time
                while (wait := max(self._started[host] + delay, self._paused_until[host]) - now()) > 0:
                    await asyncio.sleep(wait)
                await self._all_slots.acquire()
                self._started[host] = now()
            try:
                yield
            finally:
                self._all_slots.release()

    async def pause(self, host: str, seconds: float) -> None:
        """Start nothing on this host for a while."""
        self._paused_until[host] = max(self._paused_until[host], asyncio.get_running_loop().time() + seconds)

    async def close(self, host: str, seconds: float, status: int) -> None:
        """Refuse requests to a host that asked for a longer wait than `max_wait`."""
        self._closed[host] = (time.monotonic() + seconds, status)

    def check_open(self, host: str, url: str) -> None:
        """Raise a FetchError while the host is closed."""
        if host in self._closed and (left := self._closed[host][0] - time.monotonic()) > 0:
            raise failures.too_long_a_wait(FetchError("", url, "status", self._closed[host][1], left), url)
