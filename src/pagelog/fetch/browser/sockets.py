"""A page's WebSockets, carried by the transport."""

import asyncio
import time
from contextlib import suppress

from aiohttp import ClientError, ClientWebSocketResponse, WSMsgType
from playwright.async_api import BrowserContext, Error, WebSocketRoute

from pagelog.fetch.browser.calls import Need
from pagelog.fetch.browser.traffic import Failure, Traffic
from pagelog.fetch.errors import FetchError
from pagelog.fetch.messages import Message


async def carry(route: WebSocketRoute, traffic: Traffic, context: BrowserContext, origin: str) -> None:
    """Until either end closes it. Many a socket is only a chat's, so its failure counts where nothing came."""
    outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()
    route.on_message(outgoing.put_nowait)
    url = "http" + route.url.removeprefix("ws")
    try:
        async with await _open(route, url, traffic, context, origin) as socket:
            traffic.start(lambda: _send(outgoing, socket))
            await _receive(socket, route, traffic, url)
    except FetchError as error:
        if not traffic.is_ignored(route.url):
            traffic.failures[url] = Failure(Need.MAYBE, error)
    with suppress(Error):
        await route.close()


async def _open(
    route: WebSocketRoute, url: str, traffic: Traffic, context: BrowserContext, origin: str
) -> ClientWebSocketResponse:
    key, network = str(id(route)), traffic.network
    traffic.pending[key] = route.url
    try:
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in await context.cookies(url))
        headers = {"Origin": origin} | ({"Cookie": cookies} if cookies else {})
        message = Message(url, network.settings.max_bytes, headers=headers, relayed=True)
        if not traffic.may_send(message):
            raise FetchError("It was not opened.", url, "refused")
        await network.admit(url)
        return await network.transport.open_socket(message, getattr(route, "protocols", ()))
    finally:
        del traffic.pending[key]
        traffic.last_time = time.monotonic()


async def _send(outgoing: asyncio.Queue[str | bytes], socket: ClientWebSocketResponse) -> None:
    with suppress(ClientError, OSError):
        while True:
            data = await outgoing.get()
            await (socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data))


async def _receive(socket: ClientWebSocketResponse, route: WebSocketRoute, traffic: Traffic, url: str) -> None:
    async for frame in socket:
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            raise FetchError("The connection was lost, or a message was too large.", url)
        traffic.count(len(frame.data), url)
        if traffic.overrun:
            return
        route.send(frame.data)
