"""The public functions `pagelog.crawl` and `pagelog.acrawl`."""

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from os import PathLike
from typing import Any

from pagelog.crawling.crawler import Crawl
from pagelog.crawling.sources import SourceArgument, parse_operator_sources
from pagelog.errors import PagelogError
from pagelog.fetch import Settings
from pagelog.page import Page
from pagelog.records.schema import Record
from pagelog.records.wrapper import Problem, Wrapper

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
    wrapper: Wrapper,
    source: SourceArgument | Iterable[SourceArgument] = (),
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
    for found in job:
        yield found.record
    if job.problems:
        raise CrawlError(job.problems)


async def acrawl(
    wrapper: Wrapper,
    source: SourceArgument | Iterable[SourceArgument] = (),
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
    async with aclosing(job.__aiter__()) as records:
        async for found in records:
            yield found.record
    if job.problems:
        raise CrawlError(job.problems)


def _new_crawl(
    wrapper: Wrapper,
    source: SourceArgument | Iterable[SourceArgument],
    params: Mapping[str, str] | None,
    raw: bool,
    base: str | None,
    jobs: int,
    on_problem: Callable[[Problem], object] | None,
    secrets: Mapping[str, str] | None,
    assume_complete: bool,
    choices: dict[str, Any],
) -> Crawl:
    for name in ("headers", "cookies"):
        choices[name] = tuple(dict(choices.get(name) or ()).items())
    choices["allowed"] = frozenset(choices.get("allowed", ()))
    arguments = [source] if isinstance(source, str | PathLike | Page) else source
    sources, settings = parse_operator_sources(arguments, Settings(**choices), base, params)
    secrets = os.environ if secrets is None else secrets
    return Crawl(
        wrapper,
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
