"""The crawl step: fetch a source's pages, and run a wrapper over them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Container, Coroutine, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self, TypeVar, cast

from pagelog.crawling import Crawl
from pagelog.crawling.answers import answer_from
from pagelog.crawling.completeness import CrawlJudge, Doubt, Precedent, RunJudge
from pagelog.errors import PagelogError
from pagelog.fetch import FetchError, Response
from pagelog.fetch.client import Fetcher
from pagelog.fetch.sync import BackgroundLoop
from pagelog.page import Page
from pagelog.records.wrapper import Answer, Found, Problem, Request, Wrapper, drive
from pagelog.service.hosts.politeness import SharedPoliteness
from pagelog.service.hosts.query_bridge import QueryBridge
from pagelog.service.models import Source
from pagelog.service.runs.cookies import cookies_of, load_cookies
from pagelog.service.runs.limits import most_records, seconds_for, settings_for, start_url
from pagelog.service.runs.saved_pages import BodyStore, FetchedPage, GoodPages, load_pages

T = TypeVar("T")

RECHECK_BATCH = 64  # saved pages asked for together; the fetcher's limits for a host still hold
SAMPLE_LISTS, SAMPLE_DETAILS = 3, 3
USUAL_FROM_THE_START = (
    "cut",
    "cards",
    "render",
)  # doubts about pages whose records the owner saw, and was content with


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

        Pages in doubt come first, and then those that have changed.
        """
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
        """Whether each list page that was wanted came, and gave what it should."""
        return not self.lists_failed and all(doubt.kind == "cut" for doubt in self.doubts)


class CrawlSession:
    """One run's access to a site. Each page is fetched once, however many wrappers are tried on it.

    Use it in a `with` block. The source need not be saved. `check` is called now and then, and may raise.
    """

    def __init__(
        self,
        source: Source,
        wrapper: Wrapper | None,
        seconds: float | None = None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self.source, self.settings = source, settings_for(source, wrapper)
        self.saved = {fetched.request: fetched for fetched in load_pages(source).values()} if source.pk else {}
        self._seconds = seconds or seconds_for(source)
        self._deadline = time.monotonic() + self._seconds
        self._fetched: dict[Request, FetchedPage | FetchError] = {}
        self._loaded = not self.saved
        self._bridge = QueryBridge()
        self._politeness = SharedPoliteness(self.settings.concurrency, self._bridge, check)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.bodies = BodyStore()
            stack.callback(self.bodies.close)
            stack.callback(self._politeness.release_all)
            self._loop = stack.enter_context(BackgroundLoop())
            self.fetcher = self._call(self._open())
            stack.callback(lambda: self._loop.call(self.fetcher.__aexit__()))
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def _call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        async def then_release() -> T:
            result = await coroutine
            await self._politeness.release_idle()
            return result

        return self._bridge.run_until_done(self._loop.submit(then_release()))

    async def _open(self) -> Fetcher:
        fetcher = await Fetcher(self.settings, self._politeness).__aenter__()
        load_cookies(fetcher.transport.cookies, self.source.cookies)
        return fetcher

    def cookies(self) -> list[dict[str, Any]]:
        return cookies_of(self.fetcher.transport.cookies)

    def unchanged_pages(self) -> list[FetchedPage] | None:
        """Every saved page, if each answers 304 or the same bytes. Nothing is parsed."""
        return self._call(self._recheck(list(self.saved.values())))

    def crawl(self, wrapper: Wrapper, precedent: Precedent | None = None) -> CrawlResult:
        """Crawl the site. With no precedent to judge them by, the pages are believed."""
        self._load_saved()
        return self._call(self._crawl(wrapper, precedent))

    def crawl_again(self, wrapper: Wrapper, precedent: Precedent) -> CrawlResult:
        """Crawl the site, fetching its list pages anew."""
        self._fetched = {request: fetched for request, fetched in self._fetched.items() if request.detail}
        return self.crawl(wrapper, precedent)

    def crawl_sample(self, wrapper: Wrapper, lists: int = SAMPLE_LISTS, details: int = SAMPLE_DETAILS) -> CrawlResult:
        """A crawl of the first few pages."""
        room, asked = {False: lists, True: details}, count(1)

        def fetch_within_limits(request: Request) -> FetchedPage | FetchError | None:
            room[request.detail] -= 1
            in_reach = room[request.detail] >= 0 and next(asked) <= (self.settings.max_pages or lists + details)
            return self.fetch(request) if in_reach else None

        return self._drive(wrapper, fetch_within_limits)

    def replay(self, wrapper: Wrapper) -> CrawlResult:
        """Run a wrapper over the last stored run's pages."""
        return self._drive(wrapper, self.saved.get)

    def fetch(self, request: Request) -> FetchedPage | FetchError:
        return self._call(self._fetch_once(request))

    def _load_saved(self) -> None:
        if not self._loaded:
            self.bodies.load(self.source)
            self._loaded = True

    async def _recheck(self, saved: Sequence[FetchedPage]) -> list[FetchedPage] | None:
        """Fetch the saved pages in growing batches, since once one has changed the others may no longer be wanted."""
        fetched_pages: list[FetchedPage] = []
        while group := saved[len(fetched_pages) : len(fetched_pages) + min(len(fetched_pages) + 1, RECHECK_BATCH)]:
            fresh = await asyncio.gather(*(self._fetch_once(fetched.request) for fetched in group))
            for old, new in zip(group, fresh, strict=True):
                if isinstance(new, FetchError) or not new.reads_as(old):
                    return None
                fetched_pages.append(new)
        return fetched_pages or None

    async def _crawl(self, wrapper: Wrapper, precedent: Precedent | None) -> CrawlResult:
        asked = []

        async def fetch(request: Request, _: Fetcher) -> Response:
            asked.append(request)
            fetched = await self._fetch_once(request)
            if isinstance(fetched, FetchError):
                raise fetched
            if not fetched.digest:
                raise FetchError("There is no such page.", request.url, "status", 404)
            return self.bodies.response(fetched)

        url, ours = start_url(self.source), cast(Fetcher, nullcontext())  # ours is open already, and stays open
        crawl = Crawl(
            wrapper,
            url or [],
            self.settings,
            self.source.params,
            fetch=fetch,
            open_fetcher=lambda _: ours,
            precedent=precedent,
            assume_complete=precedent is None,
        )
        crawled = CrawlResult(
            wrapper, self.bodies, crawl.judge, unchanged={saved.digest for saved in self.saved.values()}
        )
        async for found in crawl:
            crawled.found.append(found)
            if len(crawled.found) > most_records(self.source):
                raise PagelogError(f"It gave more than {most_records(self.source):,} records, which is the limit.")
        crawled.problems = crawl.problems
        unusable = {problem.url for problem in crawled.problems if problem.kind == "page"}
        for request in dict.fromkeys(asked):
            fetched = self._fetched[request]
            if isinstance(fetched, FetchError) or request.url in unusable:
                crawled.failed.append(request)
            else:
                crawled.fetched_pages.append(fetched)
        return crawled

    def _drive(self, wrapper: Wrapper, get_page: Callable[[Request], FetchedPage | FetchError | None]) -> CrawlResult:
        self._load_saved()
        crawled, run = (
            CrawlResult(wrapper, self.bodies),
            wrapper.start(start_url(self.source, login=False), self.source.params),
        )

        def answer(request: Request) -> Answer:
            fetched = get_page(request)
            if fetched is None:
                crawled.skipped.append(request)
                return None
            if isinstance(fetched, FetchError):
                crawled.failed.append(request)
                return answer_from(request, fetched)
            if not fetched.digest:  # the end of a counter
                return None
            page = answer_from(request, self.bodies.response(fetched), run)
            if isinstance(page, Page):
                crawled.fetched_pages.append(fetched)
            else:
                crawled.failed.append(request)
            return page

        crawled.found = drive(run, answer)
        crawled.problems = run.problems
        return crawled

    async def _fetch_once(self, request: Request) -> FetchedPage | FetchError:
        if request not in self._fetched:
            try:
                async with asyncio.timeout(self._deadline - time.monotonic()):
                    self._fetched[request] = await self._fetch(request)
            except TimeoutError:
                reason = f"Reading the site took more than {self._seconds:g} seconds, which is the limit."
                self._fetched[request] = FetchError(reason, request.url, "timeout")
            except FetchError as error:
                ended = request.speculative and error.missing
                self._fetched[request] = FetchedPage(request, request.url, {}, "") if ended else error
        return self._fetched[request]

    async def _fetch(self, request: Request) -> FetchedPage:
        saved = self.saved.get(request)
        response = await self.fetcher.fetch(request, saved.response().validators if saved else None)
        if saved and response.status == 304:
            return FetchedPage(request, saved.url, saved.headers, saved.digest)
        fetched = FetchedPage.fresh(request, response)
        if not saved or saved.digest != fetched.digest:
            self.bodies.add(fetched.digest, response.body)
        return fetched


def precedent_of(source: Source, good: GoodPages) -> Precedent:
    """What the source's site is known to show. Before a first whole run, that is what its good pages show."""
    known = Precedent.from_json(source.precedent)
    if known.frame or not good:
        return known
    pages, judge = {fetched.request: (fetched, page) for fetched, page in good}, CrawlJudge(assume_complete=True)
    run = source.wrapper.start(start_url(source, login=False), source.params)
    run.inspector = inspector = RunJudge(judge)

    def answer(request: Request) -> Answer:
        if request not in pages:
            inspector.see_loss(request)
            return None
        fetched, page = pages[request]
        return inspector.checked(request, page, fetched.response().doubt)

    drive(run, answer)
    inspector.finish()
    usual = [doubt.signature for doubt in judge.waived if doubt.kind in USUAL_FROM_THE_START]
    return replace(judge.next_precedent(), accepted=[*known.accepted, *usual])
