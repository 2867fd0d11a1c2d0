"""One run's dealings with a site. Each page is fetched once, however many wrappers are tried on it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self, TypeVar, cast

from pagelog.crawling import Crawl
from pagelog.errors import PageError, PagelogError
from pagelog.fetch import FetchError, Response
from pagelog.fetch.blocking import BackgroundLoop
from pagelog.fetch.client import Fetcher
from pagelog.page import Page
from pagelog.records.wrapper import Found, Problem, Request, Wrapper
from pagelog.service.hosts.politeness import SharedPoliteness
from pagelog.service.hosts.query_bridge import Clerk
from pagelog.service.models import Source
from pagelog.service.runs.cookies import cookies_of, load_cookies
from pagelog.service.runs.limits import most_records, seconds_for, settings_for, start_url
from pagelog.service.runs.saved_pages import Answer, Bodies, saved_answers

T = TypeVar("T")

WIDEST_RECHECK = 64  # saved pages asked for together; the fetcher's limits for a host still hold
SAMPLE_LISTS, SAMPLE_DETAILS = 3, 3


@dataclass(slots=True)
class Look:
    """What one wrapper made of the site."""

    wrapper: Wrapper
    found: list[Found] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)  # in the order of asking
    failed: list[Request] = field(default_factory=list)
    skipped: list[Request] = field(default_factory=list)

    def pages(self, detail: bool) -> list[Answer]:
        return [answer for answer in self.answers if answer.digest and answer.request.detail == detail]

    def barren(self) -> list[Answer]:
        """The list pages after the first that gave no record."""
        fruitful = {found.url for found in self.found}
        return [answer for answer in self.pages(detail=False)[1:] if answer.url not in fruitful]

    def sample(self) -> list[Answer]:
        """The start page, a few more list pages, and a few detail pages. A counter's last page shows nothing."""
        lists, barren = self.pages(detail=False), self.barren()
        doubtful = [answer for answer in barren if not answer.request.speculative][:1]
        left_out = {answer.request for answer in barren}
        lists = lists[:1] + doubtful + [answer for answer in lists[1:] if answer.request not in left_out]
        return lists[:SAMPLE_LISTS] + self.pages(detail=True)[:SAMPLE_DETAILS]

    def has(self, *kinds: str) -> bool:
        return any(problem.kind in kinds for problem in self.problems)

    @property
    def lists_failed(self) -> bool:
        return any(not request.detail for request in self.failed)


class Visit:
    """Use it in a `with` block. The source need not be saved. `check` is called now and then, and may raise."""

    def __init__(
        self,
        source: Source,
        wrapper: Wrapper | None,
        seconds: float | None = None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self.source, self.settings = source, settings_for(source, wrapper)
        self.saved = {answer.request: answer for answer in saved_answers(source).values()} if source.pk else {}
        self._seconds = seconds or seconds_for(source)
        self._deadline = time.monotonic() + self._seconds
        self._answers: dict[Request, Answer | FetchError] = {}
        self._pages: dict[str, Page] = {}
        self._loaded = not self.saved
        self._clerk = Clerk()
        self._politeness = SharedPoliteness(self.settings.concurrency, self._clerk, check)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.bodies = Bodies()
            stack.callback(self.bodies.close)
            stack.callback(self._politeness.leave)
            self._loop = stack.enter_context(BackgroundLoop())
            self.fetcher = self._call(self._open())
            stack.callback(lambda: self._loop.call(self.fetcher.__aexit__()))
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def _call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        async def then_rest() -> T:
            result = await coroutine
            await self._politeness.rest()
            return result

        return self._clerk.serve(self._loop.submit(then_rest()))

    async def _open(self) -> Fetcher:
        fetcher = await Fetcher(self.settings, self._politeness).__aenter__()
        load_cookies(fetcher.transport.cookies, self.source.cookies)
        return fetcher

    def cookies(self) -> list[dict[str, Any]]:
        return cookies_of(self.fetcher.transport.cookies)

    def unchanged_pages(self) -> list[Answer] | None:
        """Every saved page, if each answers 304 or the same bytes. Nothing is parsed."""
        return self._call(self._recheck(list(self.saved.values())))

    def crawl(self, wrapper: Wrapper) -> Look:
        self._load_saved()
        return self._call(self._crawl(wrapper))

    def glance(self, wrapper: Wrapper, lists: int = SAMPLE_LISTS, details: int = SAMPLE_DETAILS) -> Look:
        """A crawl of the first few pages."""
        room, asked = {False: lists, True: details}, count(1)

        def answer(request: Request) -> Answer | FetchError | None:
            room[request.detail] -= 1
            in_reach = room[request.detail] >= 0 and next(asked) <= (self.settings.max_pages or lists + details)
            return self.answer(request) if in_reach else None

        return self._drive(wrapper, answer)

    def replay(self, wrapper: Wrapper) -> Look:
        """What a wrapper would have made of the last stored run's pages."""
        return self._drive(wrapper, self.saved.get)

    def answer(self, request: Request) -> Answer | FetchError:
        return self._call(self._answer(request))

    def page(self, answer: Answer) -> Page:
        """For the few pages that are looked at again, so it is kept."""
        name = answer.digest + answer.url
        if name not in self._pages:
            self._pages[name] = self.bodies.response(answer).page()
        return self._pages[name]

    def reject(self, answer: Answer, reason: str) -> None:
        """From now on this page counts as failed."""
        self._answers[answer.request] = FetchError(reason, answer.request.url)

    def forget_lists(self) -> None:
        """Have the next crawl fetch the list pages again."""
        self._answers = {request: answer for request, answer in self._answers.items() if request.detail}

    def _load_saved(self) -> None:
        if not self._loaded:
            self.bodies.load(self.source)
            self._loaded = True

    async def _recheck(self, saved: Sequence[Answer]) -> list[Answer] | None:
        """It starts with one page: once one has changed, the others may no longer be wanted."""
        answers: list[Answer] = []
        while group := saved[len(answers) : len(answers) + min(len(answers) + 1, WIDEST_RECHECK)]:
            fresh = await asyncio.gather(*(self._answer(answer.request) for answer in group))
            for old, new in zip(group, fresh, strict=True):
                if isinstance(new, FetchError) or not new.reads_as(old):
                    return None
                answers.append(new)
        return answers or None

    async def _crawl(self, wrapper: Wrapper) -> Look:
        look, asked = Look(wrapper), []

        async def fetch(request: Request, _: Fetcher) -> Response:
            asked.append(request)
            answer = await self._answer(request)
            if isinstance(answer, FetchError):
                raise answer
            if not answer.digest:
                raise FetchError("There is no such page.", request.url, "status", 404)
            return self.bodies.response(answer)

        url, ours = start_url(self.source), cast(Fetcher, nullcontext())  # ours is open already, and stays open
        crawl = Crawl(wrapper, url or [], self.settings, self.source.params, fetch=fetch, open_fetcher=lambda _: ours)
        async for found in crawl:
            look.found.append(found)
            if len(look.found) > most_records(self.source):
                raise PagelogError(f"It gave more than {most_records(self.source):,} records, which is the limit.")
        look.problems = crawl.problems
        unusable = {problem.url for problem in look.problems if problem.kind == "page"}
        for request in dict.fromkeys(asked):
            answer = self._answers[request]
            if isinstance(answer, FetchError) or request.url in unusable:
                look.failed.append(request)
            else:
                look.answers.append(answer)
        return look

    def _drive(self, wrapper: Wrapper, answer_to: Callable[[Request], Answer | FetchError | None]) -> Look:
        self._load_saved()
        look, run = Look(wrapper), wrapper.start(start_url(self.source, login=False), self.source.params)
        while requests := run.wanted():
            for request in requests:
                answer = answer_to(request)
                try:
                    if isinstance(answer, FetchError):
                        raise answer
                    if answer and answer.digest:
                        run.feed(request, self.bodies.response(answer).page())
                        look.answers.append(answer)
                    else:
                        run.skip(request)
                        look.skipped += [] if answer else [request]
                except (FetchError, PageError) as error:
                    run.fail(request, error.reason if isinstance(error, FetchError) else str(error))
                    look.failed.append(request)
            look.found += run.records()
        look.found += run.records()
        look.problems = run.problems
        return look

    async def _answer(self, request: Request) -> Answer | FetchError:
        if request not in self._answers:
            try:
                async with asyncio.timeout(self._deadline - time.monotonic()):
                    self._answers[request] = await self._fetch(request)
            except TimeoutError:
                reason = f"Reading the site took more than {self._seconds:g} seconds, which is the limit."
                self._answers[request] = FetchError(reason, request.url, "timeout")
            except FetchError as error:
                ended = request.speculative and error.missing
                self._answers[request] = Answer(request, request.url, {}, "") if ended else error
        return self._answers[request]

    async def _fetch(self, request: Request) -> Answer:
        saved = self.saved.get(request)
        response = await self.fetcher.fetch(request, saved.response().validators if saved else None)
        if saved and response.status == 304:
            return Answer(request, saved.url, saved.headers, saved.digest)
        answer = Answer.fresh(request, response)
        if not saved or saved.digest != answer.digest:
            self.bodies.add(answer.digest, response.body)
        return answer
