"""Starts a wrapper's runs, and reads saved pages, each by itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from operator import itemgetter
from pathlib import Path

from pagelog.crawling.batch import Batch, PageLimit
from pagelog.crawling.saved import Saved, is_collection, saved_pages
from pagelog.errors import PageError
from pagelog.fetch import Settings
from pagelog.fetch.shells import render_hint
from pagelog.page import Page
from pagelog.records.wrapper import Problem, Run, Wrapper

Numbered = tuple[int, Saved]  # with the number of its source


@dataclass(frozen=True, slots=True)
class Reader:
    """A wrapper, with the choices that hold for all its runs in one crawl."""

    wrapper: Wrapper
    params: Mapping[str, str]
    raw: bool
    base: str | None
    jobs: int
    settings: Settings
    as_lines: bool = False

    def start(self, url: str | None) -> Run:
        return self.wrapper.start(url, self.params, self.raw)

    def read_saved(self, sources: Sequence[Path | Page], limit: PageLimit) -> Iterator[Batch]:
        pages = ((number, saved) for number, source in enumerate(sources) for saved in saved_pages(source, self.base))
        permitted = takewhile(lambda _: limit.take(saved=True), pages)
        pageless = dict(enumerate(sources))
        several = len(sources) > 1 or is_collection(sources[0])
        for number, results in groupby(self._read_each(permitted, self.jobs if several else 1), itemgetter(0)):
            batches = map(itemgetter(1), results)
            yield from _as_one_source(batches) if is_collection(pageless.pop(number)) else batches
        if not limit.reached:
            yield Batch(problems=[Problem("empty", "It holds no pages.", str(path)) for path in pageless.values()])

    def _read_each(self, pages: Iterable[Numbered], jobs: int) -> Iterator[tuple[int, Batch]]:
        if jobs == 1:
            return map(self._read, pages)
        from pagelog.crawling.processes import ordered_map

        return ordered_map(self._read, pages, jobs)

    def _read(self, numbered: Numbered) -> tuple[int, Batch]:
        number, saved = numbered
        try:
            page = saved.page()
        except PageError as error:
            return number, Batch(problems=[Problem("page", reason_of(error, saved.url), saved.name)], failed=1)
        found, problems = self.wrapper.read(page, self.raw, self.params)
        problems = problems if found else with_hint(problems, page, self.settings)
        batch = Batch(found, [replace(problem, url=saved.name or None) for problem in problems], pages=1)
        return number, batch.as_lines() if self.as_lines else batch


def with_hint(problems: list[Problem], page: Page, settings: Settings) -> list[Problem]:
    """For a source that gave no record: its first problem also says if its start page is an empty shell."""
    if problems and (hint := render_hint(page, settings)):
        return [replace(problems[0], message=f"{problems[0].message} {hint}"), *problems[1:]]
    return problems


def reason_of(error: PageError, url: str | None) -> str:
    """A page's error without its URL, which a problem shows anyway."""
    return str(error).replace(url, "It", 1) if url else str(error)


def _as_one_source(batches: Iterable[Batch]) -> Iterator[Batch]:
    """A saved site has pages of other kinds too. That one gives no record is a problem only if none gives any."""
    first_empty: list[Problem] = []
    fruitful = False
    for batch in batches:
        fruitful = fruitful or bool(batch.records)
        if batch.pages and not batch.records:
            first_empty = first_empty or [problem for problem in batch.problems if problem.kind == "empty"]
            batch.problems = [problem for problem in batch.problems if problem.kind != "empty"]
            batch.barren = 1
        yield batch
    if not fruitful:
        yield Batch(problems=first_empty)
