"""The judge step: decide whether a crawl shows the real list, a block page, an empty list or a redesign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagelog.errors import PagelogError
from pagelog.learning.grid import fingerprint, likeness
from pagelog.page import Page
from pagelog.records.wrapper import Request
from pagelog.service.rules import Change
from pagelog.service.runs.crawl import CrawlResult, CrawlSession
from pagelog.service.runs.saved_pages import FetchedPage
from pagelog.service.stored_records import is_single_record

SAME_TEMPLATE = 0.4  # the least likeness of two fingerprints
FEWEST_LOST, NEARLY_ALL = 4, 0.8
IDENTITY = ("title", "name", "sku", "gtin")  # the fields that say which thing a page is about
BLOCK_PAGE = "It is not like the site's pages: it may be a block page or an error."

GoodPages = Sequence[tuple[Request, Page]]


class SiteUnreadable(PagelogError):
    """The site could not be read this time."""


class WrapperBroken(PagelogError):
    """The wrapper no longer fits the site."""


def require_start(crawled: CrawlResult) -> None:
    if crawled.lists_failed and not crawled.found:
        first = next(problem for problem in crawled.problems if problem.kind == "page")
        raise SiteUnreadable(first.text, hint=first.hint)


def require_fit(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> CrawlResult:
    """Raise SiteUnreadable or WrapperBroken unless the wrapper fits the crawled pages.

    Returns the crawl, without the blank record that a "No results" row may give.
    """
    require_start(crawled)
    if not good:
        if not crawled.found:
            causes = [_sentence(problem.message) for problem in crawled.problems if problem.kind == "empty"]
            raise WrapperBroken(" ".join(causes) or "The wrapper finds no records.")
    elif not crawled.found or session.source.records.exists():  # else even the good pages may show no record
        verdict, reasons = _check(session, crawled, good, [session.page(fetched) for fetched in crawled.sample()])
        if verdict == "blocked":
            raise SiteUnreadable(f"The site did not give its page. {reasons}")
        if verdict == "redesign":
            raise WrapperBroken(reasons)
        _require_same_record(session, crawled, good)
        if verdict == "empty" and all(
            value in (None, []) for found in crawled.found for value in found.record.values()
        ):
            return replace(
                crawled, found=[], problems=[problem for problem in crawled.problems if problem.kind != "count"]
            )
    return crawled


def _require_same_record(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> None:
    """Shops send a discontinued product's address to another product, whose values are no change of this one's."""
    if not crawled.found or not is_single_record(crawled.wrapper):
        return
    (request, before), fetched = good[0], crawled.sample()[0]
    address = session.page(fetched).url
    if request.url != fetched.request.url or address == before.url:
        return
    new = crawled.found[0].record
    for old in crawled.wrapper.extract(before, params=session.source.params):
        known = [name for name in IDENTITY if old.get(name) and new.get(name)]
        if known and all(old[name] != new[name] for name in known):
            raise SiteUnreadable(f"The address now leads to something else, at {address}. Edit the watch to follow it.")


def _check(session: CrawlSession, crawled: CrawlResult, good: GoodPages, pages: list[Page]) -> tuple[str, str]:
    from pagelog.learning.repair import check  # a run in which no page changed never needs it

    fit = check(crawled.wrapper, [page for _, page in good], pages, session.source.params)
    return fit.verdict, " ".join(_sentence(str(reason)) for reason in fit.reasons)


def require_details(session: CrawlSession, crawled: CrawlResult, changes: Sequence[Change]) -> None:
    """Raise WrapperBroken if nearly every record lost a detail field at once. `require_fit` sees only a few pages."""
    lost = Counter(
        name
        for change in changes
        if change.old and change.new
        for name in change.fields
        if change.new[name] in (None, [])
    )
    suspects = [name for name, count in lost.items() if count >= max(FEWEST_LOST, NEARLY_ALL * len(crawled.found))]
    if suspects and crawled.pages(detail=True):
        alone, _ = crawled.wrapper.read(session.page(crawled.sample()[0]), params=session.source.params)
        if moved := [name for name in suspects if any(name in found.unknown for found in alone)]:
            raise WrapperBroken(f"{lost[moved[0]]} of the {len(crawled.found)} records have lost their `{moved[0]}`.")


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def without_block_pages(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> CrawlResult:
    """Count block pages in mid-crawl as failed. They would pass for the list's end, or for lost details."""
    if not crawled.found or not good:
        return crawled
    block_pages = [
        fetched
        for fetched in _changed(session, crawled.pages_without_records())
        if _is_blocked(session, crawled, fetched, good)
    ]
    block_pages += _blocked_details(session, crawled, good)
    for fetched in block_pages:
        session.reject(fetched, BLOCK_PAGE)
    return session.crawl(crawled.wrapper) if block_pages else crawled


def _changed(session: CrawlSession, fetched_pages: Sequence[FetchedPage]) -> list[FetchedPage]:
    known = {saved.digest for saved in session.saved.values()}
    return [fetched for fetched in fetched_pages if fetched.digest not in known]


def _is_blocked(session: CrawlSession, crawled: CrawlResult, fetched: FetchedPage, good: GoodPages) -> bool:
    page = session.bodies.response(fetched).page()
    if fetched.request.speculative:  # a counter may end at a page of any kind, but at the same kind each time
        ends = [saved for saved in session.saved.values() if saved.digest and saved.request.speculative]
        last = max(ends, key=lambda saved: (len(saved.url), saved.url), default=None)
        if not last or likeness(fingerprint(session.page(last)), fingerprint(page)) >= SAME_TEMPLATE:
            return False
    return _check(session, crawled, good, [page])[0] == "blocked"


def _blocked_details(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> list[FetchedPage]:
    """Detail pages unlike the good ones and unlike their saved copies. If all are, `require_fit` decides instead."""
    details = crawled.pages(detail=True)
    if not any(value in (None, []) for found in crawled.found for value in found.record.values()):
        return []
    usual = [fingerprint(page) for request, page in good if request.detail]
    odd = [fetched for fetched in _changed(session, details) if usual and _is_unlike_before(session, fetched, usual)]
    return odd if len(odd) < len(details) else []


def _is_unlike_before(session: CrawlSession, fetched: FetchedPage, usual: Sequence[tuple[str, ...]]) -> bool:
    own = fingerprint(session.bodies.response(fetched).page())
    if any(likeness(other, own) >= SAME_TEMPLATE for other in usual):
        return False
    saved = session.saved.get(fetched.request)
    if not saved or not saved.digest:
        return len(own) < min(map(len, usual)) / 2  # a site may have several kinds of item, but none so bare
    return likeness(fingerprint(session.bodies.response(saved).page()), own) < SAME_TEMPLATE


def is_partial(crawled: CrawlResult) -> bool:
    """Whether a page failed or a declared count was broken. An empty list is left for `require_fit` to judge."""
    return crawled.has("page") or (crawled.has("count") and bool(crawled.found))
