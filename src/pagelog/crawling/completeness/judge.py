"""Gathers the doubts about a crawl's lists, as its runs read their pages."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from pagelog.crawling.completeness.detail_pages import DetailJudge
from pagelog.crawling.completeness.doubts import ASSUME_COMPLETE, Doubt
from pagelog.crawling.completeness.page_chain import PageChain, stand_in
from pagelog.crawling.completeness.precedent import Precedent
from pagelog.crawling.completeness.site_pages import SiteJudge
from pagelog.crawling.completeness.stated_counts import stated_total, states_none
from pagelog.crawling.completeness.surroundings import Surroundings
from pagelog.page import Page
from pagelog.page.ending import has_end_tag, is_document, open_tags
from pagelog.page.urls import host_of
from pagelog.records.wrapper import Answer, DetailPage, Failure, ListPage, Problem, Request

# Whole pages often leave these open by mistake.
_OFTEN_UNCLOSED = frozenset({"div", "center", "font", "form", "section"})
_NOTICES = ("empty ", "notice ")  # these come and go, so they stay accepted while they are away


class CrawlJudge:
    """Judges one crawl. With `assume_complete` every doubt is waived."""

    def __init__(
        self, precedent: Precedent | None = None, assume_complete: bool = False, starts: Collection[str] = ()
    ) -> None:
        self.starts = starts
        self.precedent, self.assume_complete = precedent or Precedent(), assume_complete
        self.has_history = precedent is not None
        self.doubts: list[Doubt] = []
        self.waived: list[Doubt] = []
        self.has_failed_lists = False  # a page that may hold records failed, or lay past a limit
        self.has_feeds = False  # a feed shows only its latest records
        self.listings: set[int] = set()  # see `Precedent`
        self.records: set[int] = set()
        self.is_second_look = False  # records are about to be removed, so a counter looks past a missing page
        self.names_records = self.precedent.names_records
        self.first_chain: PageChain | None = None
        self._with_end_tags: set[str] = set()  # hosts

    @property
    def is_whole(self) -> bool:
        """Whether a record that the crawl did not give is really not listed."""
        has_no_doubt = all(doubt.kind == "cut" for doubt in self.doubts)  # a page that is cut off has failed
        return has_no_doubt and not self.has_failed_lists and not self.has_feeds

    def raised(self, doubts: Iterable[Doubt]) -> list[Problem]:
        """Keep some doubts, and give the problems of those that are not waived."""
        problems = []
        for doubt in doubts:
            is_waived = self.assume_complete or not doubt.names.isdisjoint(self.precedent.accepted)
            (self.waived if is_waived else self.doubts).append(doubt)
            problems += [] if is_waived else [doubt.problem()]
        return problems

    def dismiss(self, *kinds: str) -> None:
        """Drop some kinds of doubt for this crawl alone, as when no known record is missing."""
        self.doubts = [doubt for doubt in self.doubts if doubt.kind not in kinds]

    def cut_off(self, page: Page, url: str) -> Failure | None:
        """Why a page cannot be read, if its source ends too early. Its last value might be half of one."""
        if has_end_tag(page):
            self._with_end_tags.add(host_of(url))
            return None
        usually_ends = host_of(url) in self._with_end_tags or self.precedent.has_end_tags
        tags = open_tags(page) if is_document(page) else []
        if not tags or (not usually_ends and _OFTEN_UNCLOSED.issuperset(tags)):
            return None
        doubt = Doubt("cut", "It was cut off: its source ends in the middle of an element.", url, " ".join(tags))
        return Failure(doubt.message, ASSUME_COMPLETE) if self.raised([doubt]) else None

    def next_precedent(self) -> Precedent:
        """The precedent for the next crawl, if this one is believed."""
        seen = self.first_chain.as_precedent() if self.first_chain else self.precedent
        if self.has_failed_lists:  # the list's end was not seen
            seen = replace(seen, totals=self.precedent.totals, end=self.precedent.end)
        kept = [signature for signature in self.precedent.accepted if signature.startswith(_NOTICES)]
        return replace(
            seen,
            has_end_tags=bool(self._with_end_tags),
            names_records=self.names_records,
            listings=sorted(self.listings),
            records=sorted(self.records),
            accepted=sorted({*kept, *(doubt.signature for doubt in self.waived)}),
        )

    def widened(self, known: Precedent) -> Precedent:
        """A precedent with the site's pages that this crawl found. Its records are stored even if it is not whole."""
        listings, records = self.listings.union(known.listings), self.records.union(known.records)
        return replace(known, listings=sorted(listings), records=sorted(records))


class RunJudge:
    """The inspector of one run. `problems` are for the caller to drain."""

    def __init__(self, crawl: CrawlJudge) -> None:
        self._crawl, self._precedent = crawl, crawl.precedent
        self._chains: dict[str, PageChain] = {}  # the latest of each kind of page
        self._unlike: list[Surroundings] = []  # linked pages with no records, until there is one to compare them with
        self._browser_doubts: dict[str, str] = {}
        self._site = SiteJudge(self._precedent, crawl.has_history)
        self._missing: set[Request] = set()  # they may be 404 or 410, and are
        self._details, self._has_failed = DetailJudge(self._precedent.names_records), False
        self.problems: list[Problem] = []

    def see_list(self, seen: ListPage) -> bool:
        if seen.is_feed:  # its parser has shown that it is whole
            self._crawl.has_feeds = True
            return False
        if seen.site_part:
            self._raise(self._site.see(seen))
            return False
        chain = self._chains.get(seen.pattern)
        if chain and seen.continues:
            return chain.add(seen)
        if seen.count:
            self._close(chain)
            self._chains[seen.pattern] = chain = PageChain(seen, self._precedent, self._crawl.starts)
            self._crawl.first_chain = self._crawl.first_chain or chain
        elif not seen.leads_on or seen.is_start:
            self._unlike.append(Surroundings(seen))
        if chain:
            self._judge_unlike(chain)
        return False

    def see_missing(self, pattern: str, request: Request) -> bool:
        if request in self._missing:
            self._site.see_dead(pattern, request.url)
        chain = self._chains.get(pattern)
        return bool(chain and chain.add_missing()) and self._crawl.is_second_look and not self._has_failed

    def fault_of(self, seen: DetailPage) -> str:
        fault = self._details.fault_of(seen)
        self._crawl.names_records = self._details.names_records
        return "" if self._crawl.assume_complete else fault

    def see_loss(self, request: Request) -> None:
        """Take note that a page failed or lay past a limit. Others report that."""
        if not request.detail:
            self._has_failed = self._crawl.has_failed_lists = True

    def checked(self, request: Request, answer: Answer, browser_doubt: str = "") -> Answer:
        """The answer to give the run. A page that is cut off becomes a failure."""
        if isinstance(answer, Page):
            answer = self._crawl.cut_off(answer, request.url) or answer
        if isinstance(answer, Failure):
            self.see_loss(request)
        elif answer is None:
            self._missing.add(request)
        elif browser_doubt:
            self._browser_doubts[request.url] = browser_doubt
        return answer

    def finish(self) -> None:
        """Judge the lists' ends."""
        self._raise(self._site.finish())
        self._crawl.listings |= self._site.listings
        self._crawl.records |= self._site.records.addresses
        if not any(chain.has_all_stated() for chain in self._chains.values() if self._browser_doubts):
            self._raise(Doubt("render", message, url, message) for url, message in self._browser_doubts.items())
        for chain in self._chains.values():
            self._judge_unlike(chain)
            self._close(chain)
        if self._precedent.frame:
            self._raise(self._unless_empty(set(self._precedent.frame), self._precedent.container))

    def _close(self, chain: PageChain | None) -> None:
        if chain:
            if not self._has_failed:
                chain.close()
            self._raise(chain.doubts)

    def _judge_unlike(self, chain: PageChain) -> None:
        self._raise(self._unless_empty(chain.last.frame, chain.last.container, has_records=True))

    def _unless_empty(self, frame: set[str], container: str, has_records: bool = False) -> list[Doubt]:
        """A doubt for each page with no records that does not show an empty list. A menu of lists needs none."""
        pages, self._unlike = self._unlike, []
        return [
            stand_in(page, frame)
            for page in pages
            if not (has_records and page.seen.leads_on) and not self._shows_empty_list(page, frame, container)
        ]

    def _shows_empty_list(self, page: Surroundings, frame: set[str], container: str) -> bool:
        """Whether it states a total of 0, or has the list's own element and nothing new to say."""
        new, totals = page.new_lines(frame), self._precedent.totals
        if not page.has_frame(frame):
            return False
        if states_none(page.lines, new, totals):
            return True
        return not new and page.has(container) and not stated_total(page.lines, totals, 0)

    def _raise(self, doubts: Iterable[Doubt]) -> None:
        self.problems += self._crawl.raised(doubts)
