"""Retries with exponential back-off, honouring `Retry-After`."""

import asyncio
from collections.abc import Awaitable, Callable

from pagelog.fetch import failures
from pagelog.fetch.errors import FetchError
from pagelog.fetch.http import Response
from pagelog.fetch.politeness import Politeness, rate_limit_key
from pagelog.fetch.settings import Settings
from pagelog.fetch.urls import parse_url


class RetryPolicy:
    def __init__(self, settings: Settings, politeness: Politeness) -> None:
        self._settings, self._politeness = settings, politeness

    async def run(self, attempt: Callable[[], Awaitable[Response]]) -> Response:
        tries, backoff = self._settings.tries, self._settings.backoff
        while True:
            try:
                return await attempt()
            except FetchError as error:
                if not error.retryable:
                    raise
                await self._slow_down_host(error, backoff)
                if not (tries := tries - 1):
                    raise
            await asyncio.sleep(backoff)
            backoff = min(backoff * 2, self._settings.max_wait)

    async def _slow_down_host(self, error: FetchError, backoff: float) -> None:
        """Apply a 429 or a Retry-After to all requests to the host."""
        host = rate_limit_key(parse_url(error.url).site.host_and_port)
        if error.retry_after is not None and error.retry_after > self._settings.max_wait:
            await self._politeness.close(host, error.retry_after, error.status or 0)
            raise failures.too_long_a_wait(error, error.url)
        if error.retry_after is not None or error.status == 429:
            await self._politeness.pause(host, error.retry_after or backoff)
