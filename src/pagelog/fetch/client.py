"""The fetcher: it puts the policies of this folder together."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Self
from urllib.parse import urlencode

from pagelog.fetch import failures, logins
from pagelog.fetch.accounts import Account
from pagelog.fetch.address import Address, address_of
from pagelog.fetch.cache import Cache
from pagelog.fetch.messages import FORM, Message, Response, Validators
from pagelog.fetch.politeness import Politeness, delay_for, lane
from pagelog.fetch.redirects import redirected
from pagelog.fetch.retries import Retries
from pagelog.fetch.robots import Robots
from pagelog.fetch.sessions import Session
from pagelog.fetch.settings import Settings
from pagelog.fetch.transport import Transport
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Request

if TYPE_CHECKING:
    from pagelog.fetch.browser.renderer import Renderer

# Sends one request within so many seconds, and gives the answer and the seconds that it took.
Hop = Callable[[Message, Address, float], Awaitable[tuple[Response, float]]]


class Fetcher:
    """Use it in an `async with` block. Cookies, connections, robots.txt and the browser last until that ends."""

    def __init__(self, settings: Settings, politeness: Politeness | None = None) -> None:
        self.settings = settings
        self._politeness = politeness or Politeness(settings.concurrency)
        self._retries = Retries(settings, self._politeness)
        self._cache = Cache(settings.cache) if settings.cache else None
        self._hop: Hop = self._if_admitted if settings.robots else self._in_turn
        self._renderer = self._new_renderer() if settings.renders else None
        self._sessions = {
            account.origin: Session(account, settings.concurrency, self._load, partial(self._log_in, account))
            for account in settings.accounts
        }
        self.under_way = 0  # requests that are out, and not waiting for their turn

    def _new_renderer(self) -> "Renderer":
        from pagelog.fetch.browser.launching import require_playwright

        require_playwright()
        from pagelog.fetch.browser.renderer import Renderer

        return Renderer(self)

    async def __aenter__(self) -> Self:
        self.transport = Transport(self.settings)
        self._robots = Robots(self.transport.user_agent, partial(self._persist, hop=self._in_turn))
        return self

    async def __aexit__(self, *exception: object) -> None:
        if self._renderer:
            await self._renderer.close()
        await self._robots.close()
        await self.transport.close()

    async def fetch(self, request: Request, validators: Validators | None = None) -> Response:
        """A page, under every policy. The status is 2xx, or 304 if the validators still hold."""
        fetch = partial(self._as_member if self._sessions else self._load, request, validators)
        if not self._cache:
            return await fetch()
        return await self._cache.answer(self._message(request, None), self._viewpoint(request), fetch)

    async def send(
        self, url: str, method: str = "GET", body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        """One try at something that is no page, such as a webhook or an image. The guard and the limits hold."""
        message = Message(url, self.settings.max_bytes, method, body, headers or {})
        return await self._follow(message, self._at_once, redirects=method == "GET")

    async def plain(self, message: Message) -> Response:
        """A page as the server sends it, with no login, browser or cache."""
        return await self._persist(message, self._hop)

    async def relay(self, message: Message, seconds: float, retry: bool) -> Response:
        """One of the browser's requests. It follows a redirect itself, and reads an error's body."""

        async def attempt() -> Response:
            response, _ = await self._hop(message, address_of(message.url), seconds)
            if retry and (error := failures.from_status(response)).retryable:
                raise error
            return response

        return await (self._retries.run(attempt) if retry else attempt())

    async def admit(self, url: str) -> None:
        """Wait for the turn of a connection that then stays open."""
        address = address_of(url)
        crawl_delay = await self._robots.admit(address, url) if self.settings.robots else None
        host = lane(address.site.host_and_port)
        async with self._politeness.turn(host, delay_for(address.site.host, self.settings, crawl_delay)):
            self._politeness.check_open(host, url)

    def _message(self, request: Request, validators: Validators | None) -> Message:
        url, limit = without_fragment(request.url), self.settings.max_bytes
        if request.form is None:
            return Message(url, limit, validators=validators)
        return Message(url, limit, "POST", urlencode(request.form).encode(), FORM)

    def _viewpoint(self, request: Request) -> dict[str, str]:
        """All that makes a page differ for the same request."""
        settings, site = self.settings, address_of(request.url).site
        view = self.transport.credentials.headers_for(site)
        view |= {each.url: each.identity for each in settings.accounts if each.origin == site.origin}
        if settings.renders:
            route = settings.routed(request.url).partition("#")[2]
            view[":render"] = repr((settings.wait_for, settings.scroll, settings.click, request.detail, route))
        return view

    async def _as_member(self, request: Request, validators: Validators | None) -> Response:
        origin = address_of(request.url).site.origin
        if origin not in self._sessions:
            return await self._load(request, validators)
        return await self._sessions[origin].fetch(request, validators, has_cookies=bool(len(self.transport.cookies)))

    async def _load(self, request: Request, validators: Validators | None) -> Response:
        if self._renderer:  # an unchanged document says nothing of what its scripts load
            return await self._renderer.render(request, self._message(request, None))
        return await self.plain(self._message(request, validators))

    async def _log_in(self, account: Account) -> None:
        if self._renderer:
            await self._renderer.log_in(account)
        else:
            await logins.log_in(account, self.settings.max_bytes, self.plain, partial(self._follow, hop=self._hop))

    async def _persist(self, message: Message, hop: Hop) -> Response:
        return await self._retries.run(partial(self._follow, message, hop))

    async def _follow(self, first: Message, hop: Hop, redirects: bool = True) -> Response:
        message, seconds = first, self.settings.timeout
        for _ in range(self.settings.max_redirects + 1):
            response, spent = await hop(message, address_of(message.url), seconds)
            following = redirected(message, response) if redirects else None
            if following is None:
                return _accepted(response, message)
            message, seconds = following, seconds - spent
        raise failures.too_many_redirects(first.url, self.settings.max_redirects)

    async def _if_admitted(self, message: Message, address: Address, seconds: float) -> tuple[Response, float]:
        return await self._in_turn(message, address, seconds, await self._robots.admit(address, message.url))

    async def _in_turn(
        self, message: Message, address: Address, seconds: float, crawl_delay: float | None = None
    ) -> tuple[Response, float]:
        host = lane(address.site.host_and_port)
        async with self._politeness.turn(host, delay_for(address.site.host, self.settings, crawl_delay)):
            self._politeness.check_open(host, message.url)
            return await self._at_once(message, address, seconds)

    async def _at_once(self, message: Message, address: Address, seconds: float) -> tuple[Response, float]:
        start = time.monotonic()
        self.under_way += 1
        try:
            return await self.transport.exchange(message, address, seconds), time.monotonic() - start
        finally:
            self.under_way -= 1


def _accepted(response: Response, message: Message) -> Response:
    unchanged = response.status == 304 and message.validators and message.validators.headers_for(message.url)
    if not (200 <= response.status < 300 or unchanged):
        raise failures.from_status(response)
    return response
