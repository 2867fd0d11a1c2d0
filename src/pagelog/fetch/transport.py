"""One request and its answer, under the address guard and the limits of time and size."""

import asyncio
from functools import cache
from importlib.metadata import version

import aiohttp
from yarl import URL

from pagelog.fetch import failures, guard
from pagelog.fetch.address import Address, Site
from pagelog.fetch.credentials import Credentials
from pagelog.fetch.errors import FetchError, without_userinfo
from pagelog.fetch.messages import Message, Response
from pagelog.fetch.settings import Settings

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
MAX_HEADER_BYTES = 64 * 1024  # real security policies are longer than aiohttp's default allows


@cache
def honest_user_agent() -> str:
    return f"Pagelog/{version('pagelog')}"


class Transport:
    """Make it inside a running event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._allowed = guard.allowed_hosts(settings.allowed)
        self.user_agent = settings.user_agent or honest_user_agent()
        self.credentials = Credentials(settings)
        self.cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # `unsafe` lets IP addresses set cookies
        # Two pools, so that a connection that was made without the guard is never lent to a guarded request.
        self._guarded = self._session(guard.public_socket)
        self._unguarded = self._session(None)

    def _session(self, socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0,  # time in aiohttp's queue would count against a page's timeout
            ssl=self._settings.verify_tls,
            resolver=aiohttp.ThreadedResolver(),
            socket_factory=socket_factory,
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=self.cookies,
            headers={"User-Agent": self.user_agent, "Accept": ACCEPT},
            proxy=self._settings.proxy,
            timeout=aiohttp.ClientTimeout(),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._guarded.close()
        await self._unguarded.close()

    async def exchange(self, message: Message, address: Address, seconds: float) -> Response:
        """Any status is an answer, and no redirect is followed."""
        headers = self.credentials.headers_for(address.site) | dict(message.headers)
        if message.validators:
            headers |= message.validators.headers_for(message.url)
        try:
            async with asyncio.timeout(seconds):
                session = await self._session_for(address.site, message.url)
                url = URL(address.url, encoded=True)
                async with session.request(
                    message.method, url, headers=headers, data=message.body, allow_redirects=False
                ) as answer:
                    body = await _body(answer, message) if answer.status < 300 else b""
        except failures.TRANSPORT_ERRORS as error:
            raise failures.from_exception(error, message.url, self._settings.timeout) from error
        received = {name.lower(): value for name, value in answer.headers.items()}
        return Response(without_userinfo(message.url), answer.status, received, body)

    async def _session_for(self, site: Site, url: str) -> aiohttp.ClientSession:
        if guard.is_allowed(site.host_and_port, self._allowed):
            return self._unguarded
        if not self._settings.proxy:
            return self._guarded
        try:  # the socket goes to the proxy, so the host itself is checked by name
            await asyncio.to_thread(guard.check_host, site.host, site.port)
        except FetchError as error:
            raise FetchError(error.reason, url, error.kind) from error
        return self._unguarded


async def _body(answer: aiohttp.ClientResponse, message: Message) -> bytes:
    if (answer.content_length or 0) > message.max_bytes:
        raise failures.too_large(message.url, message.max_bytes)
    chunks, size = [], 0
    while chunk := await answer.content.readany():
        size += len(chunk)
        if size > message.max_bytes:
            raise failures.too_large(message.url, message.max_bytes)
        chunks.append(chunk)
    return b"".join(chunks)
