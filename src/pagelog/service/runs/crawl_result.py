"""What one wrapper's crawl of a source gave."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from copy import copy
from dataclasses import dataclass, field

from pagelog.crawling.completeness import CrawlJudge, Doubt
from pagelog.page import Page
from pagelog.records.wrapper import Found, Problem, Request, Wrapper
from pagelog.service.runs.saved_pages import BodyStore, FetchedPage

SAMPLE_LISTS, SAMPLE_DETAILS = 3, 3


@dataclass(slots=True)
class CrawlResult:
    """The records, pages and problems of one wrapper's crawl."""

    wrapper: Wrapper
    bodies: BodyStore
    judge: CrawlJudge = field(default_factory=CrawlJudge)
    found: list[Found] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    fetched_pages: list[FetchedPage] = field(default_factory=list)  # in the order of asking
    failed: list[Request] = field(default_factory=list)
    skipped: list[Request] = field(default_factory=list)
    unchanged: Container[str] = ()  # the digests of the last run's pages
    is_missing: bool = False  # the start page answered 404 or 410
    parts: dict[str, CrawlResult] = field(default_factory=dict)  # by address, if the source has several

    @classmethod
    def of_parts(cls, parts: dict[str, CrawlResult]) -> CrawlResult:
        """The crawls of several addresses as one."""
        lead = _lead(parts)
        whole = cls(lead.wrapper, lead.bodies, copy(lead.judge), unchanged=lead.unchanged, parts=parts)
        whole.judge.doubts = [doubt for part in parts.values() for doubt in part.judge.doubts]
        whole.judge.waived = [doubt for part in parts.values() for doubt in part.judge.waived]
        whole.judge.has_failed_lists = any(part.judge.has_failed_lists for part in parts.values())
        for part in parts.values():
            whole.found += part.found
            whole.problems += part.problems
            whole.failed += part.failed
            whole.skipped += part.skipped
        whole.fetched_pages = list(dict.fromkeys(fetched for part in parts.values() for fetched in part.fetched_pages))
        return whole

    def by_address(self) -> Iterator[tuple[str | None, CrawlResult]]:
        return iter(self.parts.items() if self.parts else [(None, self)])

    def is_whole_at(self, addresses: Collection[str] | None) -> bool:
        """Whether the lists at these addresses were read whole. None stands for all."""
        if not self.parts or addresses is None:
            return self.judge.is_whole
        return all(self.parts[address].judge.is_whole for address in addresses if address in self.parts)

    def pages(self, detail: bool) -> list[FetchedPage]:
        return [fetched for fetched in self.fetched_pages if fetched.digest and fetched.request.detail == detail]

    def page(self, fetched: FetchedPage) -> Page:
        return self.bodies.page(fetched)

    def pages_without_records(self) -> list[FetchedPage]:
        """The list pages after the first that gave no record."""
        with_records = {found.url for found in self.found}
        return [fetched for fetched in self.pages(detail=False)[1:] if fetched.url not in with_records]

    def sample(self) -> list[FetchedPage]:
        """The start page, a few more list pages and a few detail pages, without the empty page that ends a counter.

        Pages in doubt come first, and then those that have changed. Of several addresses, one stands for all.
        """
        if self.parts:
            return _lead(self.parts).sample()
        lists, empty = self.pages(detail=False), self.pages_without_records()
        in_doubt = {doubt.url for doubt in self.doubts} or {f.request.url for f in empty if not f.request.speculative}
        doubtful = [fetched for fetched in lists[1:] if fetched.request.url in in_doubt][:1]
        left_out = {fetched.request for fetched in (*empty, *doubtful)}
        later, details = (
            sorted(pages, key=lambda fetched: fetched.digest in self.unchanged)
            for pages in (
                [fetched for fetched in lists[1:] if fetched.request not in left_out],
                self.pages(detail=True),
            )
        )
        return (lists[:1] + doubtful + later)[:SAMPLE_LISTS] + details[:SAMPLE_DETAILS]

    def has(self, *kinds: str) -> bool:
        return any(problem.kind in kinds for problem in self.problems)

    @property
    def lists_failed(self) -> bool:
        return any(not request.detail for request in self.failed)

    @property
    def doubts(self) -> list[Doubt]:
        """Why the list may lack records. A next page that the wrapper does not follow is no doubt, but a window."""
        return [doubt for doubt in self.judge.doubts if doubt.kind != "next"]

    @property
    def is_window(self) -> bool:
        """Whether the list goes on past a limit, or past the pages that the wrapper follows."""
        return self.has("limit") or any(doubt.kind == "next" for doubt in self.judge.doubts)

    @property
    def is_sound(self) -> bool:
        """Whether each list page that was wanted came, and gave what it should. One of several addresses will do."""
        if self.parts:
            return any(part.is_sound for part in self.parts.values())
        return not self.lists_failed and all(doubt.kind == "cut" for doubt in self.doubts)


def _lead(parts: dict[str, CrawlResult]) -> CrawlResult:
    """The first crawl that gave records, else the first that had a page."""
    return max(parts.values(), key=lambda part: (bool(part.found), bool(part.fetched_pages)))
