"""One run of an Elog wrapper: which pages it wants, and its records in a stable order.

Pages of the top level are taken depth first, in the order of their links, however the answers arrive. Their records
wait in a queue until the detail pages that they link to are in.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field, replace
from itertools import islice

from pagelog.elog.assembly import Assembler
from pagelog.elog.details import Detail, Details
from pagelog.elog.drafts import Draft, links_in
from pagelog.elog.items import Link
from pagelog.elog.listing import Listing, PageReader
from pagelog.errors import PageError
from pagelog.page import Page
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Found, Problem, Request, Run

PAGES_AHEAD = 32
RECORDS_AHEAD = 256
_REMEMBERED = 10_000  # pages of one pager, besides its first


@dataclass(slots=True)
class _Pager:
    """Fingerprints of the pages seen so far in one chain of next-page links."""

    first: int
    earlier: set[int] = field(default_factory=set)


@dataclass(slots=True)
class _Waiting:
    """A record that waits for its detail pages."""

    draft: Draft
    links: deque[Link] = field(default_factory=deque)  # those whose pages have not arrived
    seen: set[Link] = field(default_factory=set)


class ElogRun(Run):
    def __init__(self, reader: PageReader, starts: list[Link], page: Page | None = None) -> None:
        self.problems: list[Problem] = []
        self._reader, self._limits = reader, reader.patterns.checked.declared.limits
        self._details = Details()
        self._assembler = Assembler(reader.shapes, self._details, self.problems)
        self._ahead: OrderedDict[Link, tuple[_Pager, int] | None] = OrderedDict.fromkeys(starts)
        self._listings: dict[Link, Listing] = {}
        self._visited: set[int] = set()
        self._asked: dict[Request, dict[tuple[Link, bool], None]] = {}  # the links, and whether each is a detail's
        self._wanted: list[Request] = []
        self._later: deque[Draft] = deque()
        self._waiting: deque[_Waiting] = deque()
        self._blocked: dict[Link, list[_Waiting]] = {}
        self._done: list[Found] = []
        self._evaluated: Counter[str] = Counter()
        # @limit must keep the same pages in any order of answers, so records then wait one at a time.
        self._window = 1 if reader.shapes.details & self._limits.keys() else RECORDS_AHEAD
        self._empty: list[Problem] = []
        self._gave_value = False
        self._starts = set(starts)
        if page is not None:
            self._listings = {link: reader.listing(link, page) for link in starts}
        self._advance()

    def wanted(self) -> list[Request]:
        wanted, self._wanted = self._wanted, []
        return wanted

    def records(self) -> list[Found]:
        done, self._done = self._done, []
        return done

    def feed(self, request: Request, page: Page) -> None:
        for link, is_detail in self._asked.pop(request):
            try:
                if is_detail:
                    bag, problems = self._reader.detail(link, page)
                    self.problems += problems
                    self._arrived(link, Detail(bag))
                else:
                    self._listings[link] = self._reader.listing(link, page)
            except PageError as error:
                self.problems.append(Problem("page", str(error), request.url))
                self._left_out(link, is_detail)
        self._advance()

    def fail(self, request: Request, reason: str) -> None:
        self.problems.append(Problem("page", reason, request.url))
        for link, is_detail in self._asked.pop(request):
            self._left_out(link, is_detail)
        self._advance()

    def skip(self, request: Request) -> None:
        for link, is_detail in self._asked.pop(request):
            if is_detail and request.speculative:
                self._arrived(link, Detail({}))
            else:
                self._left_out(link, is_detail)
        self._advance()

    def _left_out(self, link: Link, is_detail: bool) -> None:
        if is_detail:
            self._arrived(link, Detail(None))
        else:
            self._listings[link] = Listing()

    def _ask(self, link: Link, is_detail: bool) -> None:
        if link.request not in self._asked:
            self._wanted.append(replace(link.request, detail=True) if is_detail else link.request)
        self._asked.setdefault(link.request, {})[link, is_detail] = None

    def _is_capped(self, link: Link) -> bool:
        return link.pattern in self._limits and self._evaluated[link.pattern] >= self._limits[link.pattern]

    def _advance(self) -> None:
        while True:
            self._release_records()
            if self._later or not self._ahead:
                break
            link = next(iter(self._ahead))
            if link not in self._listings and not self._is_capped(link):
                break
            self._take(link, self._ahead.pop(link), self._listings.pop(link, None))
        for number, link in enumerate(islice(self._ahead, 0 if self._later else PAGES_AHEAD)):
            has_room = not number or (link.pattern not in self._limits and len(self._listings) < 2 * PAGES_AHEAD)
            if has_room and link not in self._listings:
                self._ask(link, is_detail=False)
        if not self._ahead and not self._waiting and self._empty and not self._gave_value:
            self.problems += self._empty
            self._empty = []

    def _take(self, link: Link, came_from: tuple[_Pager, int] | None, listing: Listing | None) -> None:
        self._visited.add(hash(link))
        if listing is None:
            return
        self._evaluated[link.pattern] += 1
        # A site may answer every form, or every page of a counter, from one address.
        is_plain = link.request.form is None and link.series is None
        if is_plain and listing.url and without_fragment(listing.url) != link.request.url:
            landed = Link(link.pattern, Request(without_fragment(listing.url)))
            if hash(landed) in self._visited:
                return
            self._visited.add(hash(landed))
            self._ahead.pop(landed, None)
        pager = self._skip_repeated(link, came_from, listing)
        for other in reversed(listing.links):
            if hash(other) not in self._visited:
                self._ahead[other] = pager if other.pattern == link.pattern else None
                self._ahead.move_to_end(other, last=False)
        self._later += listing.drafts
        self.problems += listing.problems
        self._gave_value = self._gave_value or any(draft.has_value for draft in listing.drafts)
        if listing.unmatched and not (listing.links or link.request.speculative or link in self._starts):
            self.barren += 1
        self._empty = self._empty or listing.emptiness()

    def _skip_repeated(
        self, link: Link, came_from: tuple[_Pager, int] | None, listing: Listing
    ) -> tuple[_Pager, int] | None:
        """Drop a page's records if they repeat an earlier page's.

        Pagination may lead back to an earlier page under another URL, or repeat its last page without end.
        """
        if not listing.is_list or not (came_from or any(other.pattern == link.pattern for other in listing.links)):
            return came_from
        own = self._reader.shapes.kinds.get(link.pattern)
        drafts = [draft for draft in listing.drafts if draft.kind is not own] or listing.drafts
        mark = hash(tuple(draft.mark for draft in drafts))
        pager, previous = came_from or (_Pager(mark), None)
        if came_from and (mark == pager.first or mark in pager.earlier) and any(draft.has_value for draft in drafts):
            listing.drafts, listing.problems = [], []
            listing.links = [] if mark == previous else listing.links
        if len(pager.earlier) >= _REMEMBERED:
            pager.earlier.clear()
        pager.earlier.add(mark)
        return pager, mark

    def _release_records(self) -> None:
        if not self._reader.shapes.details:
            self._done += self._assembler.records(self._later)
            self._later.clear()
        while True:
            if self._waiting and not self._waiting[0].links:
                self._done += self._assembler.records([self._waiting.popleft().draft])
            elif self._later and len(self._waiting) < self._window:
                self._waiting.append(waiting := _Waiting(self._later.popleft()))
                self._want(waiting, list(links_in(waiting.draft.bag)))
                self._follow(waiting)
            else:
                return

    def _want(self, waiting: _Waiting, links: list[Link]) -> None:
        for link in links:
            if link in waiting.seen or link.request == Request(waiting.draft.url or ""):
                continue
            waiting.seen.add(link)
            waiting.links.append(link)
            if (link, True) in self._asked.get(link.request, ()) or self._details.get(link):
                continue
            if self._is_capped(link):
                self._details.put(link, Detail(None))
            else:
                self._evaluated[link.pattern] += 1
                self._ask(link, is_detail=True)

    def _follow(self, waiting: _Waiting) -> None:
        """Advance through a record's links, in order, until one's page has not arrived."""
        while waiting.links and (detail := self._details.get(waiting.links[0])):
            waiting.links.popleft()
            self._want(waiting, list(links_in(detail.bag or {})))
        if waiting.links:
            self._blocked.setdefault(waiting.links[0], []).append(waiting)

    def _arrived(self, link: Link, detail: Detail) -> None:
        self._details.put(link, detail)
        for waiting in self._blocked.pop(link, ()):
            self._follow(waiting)
