"""One page in the browser: waiting until it is at rest, and reading it."""

import asyncio
import math
import time
from typing import Any

from playwright.async_api import Error
from playwright.async_api import Page as BrowserPage
from playwright.async_api import Request as BrowserRequest

from pagelog.fetch import failures
from pagelog.fetch.address import address_of
from pagelog.fetch.browser.calls import Need
from pagelog.fetch.browser.launching import first_line
from pagelog.fetch.browser.traffic import Failure, Traffic
from pagelog.fetch.errors import FetchError
from pagelog.fetch.messages import Response

POLL_SECONDS = 0.05
QUIET_SECONDS = 0.5  # with no request and no change, before a page counts as loaded
BRIEF_SECONDS = 0.1  # the same between two rounds
TIMER_SECONDS = 3.2  # the same while one of the page's timers runs
MOST_TIMER_SECONDS = 6  # in all, since a carousel always has one
_IGNORE = "If the records do not need it, pass a part of its URL to --ignore-request."


class Tab:
    def __init__(self, page: BrowserPage, traffic: Traffic, url: str) -> None:
        self.page, self.traffic, self.url = page, traffic, url
        self.settings = traffic.network.settings
        self.script_error: str | None = None
        page.on("pageerror", self._note)
        page.on("requestfailed", self._note_refusal)

    def _note(self, error: Error) -> None:
        self.script_error = error.message.partition("\n")[0][:200]

    def _note_refusal(self, request: BrowserRequest) -> None:
        """What Chromium itself keeps from the page, by CORS for one. What we do not answer is aborted."""
        is_data = request.resource_type in ("xhr", "fetch") and request.url.startswith("http")
        if is_data and "ERR_ABORTED" not in (request.failure or "") and not self.traffic.is_ignored(request.url):
            error = FetchError(f"The browser refused it ({request.failure}).", request.url, "refused")
            need = Need.SURE if self.traffic.is_own(request.url) else Need.MAYBE
            self.traffic.failures.setdefault((request.method, request.url, None), Failure(need, error))

    def failure(self, reason: str) -> FetchError:
        return FetchError(reason, self.url, "incomplete")

    async def tool(self, name: str, argument: object = None) -> Any:
        """One of the functions of page.js."""
        async with asyncio.timeout(self.settings.timeout):
            return await self.page.evaluate(f"argument => __pagelog.{name}(argument)", argument)

    async def has(self, selector: str) -> bool:
        async with asyncio.timeout(self.settings.timeout):
            return await self.page.locator(selector).count() > 0

    async def settle(self, wait_for: str | None = None, briefly: bool = False, may_lack: bool = False) -> None:
        """Until it is loaded, shows `wait_for`, and nothing stirs. Waiting for a turn costs none of its time."""
        traffic, spent, state, rested = self.traffic, 0.0, None, math.inf
        changed = before = time.monotonic()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            loaded, timed, shape = await self._state()
            missing = wait_for if wait_for and not (loaded and await self.has(wait_for)) else None
            now = time.monotonic()
            spent += now - before if traffic.network.under_way or not traffic.pending else 0
            before, changed, state = now, changed if shape == state else now, shape
            if traffic.overrun:
                raise FetchError(traffic.overrun.reason, self.url, "size")
            late = spent > self.settings.timeout
            still = now - max(changed, traffic.last_time) if loaded and not traffic.pending else 0
            rested = min(rested, now) if still >= QUIET_SECONDS else rested
            is_patient = timed and not late and now - rested < MOST_TIMER_SECONDS
            at_rest = still >= (BRIEF_SECONDS if briefly else TIMER_SECONDS if is_patient else QUIET_SECONDS)
            if at_rest and (not missing or (late and may_lack)):
                return
            if at_rest and any(failure.need is Need.SURE for failure in traffic.failures.values()):
                self.check()
            if late:
                self.check(doubts=bool(missing))
                raise self._unfinished(missing if at_rest else None, now)

    async def _state(self) -> tuple[bool, bool, str | None]:
        try:
            state = await self.tool("state")
        except Error as error:
            if self.page.is_closed() or "crash" in error.message.lower():
                raise
            return False, False, None  # it is going to another page
        return state["loaded"], state["timed"], state["shape"]

    def _unfinished(self, missing: str | None, now: float) -> FetchError:
        traffic, limit = self.traffic, f"{self.settings.timeout:g} s"
        if missing:
            return self.failure(f"Nothing matched {missing!r} within {limit}.")
        reason = f"It did not finish loading in {limit}. Allow longer with --timeout."
        if traffic.pending or (traffic.last_url and now - traffic.last_time < QUIET_SECONDS):
            url = next(iter(traffic.pending.values()), traffic.last_url)
            reason += f" It was still asking for {_short(url)}. {_IGNORE}"
        return self.failure(reason)

    def check(self, doubts: bool = False) -> None:
        """Raises if a request that the page needs has failed. With `doubts`, also for one that it may need."""
        for failure in sorted(self.traffic.failures.values(), key=lambda failure: failure.need is Need.MAYBE):
            if doubts or failure.need is Need.SURE:
                error = failure.error
                reason = f"Its request for {_short(error.url)} failed. {error.reason} {_IGNORE}"
                raise FetchError(reason, self.url, "incomplete", error.status if error.status == 401 else None)

    async def snapshot(self) -> Response:
        try:
            url = address_of(self.page.url).url
        except FetchError:
            self.check(doubts=True)
            raise self.failure("Its scripts lead away, to what is no web page.") from None
        body = (await self.tool("html")).encode(errors="replace")
        if len(body) > self.settings.max_bytes:
            raise failures.too_large(self.url, self.settings.max_bytes)
        return Response(url, 200, {"content-type": "text/html; charset=utf-8"}, body)

    def mishap(self, error: Exception) -> FetchError:
        """Playwright's errors and our timeouts, in words."""
        if isinstance(error, TimeoutError):
            return self.failure(f"Its scripts kept the browser busy for more than {self.settings.timeout:g} s.")
        return self.failure(f"The browser could not render it: {first_line(error)}")


def _short(url: str) -> str:
    """A query may hold a token."""
    return url.partition("?")[0][:200]
