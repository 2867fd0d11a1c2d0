"""The limit on the number of pages that a crawl reads."""

from collections.abc import Callable

from pagelog.errors import Hint
from pagelog.fetch.settings import MAX_PAGES
from pagelog.records.wrapper import Problem


class PageLimit:
    """Counts pages. A given limit is for the whole crawl.

    The default exists to stop endless sites, so it is for each source on the web by itself.
    """

    def __init__(self, given: int | None) -> None:
        self._given = given
        self._taken = 0
        self.reached = False  # a page was wanted, and denied
        self.stopped = False
        self.on_stop: Callable[[], object] | None = None

    @property
    def ends_crawl(self) -> bool:
        """Whether no further source can have a page."""
        return self.stopped or (self.reached and self._given is not None)

    def take(self, taken_by_source: int = 0) -> bool:
        """Count one more page, or return False at the limit."""
        if self.stopped or (self._taken >= self._given if self._given else taken_by_source >= MAX_PAGES):
            self.reached = True
            return False
        self._taken += 1
        return True

    def restart(self) -> None:
        """Count from 0 again, for a second reading of the same pages."""
        self._taken = 0

    def stop(self) -> None:
        """Allow no more pages. Any thread may call this, and so may a signal handler."""
        self.stopped = self.reached = True
        if on_stop := self.on_stop:
            on_stop()

    def problem(self) -> Problem:
        if self.stopped:
            return Problem("limit", "The crawl was interrupted.")
        most = self._given or MAX_PAGES
        pages = "1 page" if most == 1 else f"{most:,} pages"
        hint = Hint("Raise that with --max-pages.")
        return Problem("limit", f"The crawl stopped at its limit of {pages}.", hint=hint)
