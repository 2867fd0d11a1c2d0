"""The records, problems and page counts that one step of a crawl produces."""

from dataclasses import dataclass, field
from typing import Any

from pagelog.records.values import to_json
from pagelog.records.wrapper import Found, Problem


@dataclass(slots=True)
class Batch:
    found: list[Found] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    pages: int = 0  # read
    failed: int = 0
    barren: int = 0  # pages that gave no record: those of a folder or an archive, and an ontology's dead ends
    lines: str = ""  # in place of `found`: the records as JSON Lines
    lacks_pages: bool = False  # a saved page could not be read
    troubled_sites: list[str] = field(default_factory=list)  # where a source on the web may lack records

    @property
    def records(self) -> int:
        return len(self.found) + self.lines.count("\n")

    def as_lines(self) -> "Batch":
        self.lines += "".join([to_json(found.record) + "\n" for found in self.found])
        self.found = []
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the records as columns, which is several times faster than as many small objects."""
        columns = (
            [f.record for f in self.found],
            [f.url for f in self.found],
            [f.unknown for f in self.found],
            [f.site for f in self.found],
        )
        counts = self.pages, self.failed, self.barren
        return _rebuilt, (columns, self.problems, *counts, self.lines, self.lacks_pages, self.troubled_sites)


def _rebuilt(columns: tuple[list[Any], ...], *rest: Any) -> Batch:
    return Batch(list(map(Found, *columns)), *rest)
