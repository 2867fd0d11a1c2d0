"""What a person asks to read at an address: its records, their own pages too, the whole shop, or the text."""

from collections.abc import Callable
from dataclasses import dataclass

from pagelog.errors import PagelogError, UsageError
from pagelog.learning.discovery.details import with_details
from pagelog.learning.discovery.sites import site_wrapper
from pagelog.learning.discovery.texts import text_wrapper
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper

FetchPage = Callable[[str], Page | None]  # None for a page that fails


class NothingToRead(PagelogError):
    """The page does not have what was asked for."""


@dataclass(frozen=True, slots=True)
class Reading:
    """With no choice, the page's own records are read. `text` is a selector, or "" for the main text."""

    details: bool = False
    site: bool = False
    text: str | None = None

    def __post_init__(self) -> None:
        if self.details + self.site + (self.text is not None) > 1:
            raise UsageError("Choose just one: detail pages, the whole site, or the text.")

    def __bool__(self) -> bool:
        return self.details or self.site or self.text is not None

    def wrapper(self, page: Page, fetch: FetchPage, of_records: Callable[[], Wrapper]) -> Wrapper:
        """The wrapper for this choice. `of_records` gives the one for the page's own records, if that is needed."""
        if self.text is not None:
            of_text = text_wrapper(self.text or None)
            if self.text and not any(record["text"] for record in of_text.extract(page)):
                raise NothingToRead(f"The selector {self.text} matches no text at {page.url or 'this page'}.")
            return of_text
        if not self.site:
            return with_details(of_records(), page, fetch) if self.details else of_records()
        if wrapper := site_wrapper(page, fetch):
            return wrapper
        raise NothingToRead(f"No products were found from {page.url}, by its sitemaps or by its categories.")
