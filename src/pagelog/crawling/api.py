"""The public functions `pagelog.crawl`, `pagelog.acrawl` and `pagelog.read_page`."""

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from itertools import islice
from typing import Any

from pagelog.crawling.answers import reason_of
from pagelog.crawling.arguments import (
    PageArgument,
    WrapperArgument,
    as_settings,
    as_source,
    as_sources,
    as_wrapper,
    check_keywords,
)
from pagelog.crawling.crawler import Crawl
from pagelog.crawling.saved_pages import saved_pages
from pagelog.crawling.sources import parse_operator_sources
from pagelog.errors import PageError, PagelogError, UsageError
from pagelog.page import Page
from pagelog.records.schema import Record
from pagelog.records.wrapper import Problem

PROBLEMS_SHOWN = 5


class CrawlError(PagelogError):
    """Raised after the last record of a crawl that is incomplete or gave no record."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return self._summary([str(problem) for problem in self.problems[:PROBLEMS_SHOWN]])

    @property
    def message(self) -> str:
        return self._summary([problem.text for problem in self.problems[:PROBLEMS_SHOWN]])

    def _summary(self, lines: list[str]) -> str:
        if more := len(self.problems) - len(lines):
            lines.append(f"and {more:,} more")
        heading = "The crawl is incomplete. To take its records all the same, pass on_problem=print."
        return "\n  ".join([heading, *lines])


def crawl(
    wrapper: WrapperArgument,
    source: PageArgument | Iterable[PageArgument] | None = (),
    *,
    params: Mapping[str, str] | None = None,
    raw: bool = False,
    url: str | None = None,
    jobs: int = 1,
    on_problem: Callable[[Problem], object] | None = None,
    secrets: Mapping[str, str] | None = None,
    assume_complete: bool = False,
    **settings: Any,
) -> Iterator[Record]:
    """Stream the records of URLs, files, folders or pages, following the wrapper's links.

    A failed page or a broken rule goes to `on_problem`. With none, a `CrawlError` follows the last record.
    So does a sign that the list is not whole, unless `assume_complete` is given.
    A wrapper that logs in takes its password from `secrets`, by default the environment.
    Other keywords are those of `pagelog.fetch.Settings`, such as `max_pages`, `delay`, `headers` and `cache`.
    A source may be any file or host, so it must not be untrusted input.
    """
    job = _new_crawl(wrapper, source, params, raw, url, jobs, on_problem, secrets, assume_complete, settings)
    return _records(job)


def _records(job: Crawl) -> Iterator[Record]:
    for found in job:
        yield found.record
    if job.problems:
        raise CrawlError(job.problems)


def acrawl(
    wrapper: WrapperArgument,
    source: PageArgument | Iterable[PageArgument] | None = (),
    *,
    params: Mapping[str, str] | None = None,
    raw: bool = False,
    url: str | None = None,
    jobs: int = 1,
    on_problem: Callable[[Problem], object] | None = None,
    secrets: Mapping[str, str] | None = None,
    assume_complete: bool = False,
    **settings: Any,
) -> AsyncGenerator[Record, None]:
    """The asynchronous form of `crawl`, for `async for`."""
    job = _new_crawl(wrapper, source, params, raw, url, jobs, on_problem, secrets, assume_complete, settings)
    return _async_records(job)


async def _async_records(job: Crawl) -> AsyncGenerator[Record, None]:
    async with aclosing(job.__aiter__()) as records:
        async for found in records:
            yield found.record
    if job.problems:
        raise CrawlError(job.problems)


def read_page(
    source: PageArgument, *, url: str | None = None, params: Mapping[str, str] | None = None, **settings: Any
) -> Page:
    """The page at a URL, in a file or in a text of HTML. The keywords are those of `crawl`."""
    check_keywords(url=url, params=params)
    [parsed], allowed = parse_operator_sources([as_source(source, url)], as_settings(settings), url, params)
    if isinstance(parsed, str):
        from pagelog.fetch.sync import fetch

        return fetch(parsed, allowed).page()
    saved = list(islice(saved_pages(parsed, url), 2))
    if len(saved) != 1:
        raise UsageError(f"{parsed} holds {'several' if saved else 'no'} pages, and one is wanted.")
    try:
        return saved[0].page()
    except PageError as error:
        raise PageError(f"{saved[0].name}: {reason_of(error, saved[0].url)}") from error


def _new_crawl(
    wrapper: WrapperArgument,
    source: PageArgument | Iterable[PageArgument] | None,
    params: Mapping[str, str] | None,
    raw: bool,
    base: str | None,
    jobs: int,
    on_problem: Callable[[Problem], object] | None,
    secrets: Mapping[str, str] | None,
    assume_complete: bool,
    choices: dict[str, Any],
) -> Crawl:
    compiled = as_wrapper(wrapper)
    check_keywords(params=params, raw=raw, url=base, jobs=jobs)
    check_keywords(on_problem=on_problem, secrets=secrets, assume_complete=assume_complete)
    arguments = as_sources(() if source is None else source, base)
    sources, settings = parse_operator_sources(arguments, as_settings(choices), base, params)
    secrets = os.environ if secrets is None else secrets
    return Crawl(
        compiled,
        sources,
        settings,
        params,
        raw,
        base,
        jobs,
        on_problem=on_problem,
        secrets=secrets,
        assume_complete=assume_complete,
    )
