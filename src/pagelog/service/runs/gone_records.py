"""Deciding that a stored record is gone.

A missing record is gone only if the crawl saw the whole list. An empty list must be confirmed by the next run, and a
list of several pages by a second crawl, since a record can move to an earlier page during the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pagelog.service.models import Source
from pagelog.service.runs.after_edit import EditEffects
from pagelog.service.runs.crawl import CrawlResult
from pagelog.service.runs.identify import Identified, KnownRecord


@dataclass(frozen=True, slots=True)
class GoneRecords:
    rows: Sequence[KnownRecord] = ()
    settled: bool = True  # the stored records will be exactly those of the crawl
    message: str = ""  # for the run's summary


def needs_second_look(crawled: CrawlResult, listed: Identified) -> bool:
    return bool(listed.missing and crawled.found) and crawled.judge.is_whole and len(crawled.pages(detail=False)) > 1


def find_gone(source: Source, crawled: CrawlResult, listed: Identified, edit: EditEffects | None) -> GoneRecords:
    if not listed.missing:
        return GoneRecords()
    if not crawled.judge.is_whole:
        # The records of another list must go, also if this one is read only in part.
        is_other_list = edit and not edit.is_same_list and crawled.found and crawled.is_sound
        return GoneRecords(listed.missing if is_other_list else ())
    if not crawled.found and not source.seen_empty:
        return GoneRecords(settled=False, message="The list is empty. The next run must confirm that.")
    return GoneRecords(listed.missing)
