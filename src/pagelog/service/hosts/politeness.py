"""The fetcher's politeness, for a visit that shares its hosts with other processes."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from django.db import Error as DatabaseError
from django.utils import timezone

from pagelog.fetch.politeness import Politeness
from pagelog.service.hosts.locks import Claim
from pagelog.service.hosts.query_bridge import Clerk
from pagelog.service.models import Host

ASK_SECONDS = 0.1  # between tries for a host that another holds
LOOK_SECONDS = 0.5  # between a holder's looks for a successor


class SharedPoliteness(Politeness):
    """`check` is called while a host is held, and ends the visit by raising."""

    def __init__(self, concurrency: int, clerk: Clerk, check: Callable[[], None]) -> None:
        super().__init__(concurrency)
        self._clerk, self._check = clerk, check
        self._holds: dict[str, _Hold] = {}

    @asynccontextmanager
    async def turn(self, host: str, delay: float) -> AsyncIterator[None]:
        async with super().turn(host, 0), self._hold(host).request(delay):
            yield

    async def pause(self, host: str, seconds: float) -> None:
        hold = self._hold(host)
        hold.paused_until = max(hold.paused_until, time.time() + seconds)
        await self._clerk.ask(partial(hold.claim.pause, hold.paused_until))

    async def close(self, host: str, seconds: float, status: int) -> None:
        await super().close(host, seconds, status)
        await self._clerk.ask(partial(self._hold(host).claim.close, seconds, status))

    async def rest(self) -> None:
        """The clerk is about to stop answering, so nobody could be handed a host until it is back."""
        for hold in list(self._holds.values()):
            await hold.rest()

    def leave(self) -> None:
        """On the clerk's thread, once the loop has ended."""
        with suppress(DatabaseError):  # then the holds end by themselves
            for hold in self._holds.values():
                hold.leave()

    def _hold(self, host: str) -> "_Hold":
        if host not in self._holds:
            self._holds[host] = _Hold(Claim(host), self._clerk, self._check, partial(self._heed_closure, host))
        return self._holds[host]

    async def _heed_closure(self, host: str, row: Host) -> None:
        if row.closed_until and (seconds := (row.closed_until - timezone.now()).total_seconds()) > 0:
            await super().close(host, seconds, row.closed_status)


class _Hold:
    """Requests start only while the host is held, and it is handed over only when none is out."""

    def __init__(
        self, claim: Claim, clerk: Clerk, check: Callable[[], None], on_taking: Callable[[Host], Awaitable[None]]
    ) -> None:
        self.claim, self._clerk, self._check, self._on_taking = claim, clerk, check, on_taking
        self.started_at = self.paused_until = 0.0
        self._out = 0
        self._served = False  # since the host was taken
        self._line, self._open = asyncio.Lock(), asyncio.Event()
        self._wanted = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep())

    @asynccontextmanager
    async def request(self, delay: float) -> AsyncIterator[None]:
        async with self._line:
            await self._await_start(delay)
            self.started_at, self._served = time.time(), True
        self._out += 1
        try:
            yield
        finally:
            self._out -= 1

    async def rest(self) -> None:
        if self._open.is_set() and not self._out and not self._line.locked():
            self._open.clear()
            self._keeper.cancel()
            self._keeper = asyncio.create_task(self._keep())
            await self._clerk.ask(partial(self.claim.hand_over, self.started_at))

    def leave(self) -> None:
        if self._wanted.is_set():
            self.claim.withdraw()
        if self._wanted.is_set() or self.claim.until:
            self.claim.hand_over(self.started_at)

    async def _await_start(self, delay: float) -> None:
        while True:
            if not self._open.is_set():
                self._wanted.set()
                await self._open.wait()
            elif (wait := max(self.started_at + delay, self.paused_until) - time.time()) > 0:
                await asyncio.sleep(wait)
            elif time.time() < self.claim.until:
                return
            else:  # this process stalled, and the keeper has yet to find out what became of the host
                await asyncio.sleep(ASK_SECONDS)

    async def _keep(self) -> None:
        while True:
            await self._wanted.wait()
            await self._take()
            while self._open.is_set() or self._out:
                await asyncio.sleep(LOOK_SECONDS if self._open.is_set() else ASK_SECONDS)
                await self._clerk.ask(self._check)
                asked = await self._clerk.ask(self.claim.keep)
                # Each holder starts one request at least, or a long delay would let none of them start any.
                if asked and (self._served or not self._line.locked() or not self.claim.until):
                    self._open.clear()
            await self._clerk.ask(partial(self.claim.hand_over, self.started_at))

    async def _take(self) -> None:
        while not (row := await self._clerk.ask(self.claim.take)):
            await asyncio.sleep(ASK_SECONDS)
        await self._on_taking(row)
        self.started_at = max(self.started_at, row.started_at)
        self.paused_until = max(self.paused_until, row.paused_until)
        self._served = False
        self._wanted.clear()
        self._open.set()
