"""Waits, on a loop whose clock jumps instead of sleeping."""

import asyncio
import selectors

import pytest

from pagelog.fetch import FetchError, Settings
from pagelog.fetch.politeness import Politeness, delay_for
from pagelog.fetch.retries import RetryPolicy


class JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


def run(coroutine):
    selector = JumpingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(coroutine)


@pytest.mark.parametrize(
    ("hosts", "delay", "lasting", "pause", "starts"),
    [
        ("aaaa", 0.5, 0.1, 0, [0, 0.5, 1, 1.5]),
        ("aaaa", 0, 3, 0, [0, 0, 3, 3]),
        ("aaaa", 0.5, 3, 0, [0, 0.5, 3, 3.5]),
        ("abab", 0.5, 0.1, 0, [0, 0, 0.5, 0.5]),
        ("aab", 0.5, 0.1, 7, [7, 7.5, 0]),
    ],
)
def test_turns(hosts, delay, lasting, pause, starts):
    async def request(politeness, host):
        async with politeness.turn(host, delay):
            start = asyncio.get_running_loop().time()
            await asyncio.sleep(lasting)
        return start

    async def requests():
        politeness = Politeness(2)
        await politeness.pause("a", pause)
        return await asyncio.gather(*(request(politeness, host) for host in hosts))

    assert run(requests()) == pytest.approx(starts)


@pytest.mark.parametrize(
    ("host", "given", "crawl_delay", "delay"),
    [
        ("shop.example", None, None, 0.5),
        ("127.0.0.1", None, None, 0),
        ("localhost", None, None, 0),
        ("::1", 2, None, 2),
        ("shop.example", None, 5, 5),
        ("shop.example", None, 0.1, 0.5),
        ("shop.example", None, 86400, 60),
        ("shop.example", 0, 5, 0),
    ],
)
def test_the_delay(host, given, crawl_delay, delay):
    assert delay_for(host, Settings(delay=given), crawl_delay) == delay


@pytest.mark.parametrize(("retry_after", "starts"), [(None, [0, 0.5, 1.5]), (4, [0, 4, 8])])
def test_back_off(retry_after, starts):
    politeness, seen = Politeness(2), []

    async def attempt():
        async with politeness.turn("shop.example", 0):
            seen.append(asyncio.get_running_loop().time())
        raise FetchError("Busy.", "https://shop.example/", "status", 503, retry_after)

    with pytest.raises(FetchError, match="Busy"):
        run(RetryPolicy(Settings(), politeness).run(attempt))
    assert seen == pytest.approx(starts)
