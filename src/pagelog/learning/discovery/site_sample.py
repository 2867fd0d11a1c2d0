"""The few pages of a shop that are read in order to write its wrapper."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pagelog.elog import ElogWrapper
from pagelog.elog.items import Link
from pagelog.page import Page

MOST_PAGES = 96


@dataclass(frozen=True, slots=True)
class Route:
    """A way to a shop's products. Its rules end in the pattern `address`, whose strings may be products' URLs."""

    description: str
    rules: Sequence[tuple[str, str]]  # each one's pattern and body
    directives: Sequence[str]
    products: Sequence[Page] = ()  # some that it leads to


class SiteSample:
    def __init__(self, home: Page, fetch: Callable[[str], Page | None]) -> None:
        self.home, self._fetch = home, fetch
        self._pages: dict[str, Page | None] = {}
        self._is_product: dict[Page, bool] = {}

    def page(self, url: str) -> Page | None:
        """Fetch a page once. None if it fails, or if the sample is full."""
        if url not in self._pages and len(self._pages) < MOST_PAGES:
            self._pages[url] = self._fetch(url)
        return self._pages.get(url)

    @property
    def robots(self) -> str:
        page = self.page(self.home.absolute("/robots.txt"))
        return page.source if page else ""

    def is_product(self, page: Page) -> bool:
        from pagelog.roles.product_page import is_product_page  # the models load only when needed

        if page not in self._is_product:
            self._is_product[page] = is_product_page(page)
        return self._is_product[page]

    def products(self, urls: Iterable[str]) -> list[Page]:
        return [page for page in map(self.page, urls) if page and self.is_product(page)]


def links_of(wrapper: ElogWrapper, page: Page, document: str, pattern: str) -> list[str]:
    """The addresses of the pages of a pattern that the wrapper would fetch from this page."""
    instances = [each for child in wrapper.instances(page, document).children for each in (child, *child.children)]
    return [each.item.request.url for each in instances if each.pattern == pattern and isinstance(each.item, Link)]
