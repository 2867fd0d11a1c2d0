"""Proxies a page's WebSockets through the transport."""

import asyncio
import time
from contextlib import suppress

from aiohttp import ClientError, ClientWebSocketResponse, WSMsgType
from playwright.async_api import BrowserContext, Error, WebSocketRoute

from pagelog.fetch.browser.interception import FailedRequest, Importance, Interceptor
from pagelog.fetch.errors import FetchError
from pagelog.fetch.http import HttpRequest


async def proxy_websocket(
    route: WebSocketRoute, interceptor: Interceptor, context: BrowserContext, origin: str
) -> None:
    """Forward messages until either end closes. A failure is of uncertain importance: it may only be a chat."""
    outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()
    route.on_message(outgoing.put_nowait)
    url = "http" + route.url.removeprefix("ws")
    try:
        async with await _open(route, url, interceptor, context, origin) as socket:
            interceptor.start(lambda: _send(outgoing, socket))
            await _receive(socket, route, interceptor, url)
    except FetchError as error:
        if not interceptor.is_ignored(route.url):
            interceptor.failures[url] = FailedRequest(Importance.UNCERTAIN, error)
    with suppress(Error):
        await route.close()


async def _open(
    route: WebSocketRoute, url: str, interceptor: Interceptor, context: BrowserContext, origin: str
) -> ClientWebSocketResponse:
    key, network = str(id(route)), interceptor.network
    interceptor.pending[key] = route.url
    try:
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in await context.cookies(url))
        headers = {"Origin": origin} | ({"Cookie": cookies} if cookies else {})
        message = HttpRequest(url, network.settings.max_bytes, headers=headers, for_browser=True)
        if not interceptor.may_send(message):
            raise FetchError("It was not opened.", url, "refused")
        await network.wait_to_connect(url)
        return await network.transport.open_websocket(message, getattr(route, "protocols", ()))
    finally:
        del interceptor.pending[key]
        interceptor.last_time = time.monotonic()


async def _send(outgoing: asyncio.Queue[str | bytes], socket: ClientWebSocketResponse) -> None:
    with suppress(ClientError, OSError):
        while True:
            data = await outgoing.get()
            await (socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data))


async def _receive(socket: ClientWebSocketResponse, route: WebSocketRoute, interceptor: Interceptor, url: str) -> None:
    async for frame in socket:
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            raise FetchError("The connection was lost, or a message was too large.", url)
        interceptor.count_bytes(len(frame.data), url)
        if interceptor.limit_error:
            return
        route.send(frame.data)
