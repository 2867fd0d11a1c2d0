"""Judges the pages that a crawl of a whole site (`@site`) fetched as records' pages, and that gave no record.

A mixed sitemap names many such pages. Only those that should have been a record's are in doubt.
"""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit
from zlib import crc32

from pagelog.crawling.completeness.doubts import Doubt
from pagelog.crawling.completeness.surroundings import FRAME_KEPT
from pagelog.page import Element, Page, lines_of
from pagelog.page.urls import host_of, without_fragment
from pagelog.records.wrapper import ListPage

FRAME_PAGES = 5  # the frame is what this many records' pages have in common
COPIES = 3  # so many addresses with the same text show a stand-in; two may be one page's aliases
_CARD_LEVELS, _CARD_LENGTH = 4, 300  # elements from a link up, and characters
_LOST = "It should be a product's page and gives no record: it may be an error. Nothing shows that the product is gone."
_UNLIKE = "It has no records and is not like the site's pages: it may be a block page or an error."


class _Barren(NamedTuple):
    """A page that gave neither a record nor a link to one."""

    url: str
    landed: str  # the address after redirects
    links: array[int]
    text: int  # a hash
    language: str
    is_candidate: bool  # it was fetched as a record's page
    shows_product: bool  # the wrapper's conditions left it out, as they do a translation

    @property
    def has_moved(self) -> bool:
        return _name(self.url) != _name(self.landed)


class RecordPages:
    """The frame of a site is here the links that its pages share, since a translated page has other words."""

    def __init__(self, known: Collection[int]) -> None:
        self._known = set(known)
        self.addresses: set[int] = set()  # see `Precedent.records`
        self._records: set[int] = set()  # the same by `hash`, as links are kept
        self._frame: set[int] = set()
        self._folders: Counter[str] = Counter()
        self._languages: set[str] = set()
        self._barren: list[_Barren] = []
        self._in_product_sitemaps: set[int] = set()
        self._links_by_markup: defaultdict[str, set[int]] = defaultdict(set)
        self._priced_markup: set[str] = set()

    def see_record(self, seen: ListPage) -> None:
        url = seen.request.url
        if len(self._records) < FRAME_PAGES:
            self._frame = self._frame & _links(seen.page) if self._records else _links(seen.page)
        self._records.add(hash(url))
        self.addresses.add(address_hash(url))
        self._folders[_folder(url)] += 1
        self._languages.add(_language(seen.page))

    def see_barren(self, seen: ListPage) -> None:
        from pagelog.roles.product_page import is_product_page  # the models load only when needed

        page, url, is_candidate = seen.page, seen.request.url, seen.site_part == "record"
        text = hash((*(title.text for title in page.document.select("title")), *lines_of(page.document)))
        shows_product = is_candidate and is_product_page(page)
        links = array("q", _links(page))
        self._barren.append(_Barren(url, page.url or url, links, text, _language(page), is_candidate, shows_product))
        if not shows_product:
            self.see_cards(page)

    def see_product_sitemap(self, urls: Iterable[str]) -> None:
        self._in_product_sitemaps.update(map(hash, urls))

    def see_cards(self, page: Page) -> None:
        """Group a page's links by their markup, and note which markup comes with a price."""
        from pagelog.roles.product_area import shows_amount

        for link in page.document.select("a[href]"):
            around = [each for each in islice((link, *link.ancestors), _CARD_LEVELS) if isinstance(each, Element)]
            markup = " ".join(".".join([each.tag, *(each.attr("class") or "").split()[:1]]) for each in around)
            self._links_by_markup[markup].add(hash(without_fragment(page.absolute(link.attr("href") or ""))))
            cards = (each.text for each in around if each.matches("li, article, [class]:not(p, main, body, html)"))
            if markup not in self._priced_markup and any(len(t) <= _CARD_LENGTH and shows_amount(t) for t in cards):
                self._priced_markup.add(markup)

    def doubts(self) -> Iterator[Doubt]:
        if not self._records:
            yield from (_doubt(_UNLIKE, page) for page in self._barren[:1])
            return
        expected = self._expected()
        for page in self._barren:
            if page.is_candidate and self._is_lost(page, page.url in expected):
                yield _doubt(_LOST, page)
            elif not self._has_frame(page) and (not page.is_candidate or _folder(page.url) in self._folders):
                yield _doubt(_UNLIKE, page)

    def _is_lost(self, page: _Barren, is_expected: bool) -> bool:
        is_known = address_hash(page.url) in self._known
        if page.shows_product:
            return is_known and page.language not in self._languages
        if page.has_moved and self._is_navigation(page):  # shops send a withdrawn product's visitors there
            return False
        return is_known or is_expected

    def _expected(self) -> set[str]:
        """The addresses that this crawl alone shows to be records'."""
        from pagelog.roles.product_page import is_product_address

        pages = [page for page in self._barren if page.is_candidate and not page.shows_product]
        cards = (self._links_by_markup[markup] for markup in self._priced_markup)
        named = self._in_product_sitemaps.union(*(links for links in cards if not links.isdisjoint(self._records)))
        own_folders = self._own_folders()
        copies = Counter(text for text, _ in {(page.text, _name(page.landed)) for page in pages})

        def is_expected(page: _Barren) -> bool:
            if page.language and page.language not in self._languages:
                return _folder(page.url) in own_folders
            if copies[page.text] >= COPIES and not self._is_in_menu(page):
                return True
            if is_product_address(page.url) and _folder(page.url) in self._folders:
                return not self._lists_records(page)
            return (hash(page.url) in named or _folder(page.url) in own_folders) and not self._is_navigation(page)

        return {page.url for page in pages if is_expected(page)}

    def _own_folders(self) -> set[str]:
        """The folders that hold only records. One article that sells something does not make a blog's folder one."""
        mixed = {_folder(page.landed) for page in self._barren if self._is_navigation(page)}
        others, total = Counter(_folder(page.url) for page in self._barren), len(self._records)
        usual = {folder for folder, count in self._folders.items() if count > others[folder] or 2 * count >= total}
        return {folder for folder in usual - mixed if urlsplit(folder).path}

    def _is_navigation(self, page: _Barren) -> bool:
        return self._is_in_menu(page) or self._lists_records(page)

    def _is_in_menu(self, page: _Barren) -> bool:
        return hash(page.landed) in self._frame or urlsplit(page.landed)[2:4] in (("", ""), ("/", ""))

    def _lists_records(self, page: _Barren) -> bool:
        return not page.shows_product and any(link in self._records and link not in self._frame for link in page.links)

    def _has_frame(self, page: _Barren) -> bool:
        return len(self._frame.intersection(page.links)) >= FRAME_KEPT * len(self._frame)


def address_hash(url: str) -> int:
    """The same in every process, so that it can be stored."""
    return crc32(url.encode(errors="replace"))


def _doubt(message: str, page: _Barren) -> Doubt:
    return Doubt("block", message, page.url, f"{address_hash(page.url):08x}")


def _links(page: Page) -> set[int]:
    """Hashes of the addresses of a page's links, styles and scripts on its own site."""
    targets = (each.attr("href") or each.attr("src") or "" for each in page.document.select("[href], script[src]"))
    urls = {without_fragment(page.absolute(target)) for target in targets}
    return {hash(url) for url in urls if host_of(url) == host_of(page.url or "")}


def _language(page: Page) -> str:
    return (page.lang or "").lower()


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]


def _name(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[2]
