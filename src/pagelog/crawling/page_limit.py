"""The limit on the number of pages that a crawl reads."""

from pagelog.errors import Hint
from pagelog.fetch.settings import MAX_PAGES
from pagelog.records.wrapper import Problem


class PageLimit:
    """Counts pages. The default limit exists to stop endless sites, so saved pages count only against a given one."""

    def __init__(self, given: int | None) -> None:
        self._given = given
        self._taken = 0
        self.reached = False  # a page was wanted, and denied

    def take(self, saved: bool = False) -> bool:
        """Count one more page, or return False at the limit."""
        if saved and self._given is None:
            return True
        if self._taken >= (self._given or MAX_PAGES):
            self.reached = True
            return False
        self._taken += 1
        return True

    def problem(self) -> Problem:
        pages = "1 page" if self._taken == 1 else f"{self._taken:,} pages"
        hint = Hint("Raise that with --max-pages.")
        return Problem("limit", f"The crawl stopped at its limit of {pages}.", hint=hint)
