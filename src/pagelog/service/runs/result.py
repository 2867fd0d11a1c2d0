"""What a run found, before it is stored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from pagelog.errors import PagelogError, with_hint
from pagelog.records.wrapper import Problem
from pagelog.service.models import Run
from pagelog.service.rules import Change
from pagelog.service.runs.compare import RecordDiff
from pagelog.service.runs.crawl import CrawlResult
from pagelog.service.runs.repair import RepairAttempt
from pagelog.service.runs.saved_pages import FetchedPage
from pagelog.service.stored_records import storable


@dataclass(slots=True)
class RunResult:
    outcome: Run.Outcome
    message: str = ""
    problems: list[str] = field(default_factory=list)
    fetched_pages: list[FetchedPage] = field(default_factory=list)
    crawled: CrawlResult | None = None  # if its records are to be stored
    repair: RepairAttempt | None = None  # applied if `crawled` is set, and else proposed
    difference: RecordDiff | None = None
    alertable: list[Change] = field(default_factory=list)  # the changes that the alert rules are tested on
    checksum: str = ""  # blank unless the stored records will be exactly those of these pages
    hints: dict[str, str] = field(default_factory=dict)  # see `hints_of`


def hints_of(causes: Iterable[Problem | PagelogError]) -> dict[str, str]:
    """Map each message that has a hint to its text on the command line, for `Run.hints`."""
    return {storable(cause.message): storable(with_hint(cause.message, cause.hint)) for cause in causes if cause.hint}
