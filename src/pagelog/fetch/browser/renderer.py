"""A crawl's browser. It shows one page at a time, so every request that it makes is that page's."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import Browser, Error, WebSocketRoute

from pagelog.errors import UsageError
from pagelog.fetch.accounts import Account
from pagelog.fetch.address import address_of
from pagelog.fetch.browser.calls import Call
from pagelog.fetch.browser.cookies import SharedCookies
from pagelog.fetch.browser.launching import first_line, launch
from pagelog.fetch.browser.rounds import load_all
from pagelog.fetch.browser.signing import sign_in
from pagelog.fetch.browser.sockets import carry
from pagelog.fetch.browser.tab import Tab
from pagelog.fetch.browser.traffic import Network, Traffic
from pagelog.fetch.errors import BrowserError, FetchError
from pagelog.fetch.messages import Message, Response
from pagelog.fetch.shells import is_shell
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Request

WIDTH, HEIGHT = 1280, 1024


class Renderer:
    """Chromium starts with the first page that needs it."""

    def __init__(self, network: Network) -> None:
        self._network, self._settings = network, network.settings
        self._stack, self._turn = AsyncExitStack(), asyncio.Lock()
        self._starting: asyncio.Task[Browser] | None = None
        self._assets: dict[str, Response] = {}
        self._traffic: Traffic | None = None
        self._origin = ""

    async def close(self) -> None:
        if self._starting:
            await asyncio.gather(self._starting, return_exceptions=True)  # cancelling would leave its processes behind
        await self._stack.aclose()

    async def render(self, request: Request, message: Message) -> Response:
        """The fetcher gets the document, so its redirects, retries and errors are those of any page."""
        async with self._turn:
            document = await self._network.plain(message)
            if not document.html():
                return document
            async with self._tab(document, self._settings.routed(request.url)) as tab:
                return await self._read(tab, request)

    async def log_in(self, account: Account) -> None:
        async with self._turn:
            try:
                document = await self._network.plain(Message(without_fragment(account.url), self._settings.max_bytes))
                async with self._tab(document, account.url) as tab:
                    await sign_in(tab, account)
            except FetchError as error:
                raise account.failure(account.without_secrets(error.reason)) from None
            self._assets.clear()

    async def _read(self, tab: Tab, request: Request) -> Response:
        """What to wait for, scroll and click describes a list. A detail page has none, and a counter's last may not."""
        await tab.settle()
        wait_for = self._settings.wait_for
        if wait_for and not (request.detail or await tab.has(wait_for) or await self._is_for_strangers(tab)):
            await tab.settle(wait_for, may_lack=request.speculative)
        tab.check()
        if not request.detail and (self._settings.scroll or self._settings.click):
            await load_all(tab)
        response = await tab.snapshot()
        if tab.traffic.failures and is_shell(response.page()):
            tab.check(doubts=True)
        return response

    async def _is_for_strangers(self, tab: Tab) -> bool:
        """A page that asks for the login will never show the list."""
        accounts = self._settings.accounts
        page = (await tab.snapshot()).page() if accounts else None
        return bool(page and any(each.is_asked_for_by(page) and not each.is_proved_by(page) for each in accounts))

    @asynccontextmanager
    async def _tab(self, document: Response, url: str) -> AsyncIterator[Tab]:
        self._starting = self._starting or asyncio.create_task(self._start())
        browser = await asyncio.shield(self._starting)
        try:
            await self._cookies.to_browser()
            page = await self._context.new_page()
        except Error as error:
            raise BrowserError(f"Chromium has stopped: {first_line(error)}") from error
        self._traffic = Traffic(self._network, _as_shown(document), self._assets)
        self._origin = address_of(document.url).site.origin
        tab = Tab(page, self._traffic, without_fragment(url))
        try:
            await page.goto(document.url + "".join(url.partition("#")[1:]), wait_until="commit")
            yield tab
        except (Error, TimeoutError) as error:
            raise tab.mishap(error) from None
        finally:
            self._traffic = None
            await tab.traffic.close()
            if browser.is_connected():
                with suppress(Error):
                    await page.close()
                    await self._cookies.to_jar()

    async def _start(self) -> Browser:
        browser = await launch(self._stack)
        # On the browser itself, and not through Playwright's routes: those see no redirect, and not every worker.
        self._devtools = await browser.new_browser_cdp_session()
        self._devtools.on("Fetch.requestPaused", self._on_request)
        await self._devtools.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})
        self._context = await browser.new_context(
            user_agent=self._network.transport.user_agent,
            viewport={"width": WIDTH, "height": HEIGHT},
            service_workers="block",
            accept_downloads=False,
        )
        await self._context.add_init_script(files("pagelog.fetch.browser").joinpath("page.js").read_text("utf-8"))
        await self._context.route_web_socket(lambda _: True, self._on_socket)
        self._cookies = SharedCookies(self._network.transport.cookies, self._context)
        await self._check_selectors()
        return browser

    async def _check_selectors(self) -> None:
        chosen = {"--wait-for": self._settings.wait_for, "--click": self._settings.click}
        if any(chosen.values()):
            async with await self._context.new_page() as blank:
                for flag, selector in chosen.items():
                    try:
                        await blank.locator(selector or "*").count()
                    except Error:
                        raise UsageError(f"{flag} takes a CSS selector, or text=WORDS; not {selector!r}.") from None

    def _on_request(self, event: dict[str, Any]) -> None:
        """A request that comes between two pages stays paused, and ends with its page."""
        if traffic := self._traffic:
            traffic.start(lambda: self._answer(traffic, Call.of(event, self._settings.max_bytes)))

    async def _answer(self, traffic: Traffic, call: Call) -> None:
        response = await traffic.answer(call)
        if response:
            with suppress(Error):  # the page has given it up, or Chromium cannot use a header
                await self._devtools.send("Fetch.fulfillRequest", call.answer(response))
                return
        with suppress(Error):
            await self._devtools.send("Fetch.failRequest", {"requestId": call.id, "errorReason": "Aborted"})

    def _on_socket(self, route: WebSocketRoute) -> None:
        if traffic := self._traffic:
            traffic.start(lambda: carry(route, traffic, self._context, self._origin))


def _as_shown(document: Response) -> Response:
    """The browser has its cookies from the jar, and would guess at the type of one that names none."""
    headers = {name: value for name, value in document.headers.items() if name != "set-cookie"}
    return Response(document.url, 200, {"content-type": "text/html"} | headers, document.body)
