"""One run of an Elog wrapper: which pages it wants, and its records in a stable order.

Pages of the top level are taken depth first, in the order of their links, however the answers arrive. Their records
wait in a queue until the detail pages that they link to are in.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field, replace
from itertools import islice

from pagelog.elog.assembly import Assembler
from pagelog.elog.items import Link
from pagelog.elog.page_reader import PageReader, PageResult
from pagelog.elog.pending import LINKS, Bag, DetailCache, DetailResult, PendingRecord, links_in, outline_of, owners_in
from pagelog.errors import Hint, PageError
from pagelog.page import Page
from pagelog.page.urls import without_fragment
from pagelog.records.keys import record_key
from pagelog.records.wrapper import DetailPage, Found, Problem, Request, Run

PAGES_AHEAD = 32
RECORDS_AHEAD = 256
_MAX_FINGERPRINTS = 10_000  # pages of one chain of next-page links, besides its first


@dataclass(slots=True)
class _Pagination:
    """Fingerprints of the pages seen so far in one chain of next-page links."""

    first: int
    earlier: set[int] = field(default_factory=set)


@dataclass(slots=True)
class _WaitingRecord:
    """A record that waits for its detail pages."""

    pending: PendingRecord
    links: deque[Link] = field(default_factory=deque)  # those whose pages have not arrived
    seen: set[Link] = field(default_factory=set)


class ElogRun(Run):
    def __init__(self, reader: PageReader, starts: list[Link], page: Page | None = None) -> None:
        self.problems: list[Problem] = []
        self._reader, self._limits = reader, reader.patterns.checked.declared.limits
        self._details = DetailCache()
        self._assembler = Assembler(reader.layout, self._details, self.problems)
        self._ahead: OrderedDict[Link, tuple[_Pagination, int] | None] = OrderedDict.fromkeys(starts)
        self._results: dict[Link, PageResult] = {}
        self._visited: set[int] = set()
        self._asked: dict[Request, dict[tuple[Link, bool], None]] = {}  # the links, and whether each is a detail's
        self._wanted: list[Request] = []
        self._later: deque[PendingRecord] = deque()
        self._waiting: deque[_WaitingRecord] = deque()
        self._blocked: dict[Link, list[_WaitingRecord]] = {}
        self._owners: dict[Link, Bag] = {}  # for the inspector, what links to each detail page that is asked for
        self._done: list[Found] = []
        self._evaluated: Counter[str] = Counter()
        # @limit must keep the same pages in any order of answers, so records then wait one at a time.
        self._window = 1 if reader.layout.details & self._limits.keys() else RECORDS_AHEAD
        self._empty: list[Problem] = []
        self._gave_value = False
        self._starts = set(starts)
        self._keys: set[int] = set()  # hashes, of the records that `@site` pages gave
        if page is not None:
            self._results = {link: reader.read_top_level(link, page) for link in starts}
        self._advance()

    def wanted(self) -> list[Request]:
        wanted, self._wanted = self._wanted, []
        return wanted

    def records(self) -> list[Found]:
        done, self._done = self._done, []
        return done

    def admit(self, page: Page) -> None:
        self._reader.patterns.admit(page)

    def feed(self, request: Request, page: Page) -> None:
        for link, is_detail in self._asked.pop(request):
            try:
                if is_detail:
                    self._read_detail(link, page)
                else:
                    self._results[link] = self._reader.read_top_level(link, page, inspected=bool(self.inspector))
            except PageError as error:
                self.problems.append(Problem("page", str(error), request.url))
                if self.inspector:
                    self.inspector.see_loss(replace(request, detail=is_detail))
                self._left_out(link, is_detail)
        self._advance()

    def _read_detail(self, link: Link, page: Page) -> None:
        bag, problems = self._reader.read_detail(link, page)
        if self.inspector and bag is not None and not link.series and (owner := self._owners.get(link)):
            known = {name: values[0] for name, values in owner.items() if name != LINKS}
            fields = self._reader.layout.fields_through[link.pattern]
            filled = len(fields) if LINKS in bag else len(fields & bag.keys())
            if fault := self.inspector.fault_of(DetailPage(page, known, filled, len(fields))):
                raise PageError(fault)
            if not filled and len(fields) > 1:  # it may have failed to load, so what is stored for them stays
                self.problems.append(Problem("value", "It gives none of its fields.", link.request.url, link.pattern))
                self._arrived(link, DetailResult(None))
                return
        self.problems += problems
        self._arrived(link, DetailResult(bag or {}))

    def fail(self, request: Request, reason: str, hint: Hint | None = None) -> None:
        self.problems.append(Problem("page", reason, request.url, hint=hint))
        for link, is_detail in self._asked.pop(request):
            self._left_out(link, is_detail)
        self._advance()

    def skip(self, request: Request) -> None:
        for link, is_detail in self._asked.pop(request):
            if is_detail and request.speculative:
                self._arrived(link, DetailResult({}))
            else:
                self._left_out(link, is_detail)
        self._advance()

    def _left_out(self, link: Link, is_detail: bool) -> None:
        if is_detail:
            self._arrived(link, DetailResult(None))
        else:
            self._results[link] = PageResult()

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
            if link not in self._results and not self._is_capped(link):
                break
            self._take(link, self._ahead.pop(link), self._results.pop(link, None))
        for number, link in enumerate(islice(self._ahead, 0 if self._later else PAGES_AHEAD)):
            has_room = not number or (link.pattern not in self._limits and len(self._results) < 2 * PAGES_AHEAD)
            if has_room and link not in self._results:
                self._ask(link, is_detail=False)
        if not self._ahead and not self._waiting and self._empty and not self._gave_value:
            self.problems += self._empty
            self._empty = []

    def _take(self, link: Link, came_from: tuple[_Pagination, int] | None, result: PageResult | None) -> None:
        self._visited.add(hash(link))
        if result is None:
            return
        self._evaluated[link.pattern] += 1
        if self._lands_on_visited(link, result):
            if result.seen and came_from:
                result.seen.repeats = "earlier"
                self._inspect(link, True, result)
            return
        pager = self._skip_repeated(link, came_from, result)
        self._inspect(link, bool(came_from), result)
        for other in reversed(result.links):
            if hash(other) not in self._visited:
                self._ahead[other] = pager if other.pattern == link.pattern else None
                self._ahead.move_to_end(other, last=False)
        if link.pattern in self._reader.patterns.checked.declared.marked["site"] and result.records:
            result.records = list(filter(self._has_new_key, result.records))
            result.problems = result.problems if result.records else []
        self._later += result.records
        self.problems += result.problems
        self._gave_value = self._gave_value or any(pending.has_value for pending in result.records)
        self._empty = self._empty or result.empty_problems()

    def _has_new_key(self, pending: PendingRecord) -> bool:
        """Whether no earlier record had this one's key. That key now counts as seen."""
        values = pending.row or {name: each[0] for name, each in pending.bag.items()}
        key, known = record_key(values, pending.kind.key), len(self._keys)
        self._keys.add(hash((pending.kind.name, key)))
        return key is None or len(self._keys) > known

    def _lands_on_visited(self, link: Link, result: PageResult) -> bool:
        """Whether a redirect led to a page that was read already. If not, that page now counts as read."""
        # A site may answer every form, or every page of a counter, from one address.
        is_plain = not link.request.posts and link.series is None
        if not is_plain or not result.url or without_fragment(result.url) == link.request.url:
            return False
        landed = Link(link.pattern, Request(without_fragment(result.url)))
        if hash(landed) in self._visited:
            return True
        self._visited.add(hash(landed))
        self._ahead.pop(landed, None)
        return False

    def _inspect(self, link: Link, is_next_page: bool, result: PageResult) -> None:
        if not self.inspector:
            return
        if seen := result.seen:
            seen.is_start, seen.continues = link in self._starts, is_next_page or self._goes_on_by_counter(link)
        looks_further = (
            self.inspector.see_list(seen) if seen else self.inspector.see_missing(link.pattern, link.request)
        )
        if looks_further and link.series and (following := link.series.following(link)):
            result.links.append(following)

    def _goes_on_by_counter(self, link: Link) -> bool:
        """A counter may also begin at the second page, after a start rule for the first."""
        return link.request.speculative or bool(link.series and link in self._starts)

    def _skip_repeated(
        self, link: Link, came_from: tuple[_Pagination, int] | None, result: PageResult
    ) -> tuple[_Pagination, int] | None:
        """Drop a page's records if they repeat an earlier page's.

        Pagination may lead back to an earlier page under another URL, or repeat its last page without end.
        """
        if not result.is_list or not (came_from or any(other.pattern == link.pattern for other in result.links)):
            return came_from
        own = self._reader.layout.kinds.get(link.pattern)
        records = [pending for pending in result.records if pending.kind is not own] or result.records
        fingerprint = outline_of(records)
        pager, previous = came_from or (_Pagination(fingerprint), None)
        if (
            came_from
            and (fingerprint == pager.first or fingerprint in pager.earlier)
            and any(pending.has_value for pending in records)
        ):
            result.records, result.problems = [], []
            if result.seen:
                result.seen.repeats = "previous" if fingerprint == previous else "earlier"
            result.links = [] if fingerprint == previous else result.links
        if len(pager.earlier) >= _MAX_FINGERPRINTS:
            pager.earlier.clear()
        pager.earlier.add(fingerprint)
        return pager, fingerprint

    def _release_records(self) -> None:
        if not self._reader.layout.details:
            self._done += self._assembler.records(self._later)
            self._later.clear()
        while True:
            if self._waiting and not self._waiting[0].links:
                self._done += self._assembler.records([self._waiting.popleft().pending])
            elif self._later and len(self._waiting) < self._window:
                self._waiting.append(waiting := _WaitingRecord(self._later.popleft()))
                owners = dict(owners_in(waiting.pending.bag))
                self._want(waiting, list(owners))
                self._owners |= {link: bag for link, bag in owners.items() if link.request in self._asked}
                self._follow(waiting)
            else:
                return

    def _want(self, waiting: _WaitingRecord, links: list[Link]) -> None:
        for link in links:
            if link in waiting.seen or link.request == Request(waiting.pending.url or ""):
                continue
            waiting.seen.add(link)
            waiting.links.append(link)
            if (link, True) in self._asked.get(link.request, ()) or self._details.get(link):
                continue
            if self._is_capped(link):
                self._details.put(link, DetailResult(None))
            else:
                self._evaluated[link.pattern] += 1
                self._ask(link, is_detail=True)

    def _follow(self, waiting: _WaitingRecord) -> None:
        """Advance through a record's links, in order, until one's page has not arrived."""
        while waiting.links and (detail := self._details.get(waiting.links[0])):
            waiting.links.popleft()
            self._want(waiting, links_in(detail.bag or {}))
        if waiting.links:
            self._blocked.setdefault(waiting.links[0], []).append(waiting)

    def _arrived(self, link: Link, detail: DetailResult) -> None:
        self._details.put(link, detail)
        self._owners.pop(link, None)
        for waiting in self._blocked.pop(link, ()):
            self._follow(waiting)
