"""What a crawl gives at each step, and the count of pages that it may still read."""

from dataclasses import dataclass, field
from typing import Any

from pagelog.fetch.settings import MAX_PAGES
from pagelog.records.values import to_json
from pagelog.records.wrapper import Found, Problem


@dataclass(slots=True)
class Batch:
    found: list[Found] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    pages: int = 0  # read
    failed: int = 0
    barren: int = 0  # pages that gave no record: those of a folder or an archive, and a crawl's dead ends
    lines: str = ""  # in place of `found`: the records as JSON Lines

    @property
    def records(self) -> int:
        return len(self.found) + self.lines.count("\n")

    def as_lines(self) -> "Batch":
        self.lines += "".join([to_json(found.record) + "\n" for found in self.found])
        self.found = []
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Columns cross between processes several times faster than as many small objects."""
        columns = [f.record for f in self.found], [f.url for f in self.found], [f.unknown for f in self.found]
        return _rebuilt, (columns, self.problems, self.pages, self.failed, self.barren, self.lines)


def _rebuilt(columns: tuple[list[Any], ...], *rest: Any) -> Batch:
    return Batch(list(map(Found, *columns)), *rest)


class PageLimit:
    """The default limit is there to end endless sites, so saved pages count only against a limit that was given."""

    def __init__(self, given: int | None) -> None:
        self._given = given
        self._taken = 0
        self.reached = False  # a page was wanted, and denied

    def take(self, saved: bool = False) -> bool:
        if saved and self._given is None:
            return True
        if self._taken >= (self._given or MAX_PAGES):
            self.reached = True
            return False
        self._taken += 1
        return True

    def problem(self) -> Problem:
        pages = "1 page" if self._taken == 1 else f"{self._taken:,} pages"
        return Problem("limit", f"The crawl stopped at its limit of {pages}. Raise that with --max-pages.")
