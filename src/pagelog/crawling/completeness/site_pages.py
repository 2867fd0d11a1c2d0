"""Judges a crawl of a whole site (`@site`): its sitemaps or categories, and the pages that turn out to be no record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from pagelog.crawling.completeness.doubts import Doubt
from pagelog.crawling.completeness.precedent import Precedent
from pagelog.crawling.completeness.stated_counts import states_none
from pagelog.crawling.completeness.surroundings import FRAME_KEPT, hash_of
from pagelog.page import Page, lines_of
from pagelog.page.urls import host_of, without_fragment
from pagelog.records.wrapper import ListPage

FRAME_PAGES = 5  # the frame is what this many records' pages have in common
_SITEMAPS = ("urlset", "sitemapindex")


class _Barren(NamedTuple):
    """A page that gave neither a record nor a link to one."""

    url: str
    links: set[int]
    is_candidate: bool  # it was fetched as a record's page


class SiteJudge:
    """The frame of a site is here the links that its pages share, since a translated page has other words."""

    def __init__(self, precedent: Precedent) -> None:
        self._listed_before = set(precedent.listings)
        self.listings: set[int] = set()  # hashes of the addresses of the pages that lead to records
        self._frame: set[int] = set()
        self._records = 0
        self._folders: set[str] = set()  # of the records' addresses
        self._barren: list[_Barren] = []
        self._emptied: dict[str, list[str]] = {}  # the lines of the former listings that lead to no record now
        self._usual_lines: set[str] = set()  # hashes; such a line as "Cart (0)" states no total

    def see(self, seen: ListPage) -> Iterator[Doubt]:
        if seen.site_part == "record":
            self._see_candidate(seen)
        else:
            yield from self._see_listing(seen)
        if self._records >= FRAME_PAGES:
            self._barren = [page for page in self._barren if not self._has_frame(page)]

    def finish(self) -> Iterator[Doubt]:
        for url, lines in self._emptied.items():
            if not states_none([], [line for line in lines if hash_of(line) not in self._usual_lines], {}):
                message = "It listed records before and has none now, and nothing shows that they are gone."
                yield Doubt("count", message, url, f"{_hash(url):08x}")
        # A page without the frame may stand in for a listing, or for a record if its address is like theirs.
        for page in self._barren if self._records else self._barren[:1]:
            is_elsewhere = page.is_candidate and self._records and _folder(page.url) not in self._folders
            if not is_elsewhere and not (self._records and self._has_frame(page)):
                message = "It has no records and is not like the site's pages: it may be a block page or an error."
                yield Doubt("block", message, page.url, f"{_hash(page.url):08x}")

    def _see_candidate(self, seen: ListPage) -> None:
        if not seen.count:
            self._barren.append(_Barren(seen.request.url, _links(seen.page), is_candidate=True))
            return
        if self._records < FRAME_PAGES:
            self._frame = self._frame & _links(seen.page) if self._records else _links(seen.page)
            self._usual_lines.update(map(hash_of, lines_of(seen.page.document)))
        self._records += 1
        self._folders.add(_folder(seen.request.url))

    def _see_listing(self, seen: ListPage) -> Iterator[Doubt]:
        url, is_sitemap = seen.request.url, seen.page.root_name in _SITEMAPS
        if seen.site_part == "listing" or (is_sitemap and seen.leads_on):
            self.listings.add(_hash(url))
            if not is_sitemap and (following := _unread_next_page(seen)):
                yield Doubt("notice", f"It links to a next page, {following}, which is not followed.", url, "next")
        elif _hash(url) in self._listed_before:
            self._emptied[url] = [] if seen.page.is_xml else lines_of(seen.page.document)
        elif not seen.leads_on and not is_sitemap:
            self._barren.append(_Barren(url, _links(seen.page), is_candidate=False))

    def _has_frame(self, page: _Barren) -> bool:
        return len(page.links & self._frame) >= FRAME_KEPT * len(self._frame)


def _links(page: Page) -> set[int]:
    """Hashes of the addresses of a page's links, styles and scripts on its own site."""
    targets = (each.attr("href") or each.attr("src") or "" for each in page.document.select("[href], script[src]"))
    urls = {without_fragment(page.absolute(target)) for target in targets}
    return {hash(url) for url in urls if host_of(url) == host_of(page.url or "")}


def _unread_next_page(seen: ListPage) -> str | None:
    from pagelog.learning.synthesis.pagination import next_link

    link = next_link(seen.page)
    url = without_fragment(seen.page.absolute(link.attr("href") or "")) if link is not None else None
    return None if url in seen.followed else url


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]


def _hash(url: str) -> int:
    return crc32(url.encode(errors="replace"))
