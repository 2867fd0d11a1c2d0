"""Scrolling and clicking until nothing new comes, and telling the end of a list from a list that broke off."""

import asyncio
import re
from collections import Counter
from itertools import count

from playwright.async_api import Locator

from pagelog.fetch.browser.tab import Tab
from pagelog.records.clocks import without_clocks

FEW = 4  # fewer texts and links than this may be a spinner's, and no rows
LOST_SHARE = 0.5  # of those that came. If as many have gone, the page swaps its rows and does not add to them

_TICKING = re.compile(r"\d+\s*:\s*\d\d(?:\s*:\s*\d\d)?")
_WORD = re.compile(r"[^\W\d]{3}")
_OFFERED = ":not(:disabled, [aria-disabled=true])"

Marks = Counter[str]


async def load_all(tab: Tab) -> None:
    """A round is news only if the page has come to hold more. The end is a round with none, even after a long wait."""
    first = seen = await _marks(tab)
    for number in count(1):
        earlier, tab.script_error = set(tab.traffic.failures), None
        now = await _round(tab, seen, earlier)
        is_news = bool(now - seen)
        await _judge(tab, earlier, came=(now - seen).total())
        seen = seen | now
        if not is_news or number > tab.settings.max_rounds:
            break
    _check_kept(tab, first, seen, now)
    if is_news:
        limit = tab.settings.max_rounds
        error = tab.failure(f"More still came after {limit:,} rounds of loading. Raise that with --max-rounds.")
        error.partial = await tab.snapshot()
        raise error


async def _round(tab: Tab, seen: Marks, earlier: set[object]) -> Marks:
    tab.traffic.begin_round()
    await _advance(tab)
    await tab.settle(briefly=True)
    now = await _marks(tab)
    # A word or two may only say "Loading", and a button may be away for as long.
    is_ready = not tab.settings.click or await _button(tab)
    if (now - seen).total() < FEW or not is_ready or tab.traffic.failures.keys() - earlier:
        await tab.settle()
        now = await _marks(tab)
    return now


async def _judge(tab: Tab, earlier: set[object], came: int) -> None:
    failures = tab.traffic.failures
    fresh = [key for key in failures if key not in earlier]
    is_offered = await _button(tab) is not None
    if not is_offered:  # as for a counter, a missing page is the end
        for key in [key for key in fresh if failures[key].error.missing and tab.settings.scroll]:
            del failures[key]
            fresh.remove(key)
    tab.check(doubts=(came < FEW and bool(fresh)) or (is_offered and not came))
    if tab.script_error and came < FEW:
        raise tab.failure(f"Its script failed while it loaded more: {tab.script_error}")


def _check_kept(tab: Tab, first: Marks, seen: Marks, now: Marks) -> None:
    lost, came = len(seen.keys() - now.keys()), len(seen.keys() - first.keys())
    if came and lost >= max(FEW, came * LOST_SHARE):
        raise tab.failure(
            "Rows leave the page as others come, so it never holds the whole list. "
            "Let the wrapper follow its pages, or read the JSON that it loads."
        )


async def _advance(tab: Tab) -> None:
    if tab.settings.scroll:
        await tab.tool("scroll")
    if button := await _button(tab):
        async with asyncio.timeout(tab.settings.timeout):  # as a script's click, which no cookie banner stops
            await button.evaluate_all("([button]) => button?.click()")


async def _button(tab: Tab) -> Locator | None:
    if not tab.settings.click:
        return None
    offered = tab.page.locator(f"{tab.settings.click} >> visible=true").and_(tab.page.locator(_OFFERED))
    async with asyncio.timeout(tab.settings.timeout):
        return offered.first if await offered.count() else None


async def _marks(tab: Tab) -> Marks:
    texts = (_TICKING.sub("", without_clocks(text)) for text in (await tab.tool("marks")).split("\0") if text)
    return Counter(text if _WORD.search(text) else "" for text in texts)
