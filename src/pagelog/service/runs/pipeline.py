"""The steps of a run in their order: crawl, judge (and repair), compare, store and alert."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from pagelog.service.leases import require_lease
from pagelog.service.models import Run, Source
from pagelog.service.runs.compare import RecordDiff, known_records
from pagelog.service.runs.compare_after_edit import changes_on_the_site
from pagelog.service.runs.crawl import CrawlResult, CrawlSession
from pagelog.service.runs.gone_records import find_gone, saw_whole_list
from pagelog.service.runs.judge import (
    GoodPages,
    WrapperBroken,
    is_partial,
    require_details,
    require_fit,
    without_block_pages,
)
from pagelog.service.runs.keys import KeyedRecords
from pagelog.service.runs.repair import RepairAttempt, try_repair
from pagelog.service.runs.result import RunResult, hints_of
from pagelog.service.runs.saved_pages import load_good_pages
from pagelog.service.runs.single_record import merge_rows
from pagelog.service.runs.store import save_run


def run_pipeline(source: Source, started_at: datetime, requested_by: int | None) -> Run:
    """Take a source through every step. The caller holds its lease."""
    merge_rows(source)
    with CrawlSession(source, source.wrapper, check=partial(require_lease, source)) as session:
        result = evaluate(session)
        source.cookies, source.refusal = session.cookies(), ""
        return save_run(source, result, started_at, session.bodies, requested_by)


def evaluate(session: CrawlSession) -> RunResult:
    """Crawl, judge and compare. Nothing is stored yet."""
    source = session.source
    if source.checksum and source.health == Source.Health.OK and (fetched_pages := session.unchanged_pages()):
        return RunResult(Run.Outcome.UNCHANGED, fetched_pages=fetched_pages)
    good = load_good_pages(source)
    crawled = session.crawl(source.wrapper)
    try:
        crawled = without_block_pages(session, crawled, good)
        crawled = require_fit(session, crawled, good)
        return _compare(session, crawled, good)
    except WrapperBroken as error:
        return _repair_or_fail(session, crawled, good, error.message)


def _repair_or_fail(session: CrawlSession, crawled: CrawlResult, good: GoodPages, why: str) -> RunResult:
    why = f"The wrapper no longer fits the site. {why}"
    repaired = try_repair(session, crawled, good)
    if repaired is None:
        return RunResult(Run.Outcome.BROKEN, f"{why} No repair was found, so the wrapper needs editing.")
    if repaired.doubt:
        return RunResult(
            Run.Outcome.BROKEN, f"{why} A repair is proposed, to accept or refuse. {repaired.doubt}", repair=repaired
        )
    shown = [(fetched.request, session.page(fetched)) for fetched in repaired.crawled.sample()]
    result = _compare(session, without_block_pages(session, repaired.crawled, shown), shown, repaired)
    result.message = (
        "The site's markup changed. The wrapper was repaired, and the earlier pages or records confirm it. "
        "The old wrapper is kept and can be restored."
    )
    return result


def _compare(
    session: CrawlSession, crawled: CrawlResult, good: GoodPages, repaired: RepairAttempt | None = None
) -> RunResult:
    source, listed = session.source, KeyedRecords.of(crawled, session.source)
    if listed.keyless > len(listed.records):
        raise WrapperBroken(f"{listed.keyless} of its {len(crawled.found)} records have no key.")
    # Reaching a page limit that the owner chose does not make the run partial.
    incomplete = is_partial(crawled) or (crawled.has("limit") and "max_pages" not in source.options)
    problems = [problem.text for problem in crawled.problems if problem.kind != "empty"] + listed.notes()
    result = RunResult(Run.Outcome.UNCHANGED, "", problems, crawled.fetched_pages, crawled, repaired)
    result.hints = hints_of(crawled.problems)
    result.checksum = "" if incomplete else listed.checksum()
    if not result.checksum or result.checksum != source.checksum:
        _find_changes(session, crawled, listed, good, result)
    if incomplete:
        result.outcome = Run.Outcome.PARTIAL
    elif not source.has_baseline:
        result.outcome = Run.Outcome.BASELINE
    elif result.difference and result.difference.changes:
        result.outcome = Run.Outcome.CHANGED
    return result


def _find_changes(
    session: CrawlSession, crawled: CrawlResult, listed: KeyedRecords, good: GoodPages, result: RunResult
) -> None:
    """Fill in the rows to write, and the changes that may raise alerts."""
    source, known = session.source, known_records(session.source)
    listed.prefer({key: known[key].checksum for key in listed.duplicates if key in known})
    gone = find_gone(session, crawled, listed, known, good)
    result.message = gone.message
    result.problems += [gone.problem] if gone.problem else []
    result.checksum = result.checksum if gone.settled else ""
    result.difference = RecordDiff(source, crawled.wrapper.schema, after_repair=result.repair is not None)
    result.difference.compare(listed, known, gone.keys)
    if source.edited:
        changes = changes_on_the_site(session, crawled, listed, gone.keys if saw_whole_list(crawled) else ())
    else:
        changes = result.difference.changes
        require_details(session, crawled, changes)
    # Until every list page has been read once, a record that turns up may have been there all along.
    result.alertable = changes if source.has_baseline else [change for change in changes if change.old is not None]
