"""Loads a whole list by scrolling and clicking "load more", and tells its real end from a failure to load."""

import asyncio
import re
from collections import Counter
from itertools import count

from playwright.async_api import Locator

from pagelog.errors import Hint
from pagelog.fetch.browser.tab import Tab
from pagelog.records.durations import mask_relative_times

MIN_NEW_ITEMS = 4  # fewer new texts and links than this may be a spinner, not rows
MAX_LOST_SHARE = 0.5  # of the items added. A page that loses this many replaces its rows

_CLOCK_TIME = re.compile(r"\d+\s*:\s*\d\d(?:\s*:\s*\d\d)?")
_WORD = re.compile(r"[^\W\d]{3}")
_ENABLED = ":not(:disabled, [aria-disabled=true])"

Content = Counter[str]


async def load_all(tab: Tab) -> None:
    """Scroll and click in rounds, until a round adds no content even after a long wait."""
    first = seen = await _content(tab)
    for number in count(1):
        earlier, tab.script_error = set(tab.interceptor.failures), None
        now = await _round(tab, seen, earlier)
        has_grown = bool(now - seen)
        await _check_round(tab, earlier, added=(now - seen).total())
        seen = seen | now
        if not has_grown or number > tab.settings.max_rounds:
            break
    _check_rows_kept(tab, first, seen, now)
    if has_grown:
        limit = tab.settings.max_rounds
        error = tab.failure(
            f"More still came after {limit:,} rounds of loading.", Hint("Raise that with --max-rounds.")
        )
        error.partial = await tab.snapshot()
        raise error


async def _round(tab: Tab, seen: Content, earlier: set[object]) -> Content:
    """Scroll and click once, wait for the page to settle, and return its content."""
    tab.interceptor.begin_round()
    await _scroll_and_click(tab)
    await tab.settle(briefly=True)
    now = await _content(tab)
    # The page may still be loading if it shows only a few new words, or hides its button. Then wait longer.
    is_ready = not tab.settings.click or await _button(tab)
    if (now - seen).total() < MIN_NEW_ITEMS or not is_ready or tab.interceptor.failures.keys() - earlier:
        await tab.settle()
        now = await _content(tab)
    return now


async def _check_round(tab: Tab, earlier: set[object], added: int) -> None:
    """Raise if a failed request or script explains why a round added little or nothing."""
    failures = tab.interceptor.failures
    fresh = [key for key in failures if key not in earlier]
    has_button = await _button(tab) is not None
    if not has_button:  # when scrolling, a 404 marks the end of the list, as it does for numbered pages
        for key in [key for key in fresh if failures[key].error.missing and tab.settings.scroll]:
            del failures[key]
            fresh.remove(key)
    tab.check(include_uncertain=(added < MIN_NEW_ITEMS and bool(fresh)) or (has_button and not added))
    if tab.script_error and added < MIN_NEW_ITEMS:
        raise tab.failure(f"Its script failed while it loaded more: {tab.script_error}")


def _check_rows_kept(tab: Tab, first: Content, seen: Content, now: Content) -> None:
    """Raise if the page drops rows as it adds others, as a virtualised list does."""
    lost, added = len(seen.keys() - now.keys()), len(seen.keys() - first.keys())
    if added and lost >= max(MIN_NEW_ITEMS, added * MAX_LOST_SHARE):
        raise tab.failure(
            "Rows leave the page as others come, so it never holds the whole list. "
            "Let the wrapper follow its pages, or read the JSON that it loads."
        )


async def _scroll_and_click(tab: Tab) -> None:
    if tab.settings.scroll:
        await tab.run_script("scroll")
    if button := await _button(tab):
        async with asyncio.timeout(tab.settings.timeout):  # click by script, which a cookie banner cannot intercept
            await button.evaluate_all("([button]) => button?.click()")


async def _button(tab: Tab) -> Locator | None:
    if not tab.settings.click:
        return None
    enabled = tab.page.locator(f"{tab.settings.click} >> visible=true").and_(tab.page.locator(_ENABLED))
    async with asyncio.timeout(tab.settings.timeout):
        return enabled.first if await enabled.count() else None


async def _content(tab: Tab) -> Content:
    """Count the page's texts and links, ignoring clocks. Those with no word all count as ""."""
    texts = (
        _CLOCK_TIME.sub("", mask_relative_times(text)) for text in (await tab.run_script("content")).split("\0") if text
    )
    return Counter(text if _WORD.search(text) else "" for text in texts)
