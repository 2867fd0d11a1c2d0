"""Schedules the runs of several web sources at once, and yields their records in the sources' order."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from pagelog.crawling.answers import answer_from
from pagelog.crawling.batch import Batch
from pagelog.crawling.completeness import CrawlJudge, RunJudge
from pagelog.crawling.downloader import Download, Downloader
from pagelog.crawling.page_limit import PageLimit
from pagelog.crawling.runner import WrapperRunner, with_render_hint
from pagelog.crawling.sources import Source
from pagelog.fetch import FetchError, Response, Settings
from pagelog.fetch.client import Fetcher
from pagelog.fetch.errors import without_userinfo
from pagelog.page import Page
from pagelog.records.wrapper import LATER, Deferred, Found, Problem, Request, Run, deliver, drive

MAX_RUNS = 32  # sources that load at a time
MAX_BUFFERED = 2000  # records that a run may gather before it waits for the runs ahead of it

Fetch = Callable[[Request, Fetcher], Awaitable[Response]]


async def read_online(
    sources: Sequence[Source],
    runner: WrapperRunner,
    fetcher: Fetcher,
    fetch: Fetch | None,
    limit: PageLimit,
    judge: CrawlJudge,
    skips: Callable[[Request], bool],
) -> AsyncGenerator[Batch, None]:
    """Crawl the sources in order, inside the event loop. Saved pages among them are read in a thread.

    A request that `skips` is true of is left out without a problem.
    """
    async with fetcher:
        load = (lambda request: fetch(request, fetcher)) if fetch else fetcher.fetch
        downloader = Downloader(load, limit, shared=len(sources) > 1)
        try:
            scheduler = partial(Scheduler, downloader=downloader, settings=runner.settings, judge=judge, skips=skips)
            for part in _parts(sources, runner, scheduler, limit):
                async for batch in part:
                    yield batch
        finally:
            await downloader.close()


def _parts(
    sources: Sequence[Source],
    runner: WrapperRunner,
    scheduler: Callable[[Iterator[Run]], "Scheduler"],
    limit: PageLimit,
) -> Iterator[AsyncIterator[Batch]]:
    if not sources:
        yield scheduler(iter([runner.start(None)])).batches()
    for _, neighbours in groupby(sources, lambda source: isinstance(source, str)):
        group = list(neighbours)
        if saved := [source for source in group if not isinstance(source, str)]:
            yield _in_thread(runner.read_saved(saved, limit))
        else:
            yield scheduler(runner.start(without_userinfo(str(url))) for url in group).batches()


async def _in_thread(batches: Iterator[Batch]) -> AsyncIterator[Batch]:
    while batch := await asyncio.to_thread(next, batches, None):
        yield batch


@dataclass(slots=True)
class _ActiveRun:
    run: Run
    judge: RunJudge
    buffered: list[Found] = field(default_factory=list)
    pending: int = 0
    needs_poll: bool = True  # it may have new records or requests
    cut_off: bool = False  # by the page limit
    has_records: bool = False
    start_page: Page | None = None  # kept until there is a record, to say why there is none


class Scheduler:
    """Downloads the pages that its runs ask for, and feeds each result back to its run."""

    def __init__(
        self,
        runs: Iterator[Run],
        downloader: Downloader,
        settings: Settings,
        judge: CrawlJudge,
        skips: Callable[[Request], bool],
    ) -> None:
        self._runs, self._downloader, self._settings = runs, downloader, settings
        self._judge, self._skips = judge, skips
        self._active: deque[_ActiveRun] = deque()
        self._answers: deque[tuple[_ActiveRun, Request, Download]] = deque()
        self._wakeup = asyncio.Event()
        self._batch = Batch()

    async def batches(self) -> AsyncIterator[Batch]:
        while True:
            self._advance()
            batch, self._batch = self._batch, Batch()
            yield batch
            if not self._active:
                return
            await self._wakeup.wait()
            self._wakeup.clear()
            while self._answers:
                self._deliver(*self._answers.popleft())

    def _advance(self) -> None:
        """Poll the runs until each is waiting for a download, or for the runs ahead of it."""
        while True:
            while (
                len(self._active) < MAX_RUNS and not self._downloader.limit.reached and (run := next(self._runs, None))
            ):
                run.inspector = judge = RunJudge(self._judge)
                self._active.append(_ActiveRun(run, judge))
            if not self._active:
                return
            first = self._active[0]
            for active in self._active:
                if active.needs_poll and (active is first or len(active.buffered) < MAX_BUFFERED):
                    self._poll(active)
            if not first.pending:
                first.judge.finish()
            self._flush(first)
            if first.pending:
                return
            self._batch.barren += self._active.popleft().run.barren

    def _poll(self, active: _ActiveRun) -> None:
        """Buffer a run's finished records, and start the downloads that it wants."""
        active.needs_poll = False
        active.buffered += drive(active.run, partial(self._start_download, active))

    def _start_download(self, active: _ActiveRun, request: Request) -> Deferred | None:
        """Start a download, to be delivered later. Past the page limit, the page is left out."""
        if self._skips(request):
            return None
        if not (download := self._downloader.start(request)):
            active.cut_off = True
            active.judge.see_loss(request)
            return None
        active.pending += 1
        download.add_done_callback(partial(self._on_done, active, request))
        return LATER

    def _flush(self, active: _ActiveRun) -> None:
        """Move a run's buffered records and its problems into the current batch."""
        if active.buffered:
            active.has_records, active.start_page = True, None
        problems = [p for p in active.run.problems if not (active.cut_off and p.kind == "empty")]
        self._batch.found += active.buffered
        self._batch.problems += (
            with_render_hint(problems, active.start_page, self._settings) if active.start_page else problems
        )
        self._batch.problems += active.judge.problems
        active.judge.problems.clear()
        active.buffered.clear()
        active.run.problems.clear()

    def _on_done(self, active: _ActiveRun, request: Request, download: Download) -> None:
        self._answers.append((active, request, download))
        self._wakeup.set()

    def _deliver(self, active: _ActiveRun, request: Request, download: Download) -> None:
        active.pending -= 1
        active.needs_poll = True
        result = download.result()
        if isinstance(result, FetchError) and result.partial:
            self._batch.problems.append(Problem("limit", result.reason, result.url, hint=result.hint))
            active.judge.see_loss(request)
            result = result.partial
        browser_doubt = result.doubt if isinstance(result, Response) else ""
        answer = active.judge.checked(request, answer_from(request, result, active.run), browser_doubt)
        if isinstance(answer, Page):
            self._batch.pages += 1
            active.start_page = None if active.has_records else active.start_page or answer
        elif answer:
            self._batch.failed += 1
        deliver(active.run, request, answer)
