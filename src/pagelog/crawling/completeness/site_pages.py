"""Judges a crawl of a whole site (`@site`): its sitemaps or categories, and the pages that they lead to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagelog.crawling.completeness.doubts import Doubt
from pagelog.crawling.completeness.precedent import Precedent
from pagelog.crawling.completeness.site_records import FRAME_PAGES, RecordPages, address_hash
from pagelog.crawling.completeness.stated_counts import states_none
from pagelog.crawling.completeness.surroundings import hash_of
from pagelog.page import Page, lines_of
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import ListPage

_SITEMAPS = ("urlset", "sitemapindex")
_PAGE_NUMBER = re.compile(r"(?:[?&]\w+=|/[a-z]+[/-]|/)\d+/?$")


class SiteJudge:
    """`has_history` says that the precedent knows every page that has listed a stored record."""

    def __init__(self, precedent: Precedent, has_history: bool) -> None:
        self._listed_before, self._has_history = set(precedent.listings), has_history
        self.listings: set[int] = set()  # hashes of the addresses of the pages that lead to records
        self.records = RecordPages(precedent.records)
        self._listing_patterns: set[str] = set()
        self._next_pages: set[str] = set()
        self._dead: list[str] = []  # the categories that are 404 or 410
        self._emptied: dict[str, list[str]] = {}  # the lines of the former listings that lead to no record now
        self._usual_lines: set[str] = set()  # hashes; such a line as "Cart (0)" states no total

    def see(self, seen: ListPage) -> Iterator[Doubt]:
        if seen.site_part != "record":
            yield from self._see_listing(seen)
        elif not seen.count:
            self.records.see_barren(seen)
        else:
            if len(self.records.addresses) < FRAME_PAGES:
                self._usual_lines.update(map(hash_of, lines_of(seen.page.document)))
            self.records.see_record(seen)

    def see_dead(self, pattern: str, url: str) -> None:
        if pattern in self._listing_patterns:
            self._dead.append(url)

    def finish(self) -> Iterator[Doubt]:
        for url, lines in self._emptied.items():
            if not states_none([], [line for line in lines if hash_of(line) not in self._usual_lines], {}):
                yield _doubt("It listed records before and has none now, and nothing shows that they are gone.", url)
        for url in self._dead:
            if address_hash(url) in self._listed_before:
                yield _doubt("It listed records before and is missing now, and nothing shows that they are gone.", url)
            elif not self._has_history or self._is_next_page(url):
                yield _doubt("There is no such page, but the site links to it, and it may have listed records.", url)
        yield from self.records.doubts()

    def _is_next_page(self, url: str) -> bool:
        """Known records move on to a list's new page, so that one counts though it has never listed any."""
        first, numbers = _PAGE_NUMBER.subn("", url)
        is_numbered = numbers and not self.listings.isdisjoint(map(address_hash, (first, f"{first}/")))
        return url in self._next_pages or bool(is_numbered)

    def _see_listing(self, seen: ListPage) -> Iterator[Doubt]:
        url, is_sitemap = seen.request.url, seen.page.root_name in _SITEMAPS
        self._listing_patterns.add(seen.pattern)
        if seen.site_part == "listing" or (is_sitemap and seen.leads_on):
            self.listings.add(address_hash(url))
            if not is_sitemap:
                yield from self._see_category(seen)
            elif _is_product_sitemap(url):
                self.records.see_product_sitemap(seen.followed)
        elif address_hash(url) in self._listed_before:
            self._emptied[url] = [] if seen.page.is_xml else lines_of(seen.page.document)
        elif not seen.leads_on and not is_sitemap:
            self.records.see_barren(seen)

    def _see_category(self, seen: ListPage) -> Iterator[Doubt]:
        self.records.see_cards(seen.page)
        if following := _next_page(seen.page):
            self._next_pages.add(following)
            if following not in seen.followed:
                message = f"It links to a next page, {following}, which is not followed."
                yield Doubt("notice", message, seen.request.url, "next")


def _doubt(message: str, url: str) -> Doubt:
    return Doubt("count", message, url, f"{address_hash(url):08x}")


def _is_product_sitemap(url: str) -> bool:
    from pagelog.learning.discovery import PRODUCT_SITEMAP

    return re.search(PRODUCT_SITEMAP, url) is not None


def _next_page(page: Page) -> str | None:
    from pagelog.learning.synthesis.pagination import next_link

    link = next_link(page)
    return without_fragment(page.absolute(link.attr("href") or "")) if link is not None else None
