"""The fetcher: it puts the policies of this folder together."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Self
from urllib.parse import urlencode

from pagelog.fetch import failures
from pagelog.fetch.address import Address, address_of
from pagelog.fetch.cache import Cache
from pagelog.fetch.messages import Message, Response, Validators
from pagelog.fetch.politeness import Politeness, delay_for
from pagelog.fetch.redirects import redirected
from pagelog.fetch.retries import Retries
from pagelog.fetch.robots import Robots
from pagelog.fetch.settings import Settings
from pagelog.fetch.transport import Transport
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Request

# Sends one request within so many seconds, and gives the answer and the seconds that it took.
Hop = Callable[[Message, Address, float], Awaitable[tuple[Response, float]]]

_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Fetcher:
    """Use it in an `async with` block. Cookies, connections and robots.txt last until that ends."""

    def __init__(self, settings: Settings, politeness: Politeness | None = None) -> None:
        self.settings = settings
        self._politeness = politeness or Politeness(settings.concurrency)
        self._retries = Retries(settings, self._politeness)
        self._cache = Cache(settings.cache) if settings.cache else None

    async def __aenter__(self) -> Self:
        self.transport = Transport(self.settings)
        self._robots = Robots(self.transport.user_agent, partial(self._persist, hop=self._in_turn))
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._robots.close()
        await self.transport.close()

    async def fetch(self, request: Request, validators: Validators | None = None) -> Response:
        """A page, under every policy. The status is 2xx, or 304 if the validators still hold."""
        url, limit = without_fragment(request.url), self.settings.max_bytes
        if request.form is None:
            message = Message(url, limit, validators=validators)
        else:
            message = Message(url, limit, "POST", urlencode(request.form).encode(), _FORM)
        fetch = partial(self._persist, message, self._if_admitted if self.settings.robots else self._in_turn)
        if not self._cache:
            return await fetch()
        return await self._cache.answer(message, self.transport.credentials.headers_for(address_of(url).site), fetch)

    async def send(
        self, url: str, method: str = "GET", body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        """One try at something that is no page, such as a webhook or an image. The guard and the limits hold."""
        message = Message(url, self.settings.max_bytes, method, body, headers or {})
        return await self._follow(message, self._at_once, redirects=method == "GET")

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
        host = address.site.host
        async with self._politeness.turn(host, delay_for(host, self.settings, crawl_delay)):
            self._retries.check_open(host, message.url)
            return await self._at_once(message, address, seconds)

    async def _at_once(self, message: Message, address: Address, seconds: float) -> tuple[Response, float]:
        start = time.monotonic()
        response = await self.transport.exchange(message, address, seconds)
        return response, time.monotonic() - start


def _accepted(response: Response, message: Message) -> Response:
    unchanged = response.status == 304 and message.validators and message.validators.headers_for(message.url)
    if not (200 <= response.status < 300 or unchanged):
        raise failures.from_status(response)
    return response
