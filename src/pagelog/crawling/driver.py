"""Drives the runs of several web sources at once, and gives their records in the sources' order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from functools import partial

from pagelog.crawling.batch import Batch
from pagelog.crawling.loads import Load, Loads
from pagelog.crawling.reader import reason_of, with_hint
from pagelog.errors import PageError
from pagelog.fetch import FetchError, Response, Settings
from pagelog.page import Page
from pagelog.records.wrapper import Found, Problem, Request, Run

MAX_RUNS = 32  # sources that load at a time
MAX_HELD = 2000  # records that a run may gather before it waits for the runs ahead of it


@dataclass(slots=True)
class _Lane:
    run: Run
    held: list[Found] = field(default_factory=list)
    unanswered: int = 0
    stirred: bool = True  # it may have new records or requests
    cut_off: bool = False  # by the page limit
    fruitful: bool = False
    start: Page | None = None  # kept until there is a record, to say why there is none


class Driver:
    def __init__(self, runs: Iterator[Run], loads: Loads, settings: Settings) -> None:
        self._runs, self._loads, self._settings = runs, loads, settings
        self._lanes: deque[_Lane] = deque()
        self._answers: deque[tuple[_Lane, Request, Load]] = deque()
        self._answered = asyncio.Event()
        self._batch = Batch()

    async def batches(self) -> AsyncIterator[Batch]:
        while True:
            self._advance()
            batch, self._batch = self._batch, Batch()
            yield batch
            if not self._lanes:
                return
            await self._answered.wait()
            self._answered.clear()
            while self._answers:
                self._hand_in(*self._answers.popleft())

    def _advance(self) -> None:
        """Go on until every run waits for an answer, or for the runs ahead of it."""
        while True:
            while len(self._lanes) < MAX_RUNS and not self._loads.limit.reached and (run := next(self._runs, None)):
                self._lanes.append(_Lane(run))
            if not self._lanes:
                return
            first = self._lanes[0]
            for lane in self._lanes:
                if lane.stirred and (lane is first or len(lane.held) < MAX_HELD):
                    self._ask(lane)
            self._drain(first)
            if first.unanswered:
                return
            self._batch.barren += self._lanes.popleft().run.barren

    def _ask(self, lane: _Lane) -> None:
        lane.stirred = False
        lane.held += lane.run.records()
        while requests := lane.run.wanted():
            for request in requests:
                if load := self._loads.start(request):
                    lane.unanswered += 1
                    load.add_done_callback(partial(self._arrived, lane, request))
                else:
                    lane.cut_off = True
                    lane.run.skip(request)
            lane.held += lane.run.records()
        lane.held += lane.run.records()

    def _drain(self, lane: _Lane) -> None:
        if lane.held:
            lane.fruitful, lane.start = True, None
        problems = [p for p in lane.run.problems if not (lane.cut_off and p.kind == "empty")]
        self._batch.found += lane.held
        self._batch.problems += with_hint(problems, lane.start, self._settings) if lane.start else problems
        lane.held.clear()
        lane.run.problems.clear()

    def _arrived(self, lane: _Lane, request: Request, load: Load) -> None:
        self._answers.append((lane, request, load))
        self._answered.set()

    def _hand_in(self, lane: _Lane, request: Request, load: Load) -> None:
        lane.unanswered -= 1
        lane.stirred = True
        answer = load.result()
        if isinstance(answer, Response):
            self._feed(lane, request, answer)
        elif answer.partial:
            self._batch.problems.append(Problem("limit", answer.reason, answer.url))
            self._feed(lane, request, answer.partial)
        elif request.speculative and answer.missing:
            lane.run.skip(request)
        else:
            self._fail(lane.run, request, _reason(answer, request))

    def _feed(self, lane: _Lane, request: Request, response: Response) -> None:
        try:
            page = response.page()
        except PageError as error:
            self._fail(lane.run, request, reason_of(error, response.url))
        else:
            self._batch.pages += 1
            lane.start = None if lane.fruitful else lane.start or page
            lane.run.feed(request, page)

    def _fail(self, run: Run, request: Request, reason: str) -> None:
        self._batch.failed += 1
        run.fail(request, reason)


def _reason(error: FetchError, request: Request) -> str:
    return error.reason if error.url == request.url.partition("#")[0] else f"It leads to {error}"
