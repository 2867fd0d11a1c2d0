"""Deciding that a stored record is gone.

A missing record is gone only if the crawl saw the whole list. An empty list must be confirmed by the next run, and a
list of several pages by a second crawl, since a record can move to an earlier page during the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pagelog.service.models import Source
from pagelog.service.runs.after_edit import EditEffects
from pagelog.service.runs.crawl_result import CrawlResult
from pagelog.service.runs.listed_records import Identified, KnownRecord


@dataclass(frozen=True, slots=True)
class GoneRecords:
    rows: Sequence[KnownRecord] = ()
    settled: bool = True  # the stored records will be exactly those of the crawl
    message: str = ""  # for the run's summary
    dropped: Sequence[KnownRecord] = ()  # their addresses are no longer watched


def needs_second_look(crawled: CrawlResult, listed: Identified) -> bool:
    is_paged = any(sum(not page.request.detail for page in part.fetched_pages) > 1 for _, part in crawled.by_address())
    return is_paged and bool(crawled.found) and any(crawled.is_whole_at(row.addresses) for row in listed.missing)


def find_gone(source: Source, crawled: CrawlResult, listed: Identified, edit: EditEffects | None) -> GoneRecords:
    watched = set(source.urls)
    dropped = {row for row in listed.missing if watched and row.addresses and watched.isdisjoint(row.addresses)}
    # The records of another list must go, also if this one is read only in part.
    is_other_list = edit and not edit.is_same_list and crawled.found and crawled.is_sound and not crawled.parts
    gone = [
        row for row in listed.missing if row not in dropped and (is_other_list or crawled.is_whole_at(row.addresses))
    ]
    if gone and not crawled.found and crawled.fetched_pages and not source.seen_empty:
        return GoneRecords(settled=False, message="The list is empty. The next run must confirm that.")
    return GoneRecords(gone, dropped=list(dropped))
