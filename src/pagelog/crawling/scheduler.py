"""Schedules the runs of several web sources at once, and yields their records in the sources' order."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial

from pagelog.crawling.answers import answer_from
from pagelog.crawling.backlog import Backlog
from pagelog.crawling.batch import Batch
from pagelog.crawling.completeness import CrawlJudge, RunJudge
from pagelog.crawling.downloader import Download, Downloader
from pagelog.crawling.page_limit import PageLimit
from pagelog.crawling.runner import WrapperRunner, with_render_hint
from pagelog.crawling.source_list import SourceList
from pagelog.crawling.source_queue import SourceQueue
from pagelog.fetch import FetchError, Response
from pagelog.fetch.client import Fetcher
from pagelog.fetch.errors import without_userinfo
from pagelog.page import Page
from pagelog.records.wrapper import LATER, Deferred, Problem, Request, Run, deliver, drive

MAX_RUNS = 128  # sources that load at a time
RUNS_PER_SITE = 8  # or twice the requests that a host gets at a time, if that is more
_OWN_START = range(1)  # stands for the sources where the wrapper names its own start page

Fetch = Callable[[Request, Fetcher], Awaitable[Response]]


async def read_online(
    sources: SourceList,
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
            for part in sources.parts or [_OWN_START]:
                if isinstance(part, range):
                    queue = SourceQueue(sources.urls, part, max(RUNS_PER_SITE, 2 * runner.settings.concurrency))
                    batches = Scheduler(runner, downloader, judge, skips, queue).batches(part)
                else:
                    batches = _in_thread(runner.read_saved(part, limit))
                async with aclosing(batches):
                    async for batch in batches:
                        yield batch
        finally:
            await downloader.close()


async def _in_thread(batches: Iterator[Batch]) -> AsyncGenerator[Batch, None]:
    while batch := await asyncio.to_thread(next, batches, None):
        yield batch


@dataclass(slots=True)
class _ActiveRun:
    number: int  # of its source
    site: str
    run: Run
    judge: RunJudge
    pages: int = 0  # that it has asked for
    pending: int = 0
    cut_off: bool = False  # by the page limit
    has_records: bool = False
    start_page: Page | None = None  # kept until there is a record, to say why there is none


class Scheduler:
    """Downloads the pages that its runs ask for, and feeds each result back to its run.

    No run waits for another. Results that come before their turn wait in the backlog.
    """

    def __init__(
        self,
        runner: WrapperRunner,
        downloader: Downloader,
        judge: CrawlJudge,
        skips: Callable[[Request], bool],
        queue: SourceQueue,
    ) -> None:
        self._runner, self._downloader, self._limit = runner, downloader, downloader.limit
        self._judge, self._skips, self._queue = judge, skips, queue
        self._active: dict[int, _ActiveRun] = {}
        self._answers: deque[tuple[_ActiveRun, Request, Download]] = deque()
        self._backlog = Backlog()
        self._wakeup = asyncio.Event()
        self._counts = Batch()

    async def batches(self, numbers: range) -> AsyncGenerator[Batch, None]:
        """Yield the counts whenever pages have arrived, and then the records and problems whose turn has come."""
        self._limit.on_stop = partial(self._wake_from_any_thread, asyncio.get_running_loop())
        try:
            if numbers is _OWN_START:
                self._begin(0, None, "")
            while True:
                self._begin_runs()
                counts, self._counts = self._counts, Batch()
                yield counts
                is_over = not self._active or self._limit.stopped
                # The earliest source that has not ended is always running, since its site has room for it.
                for batch in self._backlog.take(numbers.stop if is_over else min(self._active)):
                    yield batch
                if is_over:
                    return
                await self._wakeup.wait()
                self._wakeup.clear()
                self._deliver_answers()
        finally:
            self._limit.on_stop = None
            self._backlog.close()

    def _wake_from_any_thread(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has just ended
            loop.call_soon_threadsafe(self._wakeup.set)

    def _begin_runs(self) -> None:
        while len(self._active) < MAX_RUNS and not self._limit.ends_crawl and (source := self._queue.take()):
            number, url, site = source
            self._begin(number, without_userinfo(url), site)

    def _begin(self, number: int, url: str | None, site: str) -> None:
        run = self._runner.start(url)
        run.inspector = judge = RunJudge(self._judge)
        self._active[number] = active = _ActiveRun(number, site, run, judge)
        self._poll(active)

    def _deliver_answers(self) -> None:
        answered = {}
        # Ctrl-C also ends the browser, so the answers that follow it are not believed.
        while self._answers and not self._limit.stopped:
            active, request, download = self._answers.popleft()
            self._deliver(active, request, download)
            answered[active.number] = active
        for active in answered.values():
            self._poll(active)

    def _poll(self, active: _ActiveRun) -> None:
        """Start the downloads that a run wants, and move its finished records and its problems to the backlog."""
        found = drive(active.run, partial(self._start_download, active))
        for each in found:
            each.site = active.site
        if found:
            active.has_records, active.start_page = True, None
        if not active.pending:
            active.judge.finish()
            self._counts.barren += self._active.pop(active.number).run.barren
            self._queue.release(active.site)
        problems = self._drain_problems(active)
        if active.cut_off or active.run.barren or any(problem.kind not in ("count", "value") for problem in problems):
            self._counts.troubled_sites.append(active.site)
        if found or problems:
            self._backlog.add(active.number, Batch(found, problems))

    def _start_download(self, active: _ActiveRun, request: Request) -> Deferred | None:
        """Start a download, to be delivered later. Past the page limit, the page is left out."""
        if self._skips(request):
            return None
        if self._limit.stopped:  # a record that waits for this page is left out, and not given with nulls
            active.pending += 1
            return LATER
        if not (download := self._downloader.start(request, active.pages)):
            active.cut_off = True
            active.judge.see_loss(request)
            return None
        active.pages += 1
        active.pending += 1
        download.add_done_callback(partial(self._on_done, active, request))
        return LATER

    def _drain_problems(self, active: _ActiveRun) -> list[Problem]:
        problems = [p for p in active.run.problems if not (active.cut_off and p.kind == "empty")]
        if active.start_page:
            problems = with_render_hint(problems, active.start_page, self._runner.settings)
        problems += active.judge.problems
        active.judge.problems.clear()
        active.run.problems.clear()
        return problems

    def _on_done(self, active: _ActiveRun, request: Request, download: Download) -> None:
        self._answers.append((active, request, download))
        self._wakeup.set()

    def _deliver(self, active: _ActiveRun, request: Request, download: Download) -> None:
        active.pending -= 1
        result = download.result()
        if isinstance(result, FetchError) and result.partial:
            active.judge.problems.append(Problem("limit", result.reason, result.url, hint=result.hint))
            active.judge.see_loss(request)
            result = result.partial
        browser_doubt = result.doubt if isinstance(result, Response) else ""
        answer = active.judge.checked(request, answer_from(request, result, active.run), browser_doubt)
        if isinstance(answer, Page):
            self._counts.pages += 1
            active.start_page = None if active.has_records else active.start_page or answer
        elif answer:
            self._counts.failed += 1
        deliver(active.run, request, answer)
