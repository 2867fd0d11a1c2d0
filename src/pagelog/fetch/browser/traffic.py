"""The requests of one tab: which are made, which are still out, and which have failed."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import parse_qsl, quote, quote_plus

from pagelog.fetch import failures
from pagelog.fetch.accounts import Account
from pagelog.fetch.browser.calls import ASSETS, DATA, UNSENT, Call, Need, site_of
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.fetch.messages import Message, Response
from pagelog.fetch.settings import Settings
from pagelog.fetch.transport import Transport
from pagelog.page.urls import resolve

MOST_REQUESTS = 1000  # of a page while it loads, and again in each round
BODIES_A_PAGE = 8  # all that a page loads may be this many times --max-bytes
ASSET_BYTES = 64 * 2**20
SHARE_OF_TIME = 1 / 3  # of the timeout, for what a page can probably do without

# A blank picture, since a page replaces the address of one that fails to load.
_PICTURE = Response(
    "", 200, {"content-type": "image/svg+xml"}, b'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"/>'
)


class Network(Protocol):
    """What the browser needs of the fetcher."""

    settings: Settings
    transport: Transport
    under_way: int

    async def plain(self, message: Message) -> Response: ...
    async def relay(self, message: Message, seconds: float, retry: bool) -> Response: ...
    async def admit(self, url: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Failure:
    need: Need
    error: FetchError
    method: str = "GET"


class Traffic:
    """`assets` holds the scripts and styles that a crawl's pages share."""

    def __init__(self, network: Network, document: Response, assets: dict[str, Response]) -> None:
        self.network, self._settings, self._assets = network, network.settings, assets
        self._document: Response | None = document
        self._frame, self._site = "", site_of(document.url)
        self._redirects: dict[str, int] = {}
        self._requests = self._bytes = 0
        self._tasks: set[asyncio.Task[Any]] = set()
        self.pending: dict[str, str] = {}  # URLs
        self.failures: dict[object, Failure] = {}
        self.last_url, self.last_time = "", time.monotonic()
        self.overrun: FetchError | None = None
        self.sealed_for: Account | None = None  # the password is on the page
        self.leak: LoginError | None = None

    def begin_round(self) -> None:
        self._requests, self.last_time = 0, time.monotonic()

    def start(self, work: Callable[[], Any]) -> None:
        task = asyncio.create_task(work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def answer(self, call: Call) -> Response | None:
        """None if the request is to fail."""
        if self._document and call.kind == "Document":
            self._frame, document, self._document = call.frame, self._document, None
            return document
        if call.kind == "Image":
            return _PICTURE
        is_foreign_frame = call.kind == "Document" and call.frame != self._frame and not self.is_own(call.url)
        if call.kind in UNSENT or is_foreign_frame or not self.may_send(call.message, call.kind in ASSETS):
            return None
        if call.kind in ASSETS and call.url in self._assets:
            return self._assets[call.url]
        if self.is_ignored(call.url) or self._need(call) is Need.NONE:
            return await self._relay(call, Need.NONE)
        self.pending[call.id] = self.last_url = call.url
        try:
            return await self._relay(call, self._need(call))
        finally:
            del self.pending[call.id]
            self.last_time = time.monotonic()

    def is_own(self, url: str) -> bool:
        return site_of(url) == self._site

    def is_ignored(self, url: str) -> bool:
        return any(part and part in url for part in self._settings.ignored_requests)

    def may_send(self, message: Message, is_asset: bool = False) -> bool:
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            self.overrun = FetchError(f"It makes more than {MOST_REQUESTS:,} requests.", message.url, "size")
        if account := self.sealed_for:
            return self._keeps_secret(account, message, is_asset) and not self.overrun
        return not self.overrun

    def count(self, size: int, url: str) -> None:
        self._bytes += size
        if self._bytes > (limit := BODIES_A_PAGE * self._settings.max_bytes):
            self.overrun = FetchError(f"It loads more than {limit:,} bytes. Raise --max-bytes.", url, "size")

    def _keeps_secret(self, account: Account, message: Message, is_asset: bool) -> bool:
        secrets = {value for _, value in account.secret}
        if account.is_at_home(message.url):
            if secrets.isdisjoint(value for _, value in parse_qsl(message.url.partition("?")[2])):
                return True
            self.leak = account.exposure()
            return False
        sent = message.url + (message.body or b"").decode(errors="replace")
        if any(form in sent for secret in secrets for form in (secret, quote(secret, ""), quote_plus(secret))):
            self.leak = account.elsewhere(message.url)
            return False
        if message.method == "OPTIONS":  # the request that it asks about never shows
            self.failures[message.url] = Failure(Need.MAYBE, FetchError("", message.url, "refused"), "OPTIONS")
        return is_asset

    def _need(self, call: Call) -> Need:
        if call.kind == "Document":
            return Need.SURE if call.frame == self._frame else Need.NONE
        if call.kind == "Stylesheet":
            return Need.MAYBE  # scripts wait for it
        if call.kind not in DATA and call.kind != "Script":
            return Need.NONE
        is_data = call.kind in DATA and call.message.method == "GET"
        return Need.SURE if is_data or self.is_own(call.url) else Need.MAYBE

    async def _relay(self, call: Call, need: Need) -> Response | None:
        message, response = call.message, None
        same = message.method, message.url, message.body  # a page's own second try makes up for the first
        try:
            self._count_redirect(call)
            seconds = self._settings.timeout * (SHARE_OF_TIME if need is Need.MAYBE else 1)
            response = await self.network.relay(message, seconds, need is Need.SURE and message.method == "GET")
            self.count(len(response.body), call.url)
            self._check(call, response)
        except FetchError as error:
            if need is not Need.NONE and call.kind != "Stylesheet":
                self.failures[same] = Failure(self._need_after(call, need, error), error, message.method)
        else:
            self.failures.pop(same, None)
            self._keep(call, response)
        return response

    def _need_after(self, call: Call, need: Need, error: FetchError) -> Need:
        """Other sites' trackers are often disallowed, or blocked by the network's name server."""
        is_turned_down = failures.is_unknown_host(error) or not (error.retryable or error.kind == "size")
        return Need.MAYBE if call.kind != "Document" and is_turned_down and not self.is_own(call.url) else need

    def _count_redirect(self, call: Call) -> None:
        if call.redirected_from:
            self._redirects[call.id] = self._redirects.pop(call.redirected_from, 0) + 1
            if self._redirects[call.id] > self._settings.max_redirects:
                raise failures.too_many_redirects(call.url, self._settings.max_redirects)

    def _check(self, call: Call, response: Response) -> None:
        if response.status >= 400:
            raise failures.from_status(response)
        if response.status >= 300 and (location := response.headers.get("location")):
            target = resolve(call.url, location)
            if not target.startswith(("http://", "https://")):
                raise FetchError("It redirects to what is no web address.", call.url, "refused")
            asks_for_login = any(account.is_login_page(target) for account in self._settings.accounts)
            if asks_for_login and call.kind in DATA and not self.sealed_for:
                raise FetchError("It leads to the login form.", call.url, "status", 401)

    def _keep(self, call: Call, response: Response) -> None:
        control = response.headers.get("cache-control", "")
        is_personal = "set-cookie" in response.headers or "no-store" in control or "private" in control
        if call.kind in ASSETS and response.status == 200 and not is_personal:
            self._assets[call.url] = response
            while sum(len(asset.body) for asset in self._assets.values()) > ASSET_BYTES:
                del self._assets[next(iter(self._assets))]
