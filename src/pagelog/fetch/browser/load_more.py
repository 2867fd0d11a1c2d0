"""Loads a whole list by scrolling and clicking "load more", and tells its real end from a failure to load."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count

from playwright.async_api import Locator

from pagelog.errors import Hint
from pagelog.fetch.browser.list_end import Loading, judge
from pagelog.fetch.browser.tab import Tab
from pagelog.fetch.errors import FetchError
from pagelog.fetch.http import Response
from pagelog.records.durations import mask_relative_times

MIN_NEW_ITEMS = 4  # fewer new texts and links than this may be a spinner, not rows
MAX_FAILED_ROUNDS = 2  # stalls in a row in which every request failed
MAX_LOST_SHARE = 0.5  # of the items added. A page that loses this many replaces its rows

_CLOCK_TIME = re.compile(r"\d+\s*:\s*\d\d(?:\s*:\s*\d\d)?")
_WORD = re.compile(r"[^\W\d]{3}")
_ENABLED = ":not(:disabled, [aria-disabled=true])"

Content = Counter[str]


@dataclass(slots=True)
class _Rounds:
    """What happened while loading more. A stall is a round that added next to nothing."""

    loading: Loading
    failed_in_stall: set[object] = field(default_factory=set)  # the keys of failed requests
    script_error: str | None = None  # the first in a stall
    error: FetchError | None = None  # stands unless a request explains it better


async def read_list(tab: Tab) -> Response:
    """Load all of a list page, and return its snapshot with any doubt. Raise if the list failed to load."""
    rounds = _Rounds(Loading(tab.settings.scroll, bool(tab.settings.click)))
    if tab.settings.scroll or tab.settings.click:
        await _load_all(tab, rounds)
    response = await tab.snapshot()
    verdict, failures = judge(tab.interceptor.exchanges, response, rounds.loading), tab.interceptor.failures
    for key in [key for key, failure in failures.items() if failure.exchange in verdict.excused]:
        del failures[key]
    tab.check(include_uncertain=not (verdict.ended or rounds.failed_in_stall.isdisjoint(failures)))
    if rounds.error:
        raise rounds.error
    if verdict.failure:
        raise tab.failure(verdict.failure)
    # Scripts often throw on the 404 that the doubt is about.
    if rounds.script_error and not (verdict.ended or (verdict.doubt and verdict.excused)):
        raise tab.failure(f"Its script failed while it loaded more: {rounds.script_error}")
    return replace(response, doubt=verdict.doubt)


async def _load_all(tab: Tab, rounds: _Rounds) -> None:
    """Scroll and click in rounds, until a round adds no content even after a long wait."""
    first = seen = await _content(tab)
    last_click = None
    for number in count(1):
        earlier, tab.script_error = set(tab.interceptor.failures), None
        now, clicked = await _round(tab, seen, earlier)
        last_click, added = number if clicked else last_click, (now - seen).total()
        seen, has_button = seen | now, await _button(tab) is not None
        if added < MIN_NEW_ITEMS:
            rounds.failed_in_stall |= tab.interceptor.failures.keys() - (() if has_button and not added else earlier)
            rounds.script_error = rounds.script_error or tab.script_error
        if not added or number > tab.settings.max_rounds or (added < MIN_NEW_ITEMS and _repeats_failure(tab)):
            break
    # A button that is there but hidden or disabled from the start was not renamed: the page has no more to load.
    found = bool(last_click or (tab.settings.click and await tab.has(tab.settings.click)))
    rounds.loading = replace(rounds.loading, button_found=found, button_gone_in=None if has_button else last_click)
    rounds.error = _rows_lost_error(tab, first, seen, now)
    if added and number > tab.settings.max_rounds and not rounds.error:
        reason = f"More still came after {tab.settings.max_rounds:,} rounds of loading."
        rounds.error = tab.failure(reason, Hint("Raise that with --max-rounds."))
        rounds.error.partial = await tab.snapshot()


def _repeats_failure(tab: Tab) -> bool:
    """Whether the last rounds made only requests that failed. A page may draw a new notice for each, without end."""
    since = tab.interceptor.round - MAX_FAILED_ROUNDS
    recent = [exchange for exchange in tab.interceptor.exchanges if exchange.round > max(0, since)]
    return len({each.round for each in recent}) == MAX_FAILED_ROUNDS and all(each.failed for each in recent)


async def _round(tab: Tab, seen: Content, earlier: set[object]) -> tuple[Content, bool]:
    """Scroll and click once, and wait for the page to settle. Returns its content, and whether a button was clicked."""
    tab.interceptor.begin_round()
    clicked = await _scroll_and_click(tab)
    await tab.settle(briefly=True)
    now = await _content(tab)
    # The page may still be loading if it shows only a few new words, or hides its button. Then wait longer.
    is_ready = not tab.settings.click or await _button(tab)
    if (now - seen).total() < MIN_NEW_ITEMS or not is_ready or tab.interceptor.failures.keys() - earlier:
        await tab.settle()
        now = await _content(tab)
    return now, clicked


def _rows_lost_error(tab: Tab, first: Content, seen: Content, now: Content) -> FetchError | None:
    """An error if the page drops rows as it adds others, as a virtualised list does."""
    lost, added = len(seen.keys() - now.keys()), len(seen.keys() - first.keys())
    if added and lost >= max(MIN_NEW_ITEMS, added * MAX_LOST_SHARE):
        return tab.failure(
            "Rows leave the page as others come, so it never holds the whole list. "
            "Let the wrapper follow its pages, or read the JSON that it loads."
        )
    return None


async def _scroll_and_click(tab: Tab) -> bool:
    if tab.settings.scroll:
        await tab.run_script("scroll")
    if button := await _button(tab):
        async with asyncio.timeout(tab.settings.timeout):  # click by script, which a cookie banner cannot intercept
            await button.evaluate_all("([button]) => button?.click()")
    return button is not None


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
