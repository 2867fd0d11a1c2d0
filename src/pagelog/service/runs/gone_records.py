"""Deciding that a stored record is gone.

A missing record is gone only if the crawl saw the whole list. An empty list must be confirmed by the next run, and a
list of several pages by a second crawl.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelog.service.runs.compare import KnownRecord
from pagelog.service.runs.crawl import CrawlResult, CrawlSession
from pagelog.service.runs.judge import (
    GoodPages,
    SiteUnreadable,
    WrapperBroken,
    is_partial,
    require_fit,
    without_block_pages,
)
from pagelog.service.runs.keys import KeyedRecords


@dataclass(frozen=True, slots=True)
class GoneRecords:
    keys: Sequence[str] = ()
    settled: bool = True  # the stored records will be exactly those of the crawl
    message: str = ""  # for the run's summary
    problem: str = ""  # why missing records were not taken for gone


def find_gone(
    session: CrawlSession, crawled: CrawlResult, listed: KeyedRecords, known: Mapping[str, KnownRecord], good: GoodPages
) -> GoneRecords:
    """The stored records that are gone. A record that only the second crawl finds is added to `listed`."""
    source = session.source
    # After an edit, records under the old keys must go even if a detail page failed or a limit was reached.
    if not (saw_whole_list(crawled) or (source.edited and not crawled.lists_failed)):
        return GoneRecords()
    missing = [key for key, entry in known.items() if not entry.gone_at and key not in listed.records]
    if missing and not crawled.found and not source.seen_empty:
        return GoneRecords(settled=False, message="The list is empty. The next run must confirm that.")
    if not missing or not crawled.found or len(crawled.pages(detail=False)) == 1:
        return GoneRecords(missing)
    if (again := _crawl_again(session, crawled, good)) is None:
        problem = f"{len(missing)} records were missing, but a second look at the list failed."
        return GoneRecords(settled=False, problem=problem)
    seen = KeyedRecords.of(again, source)
    overlooked = {key: seen.records[key] for key in missing if key in seen.records}
    listed.records |= overlooked
    return GoneRecords([key for key in missing if key not in overlooked], settled=not overlooked)


def saw_whole_list(crawled: CrawlResult) -> bool:
    """Whether no page failed and no limit was reached, so that a missing record may be gone."""
    return not is_partial(crawled) and not crawled.has("limit")


def _crawl_again(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> CrawlResult | None:
    """Crawl the list again, since a record can move to an earlier page during a crawl. None if it is not whole."""
    session.forget_lists()
    try:
        again = session.crawl(crawled.wrapper)
        if again.fetched_pages != crawled.fetched_pages:
            again = without_block_pages(session, again, good)
            require_fit(session, again, [(fetched.request, session.page(fetched)) for fetched in crawled.sample()])
    except (SiteUnreadable, WrapperBroken):
        return None
    return again if again.found and saw_whole_list(again) else None
