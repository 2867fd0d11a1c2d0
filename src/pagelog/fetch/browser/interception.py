"""Intercepts a tab's requests: blocks them or sends them through the fetcher, and tracks pending and failed ones."""

import asyncio
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Protocol, Self
from urllib.parse import parse_qsl, quote, quote_plus

from pagelog.errors import Hint
from pagelog.fetch import failures
from pagelog.fetch.browser.exchanges import Exchange
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.fetch.http import HttpRequest, Response
from pagelog.fetch.login.account import Account
from pagelog.fetch.settings import Settings
from pagelog.fetch.transport import Transport
from pagelog.page.urls import host_of, resolve

DATA_TYPES = frozenset({"XHR", "Fetch"})
ASSET_TYPES = frozenset({"Script", "Stylesheet"})
BLOCKED_TYPES = frozenset(
    {"Media", "Font", "TextTrack", "Prefetch", "Manifest", "Ping", "CSPViolationReport", "EventSource"}
)

# The transport sets these itself.
_DROPPED_REQUEST_HEADERS = frozenset({"Host", "Content-Length", "Connection", "Accept-Encoding", "User-Agent"})
_DROPPED_RESPONSE_HEADERS = frozenset(
    {"content-encoding", "content-length", "transfer-encoding", "content-disposition"}
)
_SECOND_LEVEL_SUFFIXES = frozenset({"ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"})  # as in co.uk

MAX_REQUESTS = 1000  # while a page loads, and again in each round of loading more
PAGE_BYTES_FACTOR = 8  # all that a page loads may be this many times --max-bytes
ASSET_CACHE_BYTES = 64 * 2**20
UNCERTAIN_TIMEOUT_SHARE = 1 / 3  # of the timeout, for a request of uncertain importance

# Every image gets this response, since pages replace the URL of an image that fails to load.
_BLANK_IMAGE = Response(
    "", 200, {"content-type": "image/svg+xml"}, b'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"/>'
)


class Importance(Enum):
    """How much a page depends on one of its requests."""

    REQUIRED = auto()  # if it fails, the page fails
    UNCERTAIN = auto()  # if it fails, the page fails only when no new content arrived
    IGNORED = auto()  # the page does not wait for it


@dataclass(frozen=True, slots=True)
class PausedRequest:
    """A request that Chromium holds until we answer it: a `Fetch.requestPaused` event of the DevTools protocol."""

    id: str
    kind: str
    frame: str
    message: HttpRequest
    redirected_from: str | None

    @classmethod
    def of(cls, event: dict[str, Any], max_bytes: int) -> Self:
        request = event["request"]
        headers = {
            name.title(): value
            for name, value in request["headers"].items()
            if name.title() not in _DROPPED_REQUEST_HEADERS
        }
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        message = HttpRequest(request["url"], max_bytes, request["method"], body or None, headers, for_browser=True)
        return cls(
            event["requestId"], event["resourceType"], event["frameId"], message, event.get("redirectedRequestId")
        )

    @property
    def url(self) -> str:
        return self.message.url

    def fulfill_params(self, response: Response) -> dict[str, Any]:
        """The parameters of the `Fetch.fulfillRequest` command that answers with this response."""
        headers = [
            {"name": name, "value": line.encode(errors="replace").decode()}
            for name, value in response.headers.items()
            if name not in _DROPPED_RESPONSE_HEADERS
            for line in value.split("\n")
        ]
        body = b64encode(response.body).decode()
        fields = {"responseCode": response.status, "responsePhrase": "-", "responseHeaders": headers, "body": body}
        return {"requestId": self.id} | fields


def registered_domain(url: str) -> str:
    """Approximate a URL's registered domain. It tells first-party requests from trackers, and is not for security."""
    labels = host_of(url).split(".")
    if labels[-1].isdigit():
        return ".".join(labels)
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVEL_SUFFIXES else labels[-2:])


class BrowserNetwork(Protocol):
    """The part of `Fetcher` that the browser uses."""

    settings: Settings
    transport: Transport
    in_flight: int

    async def fetch_plain(self, message: HttpRequest) -> Response: ...
    async def send_for_browser(self, message: HttpRequest, seconds: float, retry: bool) -> Response: ...
    async def wait_to_connect(self, url: str) -> None: ...


@dataclass(frozen=True, slots=True)
class FailedRequest:
    importance: Importance
    error: FetchError
    method: str = "GET"
    exchange: Exchange | None = None  # if it asked for data


class Interceptor:
    """Answers the requests of one tab. `assets` caches the scripts and styles that a crawl's pages share."""

    def __init__(self, network: BrowserNetwork, document: Response, assets: dict[str, Response]) -> None:
        self.network, self._settings, self._assets = network, network.settings, assets
        self._document: Response | None = document
        self._frame, self._domain = "", registered_domain(document.url)
        self._redirects: dict[str, int] = {}
        self._requests = self._bytes = 0
        self._tasks: set[asyncio.Task[Any]] = set()
        self.pending: dict[str, str] = {}  # the URL of each request in flight, by its id
        self.failures: dict[object, FailedRequest] = {}
        self._exchanges: dict[str, Exchange] = {}  # by the id of the request, in the order of asking
        self.round = 0
        self.last_url, self.last_time = "", time.monotonic()
        self.limit_error: FetchError | None = None
        self.logging_in_as: Account | None = None  # set once the password is typed into the page
        self.leak_error: LoginError | None = None

    def begin_round(self) -> None:
        self._requests, self.last_time = 0, time.monotonic()
        self.round += 1

    @property
    def exchanges(self) -> list[Exchange]:
        """The data requests that are over, apart from ignored ones."""
        return [exchange for key, exchange in self._exchanges.items() if key not in self.pending]

    def start(self, work: Callable[[], Any]) -> None:
        task = asyncio.create_task(work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def answer(self, paused: PausedRequest) -> Response | None:
        """Return the response to a request, or None to abort it."""
        if self._document and paused.kind == "Document":
            self._frame, document, self._document = paused.frame, self._document, None
            return document
        if paused.kind == "Image":
            return _BLANK_IMAGE
        is_foreign_frame = (
            paused.kind == "Document" and paused.frame != self._frame and not self.is_first_party(paused.url)
        )
        if (
            paused.kind in BLOCKED_TYPES
            or is_foreign_frame
            or not self.may_send(paused.message, paused.kind in ASSET_TYPES)
        ):
            return None
        if paused.kind in ASSET_TYPES and paused.url in self._assets:
            return self._assets[paused.url]
        if self.is_ignored(paused.url) or self._importance(paused) is Importance.IGNORED:
            return await self._relay(paused, Importance.IGNORED)
        self.pending[paused.id] = self.last_url = paused.url
        try:
            return await self._relay(paused, self._importance(paused))
        finally:
            del self.pending[paused.id]
            self.last_time = time.monotonic()

    def is_first_party(self, url: str) -> bool:
        return registered_domain(url) == self._domain

    def is_ignored(self, url: str) -> bool:
        return any(part and part in url for part in self._settings.ignored_requests)

    def may_send(self, message: HttpRequest, is_asset: bool = False) -> bool:
        """Count a request, and say whether it is within the limits and leaks no password."""
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            self.limit_error = FetchError(f"It makes more than {MAX_REQUESTS:,} requests.", message.url, "size")
        if account := self.logging_in_as:
            return self._may_send_during_login(account, message, is_asset) and not self.limit_error
        return not self.limit_error

    def count_bytes(self, size: int, url: str) -> None:
        self._bytes += size
        if self._bytes > (limit := PAGE_BYTES_FACTOR * self._settings.max_bytes):
            hint = Hint("Raise --max-bytes.")
            self.limit_error = FetchError(f"It loads more than {limit:,} bytes.", url, "size", hint=hint)

    def _may_send_during_login(self, account: Account, message: HttpRequest, is_asset: bool) -> bool:
        secrets = {value for _, value in account.secret}
        if account.is_same_origin(message.url):
            if secrets.isdisjoint(value for _, value in parse_qsl(message.url.partition("?")[2])):
                return True
            self.leak_error = account.password_in_url_error()
            return False
        sent = message.url + (message.body or b"").decode(errors="replace")
        if any(form in sent for secret in secrets for form in (secret, quote(secret, ""), quote_plus(secret))):
            self.leak_error = account.cross_origin_error(message.url)
            return False
        if message.method == "OPTIONS":  # a CORS preflight: once it is blocked, we never see the real request
            self.failures[message.url] = FailedRequest(
                Importance.UNCERTAIN, FetchError("", message.url, "refused"), "OPTIONS"
            )
        return is_asset

    def _importance(self, paused: PausedRequest) -> Importance:
        if paused.kind == "Document":
            return Importance.REQUIRED if paused.frame == self._frame else Importance.IGNORED
        if paused.kind == "Stylesheet":
            return Importance.UNCERTAIN  # scripts wait for it
        if paused.kind not in DATA_TYPES and paused.kind != "Script":
            return Importance.IGNORED
        is_data = paused.kind in DATA_TYPES and paused.message.method == "GET"
        return Importance.REQUIRED if is_data or self.is_first_party(paused.url) else Importance.UNCERTAIN

    async def _relay(self, paused: PausedRequest, importance: Importance) -> Response | None:
        message, response = paused.message, None
        same = message.method, message.url, message.body  # so that a page's successful retry clears the failure
        if paused.kind in DATA_TYPES and importance is not Importance.IGNORED and message.method != "OPTIONS":
            # A redirect is part of the exchange that it began with.
            first = self._exchanges.pop(paused.redirected_from or "", None)
            self._exchanges[paused.id] = first or Exchange(message, None, self.round)
        try:
            self._count_redirect(paused)
            seconds = self._settings.timeout * (UNCERTAIN_TIMEOUT_SHARE if importance is Importance.UNCERTAIN else 1)
            response = await self.network.send_for_browser(
                message, seconds, importance is Importance.REQUIRED and message.method == "GET"
            )
            self.count_bytes(len(response.body), paused.url)
            self._check(paused, response)
        except FetchError as error:
            exchange = self._record(paused, response)
            if importance is not Importance.IGNORED and paused.kind != "Stylesheet":
                self.failures[same] = FailedRequest(
                    self._importance_after(paused, importance, error), error, message.method, exchange
                )
        else:
            self._record(paused, response)
            self.failures.pop(same, None)
            self._cache_asset(paused, response)
        return response

    def _record(self, paused: PausedRequest, response: Response | None) -> Exchange | None:
        if paused.id in self._exchanges:
            self._exchanges[paused.id] = replace(self._exchanges[paused.id], response=response)
        return self._exchanges.get(paused.id)

    def _importance_after(self, paused: PausedRequest, importance: Importance, error: FetchError) -> Importance:
        """Downgrade a third party's permanent failure: trackers are often disallowed, or blocked by DNS."""
        is_permanent = failures.is_unknown_host(error) or not (error.retryable or error.kind == "size")
        return (
            Importance.UNCERTAIN
            if paused.kind != "Document" and is_permanent and not self.is_first_party(paused.url)
            else importance
        )

    def _count_redirect(self, paused: PausedRequest) -> None:
        if paused.redirected_from:
            self._redirects[paused.id] = self._redirects.pop(paused.redirected_from, 0) + 1
            if self._redirects[paused.id] > self._settings.max_redirects:
                raise failures.too_many_redirects(paused.url, self._settings.max_redirects)

    def _check(self, paused: PausedRequest, response: Response) -> None:
        if response.status >= 400:
            raise failures.from_status(response)
        if response.status >= 300 and (location := response.headers.get("location")):
            target = resolve(paused.url, location)
            if not target.startswith(("http://", "https://")):
                raise FetchError("It redirects to what is no web address.", paused.url, "refused")
            asks_for_login = any(account.is_login_page(target) for account in self._settings.accounts)
            if asks_for_login and paused.kind in DATA_TYPES and not self.logging_in_as:
                raise FetchError("It leads to the login form.", paused.url, "status", 401)

    def _cache_asset(self, paused: PausedRequest, response: Response) -> None:
        control = response.headers.get("cache-control", "")
        is_personal = "set-cookie" in response.headers or "no-store" in control or "private" in control
        if paused.kind in ASSET_TYPES and response.status == 200 and not is_personal:
            self._assets[paused.url] = response
            while sum(len(asset.body) for asset in self._assets.values()) > ASSET_CACHE_BYTES:
                del self._assets[next(iter(self._assets))]
