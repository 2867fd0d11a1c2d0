"""Fetches the pages that discovery and learning ask for, one at a time."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Self

from pagelog.errors import Hint, PageError, UsageError
from pagelog.fetch import FetchError, Settings
from pagelog.page import Page
from pagelog.records.wrapper import Answer, Failure, Request


class LinkedPages:
    """For a `with` block. `urls` are the sources that the operator typed; with none, no link is followed."""

    def __init__(
        self, urls: Iterable[str], settings: Settings, on_error: Callable[[str], object] = lambda _: None
    ) -> None:
        self.urls, self._on_error = [url for url in urls if "://" in url], on_error
        self._settings, self._stack = settings.allowing(*self.urls).trusting(*self.urls), ExitStack()
        self._answers: dict[str, Page | Failure] = {}

    def __enter__(self) -> Self:
        if self.urls:
            from pagelog.fetch.sync import SyncFetcher

            self._fetcher = self._stack.enter_context(SyncFetcher(self._settings))
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def fetch(self, url: str) -> Page | None:
        """The page, or None if it fails."""
        answer = self._answer(url)
        if isinstance(answer, Failure):
            self._on_error(f"{url}: {answer.reason}")
        return answer if isinstance(answer, Page) else None

    def detail(self, request: Request) -> Answer:
        """A run's answer, if it asks for a detail page."""
        return self._answer(request.url) if request.detail else None

    def known(self, request: Request) -> Page | None:
        """A detail page that has been fetched already."""
        answer = self._answers.get(request.url) if request.detail else None
        return answer if isinstance(answer, Page) else None

    def _answer(self, url: str) -> Page | Failure:
        if not self.urls:
            raise UsageError("A saved page's links are not followed.", hint=Hint("Give the page's URL as the source."))
        if url not in self._answers:
            try:
                self._answers[url] = self._fetcher.fetch(Request(url, detail=True)).page()
            except FetchError as error:
                self._answers[url] = Failure(error.reason, error.hint)
            except PageError as error:
                self._answers[url] = Failure(str(error))
        return self._answers[url]
