"""Chooses the source to begin next, so that a slow site keeps no other waiting."""

import heapq
from collections import Counter

from pagelog.crawling.source_list import UrlList


class SourceQueue:
    """Gives out the earliest URL whose site has room for another run."""

    def __init__(self, urls: UrlList, numbers: range, runs_per_site: int) -> None:
        self._urls, self._numbers, self._runs_per_site = urls, numbers, runs_per_site
        self._ready: list[tuple[int, str, str]] = []  # a heap of the next number and URL of each site that has room
        self._waiting: dict[str, tuple[int, str, str]] = {}  # the same for the sites that have none
        self._running: Counter[str] = Counter()
        for site in urls.sites:
            self._line_up(site, numbers.start - 1)

    def take(self) -> tuple[int, str, str] | None:
        """The number, the URL and the site of a source that may begin now."""
        if not self._ready:
            return None
        number, _, site = entry = heapq.heappop(self._ready)
        self._running[site] += 1
        self._line_up(site, number)
        return entry

    def release(self, site: str) -> None:
        """Take note that one of a site's runs has ended."""
        self._running[site] -= 1
        if site in self._waiting:
            heapq.heappush(self._ready, self._waiting.pop(site))

    def _line_up(self, site: str, after: int) -> None:
        if (entry := self._urls.next_on(site, after)) and entry[0] in self._numbers:
            if self._running[site] < self._runs_per_site:
                heapq.heappush(self._ready, (*entry, site))
            else:
                self._waiting[site] = *entry, site
