"""`discover`, `learn`, `check` and `repair` for callers in Python: each page may be a URL, a path or HTML, too."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

from pagelog.crawling.api import read_page
from pagelog.crawling.arguments import (
    PageArgument,
    WrapperArgument,
    as_settings,
    as_sources,
    as_wrapper,
    check_keywords,
)
from pagelog.crawling.linked_pages import LinkedPages
from pagelog.errors import PagelogError, UsageError, described
from pagelog.fetch import Settings
from pagelog.learning import discovery
from pagelog.learning import examples as learning
from pagelog.learning import repair as repairing
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper

Pages = PageArgument | Iterable[PageArgument]
Records = Mapping[str, object] | Iterable[Mapping[str, object]]

_PAIRS = 'Examples come as pairs of a page and its records, as in learn([(url, [{"title": "Cup"}])])'


def discover(
    source: PageArgument, *, details: bool = False, site: bool = False, text: bool | str = False, **settings: Any
) -> list[Wrapper]:
    """A wrapper for the page's feed or product, if it is one, and for each of its lists. The main one comes first.

    With `details`, `site` or `text`, the one wrapper for that. `text` may be a selector. Other keywords are `crawl`'s.
    """
    check_keywords(details=details, site=site, text=text)
    reading = discovery.Reading(details, site, text if isinstance(text, str) else "" if text else None)
    if (details or site) and not _is_url(source):
        raise UsageError("A saved page's links are not followed, so `details` and `site` need the page's URL.")
    page = source if isinstance(source, Page) else read_page(source, **settings)
    if not reading:
        return list(discovery.discover(page))

    def of_records() -> Wrapper:
        if found := discovery.discover(page):
            return found[0]
        raise PagelogError("No list of records was found on this page.")

    choices = {name: value for name, value in settings.items() if name not in ("url", "params")}
    with LinkedPages([source] if _is_url(source) else [], as_settings(choices)) as linked:
        return [reading.wrapper(page, linked.fetch, of_records)]


def learn(examples: Iterable[tuple[PageArgument, Records]], *misplaced: object, **options: Any) -> Wrapper:
    """A wrapper for pages like these, from some of each page's records."""
    if misplaced or isinstance(examples, str | bytes) or not isinstance(examples, Iterable):
        raise UsageError(f"{_PAIRS}, not as {described(examples)}.")
    pairs: list[Any] = list(examples.items() if isinstance(examples, Mapping) else examples)
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise UsageError(f"{_PAIRS}, not as {described(pair)}.")
    with LinkedPages([page for page, _ in pairs if _is_url(page)], Settings()) as linked:
        options = {"fetch": linked.fetch if linked.urls else None} | options
        return learning.learn([(read_page(page), records) for page, records in pairs], **options)


def check(
    wrapper: WrapperArgument, good: Pages, new: Pages, params: Mapping[str, str] | None = None, **options: Any
) -> repairing.CheckResult:
    """Whether the wrapper reads the new pages as it read the good ones. Of several, the start page comes first."""
    return repairing.check(as_wrapper(wrapper), _pages(good, params), _pages(new, params), params, **options)


def repair(
    wrapper: WrapperArgument, good: Pages, new: Pages, params: Mapping[str, str] | None = None, **options: Any
) -> Wrapper | None:
    """A wrapper with the same fields that reads the new pages, or None if that is in any doubt."""
    return repairing.repair(as_wrapper(wrapper), _pages(good, params), _pages(new, params), params, **options)


def _is_url(source: object) -> TypeGuard[str]:
    return isinstance(source, str) and source.strip().lower().startswith(("http://", "https://"))


def _pages(given: Pages, params: Mapping[str, str] | None) -> list[Page]:
    return [read_page(source, params=params) for source in as_sources(given)]
