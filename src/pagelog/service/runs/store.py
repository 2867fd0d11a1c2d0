"""The store step: save a run's changes, pages and alerts, and the next run's time, in one transaction."""

from collections import Counter
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pagelog.service.leases import Superseded, leased_row
from pagelog.service.models import Run, Source
from pagelog.service.runs import wrapper_versions
from pagelog.service.runs.alert import raise_alerts
from pagelog.service.runs.crawl import CrawlResult
from pagelog.service.runs.health import failure_reason, set_health
from pagelog.service.runs.result import RunResult
from pagelog.service.runs.saved_pages import BodyStore, save_good_pages, save_pages
from pagelog.service.schedules import Schedule
from pagelog.service.stored_records import storable

MOST_PROBLEMS = 20
RETRIES = {1: timedelta(minutes=15), 2: timedelta(hours=1)}  # after so many failures, if the schedule is later
_NOT_THE_LEASE = [field.name for field in Source._meta.fields if field.name not in ("id", "leased_until", "leased_by")]


@transaction.atomic
def save_run(
    source: Source, result: RunResult, started_at: datetime, bodies: BodyStore, requested_by: int | None
) -> Run:
    """Store a run. `requested_by` is the watch that was run by hand, which gets alerts even if it is paused."""
    if not leased_row(source).filter(revision=source.revision).select_for_update().values_list("pk"):
        raise Superseded("The watch was changed, or taken over by another process, while it ran. Nothing was stored.")
    now = timezone.now()
    counts = Counter(change.kind for change in result.difference.changes) if result.difference else Counter()
    _save_wrapper(source, result)
    if result.difference:
        result.difference.write(now)
        source.count += counts["new"] + counts["back"] - counts["gone"]
        source.tables_behind = bool(source.database_url and (source.tables_behind or result.difference.steps))
    if result.crawled:
        _save_pages(source, result, result.crawled, bodies)
        _update_baseline(source, result, result.crawled)
    set_health(source, result)
    last_run_at, source.last_run_at, source.interrupted = source.last_run_at, now, 0
    source.save(update_fields=_NOT_THE_LEASE)

    problems = result.problems[:MOST_PROBLEMS]
    problems += [f"… and {more} more"] if (more := len(result.problems) - len(problems)) else []
    stored_text = storable(" ".join([result.message, source.reason, *problems]))
    run = source.runs.create(
        started_at=started_at,
        finished_at=now,
        outcome=result.outcome,
        message=storable(result.message),
        problems=storable(problems),
        hints={message: hinted for message, hinted in result.hints.items() if message in stored_text},
        repaired=bool(result.repair and result.crawled),
        pages=sum(bool(fetched.digest) for fetched in result.fetched_pages),
        count=source.count,
        **counts,
    )
    _alert_and_reschedule(source, run, result, requested_by, last_run_at)
    return run


def _save_wrapper(source: Source, result: RunResult) -> None:
    if result.repair and result.crawled:
        wrapper_versions.adopt(
            source, result.crawled.wrapper.source, source.key, "repaired", "The stored records confirmed it."
        )
    elif repair := result.repair:
        wrapper_versions.propose(
            source, repair.crawled.wrapper.source, [found.record for found in repair.crawled.found], repair.doubt
        )
    elif result.outcome != Run.Outcome.FAILED and source.health == Source.Health.BROKEN:
        wrapper_versions.withdraw_proposal(source)


def _save_pages(source: Source, result: RunResult, crawled: CrawlResult, bodies: BodyStore) -> None:
    save_pages(source, result.fetched_pages, bodies, keep_others=bool(crawled.failed))
    if crawled.found and (result.repair or not failure_reason(crawled) or not source.pages.filter(good=True).exists()):
        save_good_pages(source, bodies.rows(crawled.sample(), good=True))


def _update_baseline(source: Source, result: RunResult, crawled: CrawlResult) -> None:
    source.checksum, source.seen_empty = result.checksum, not crawled.found
    if not crawled.lists_failed:
        source.has_baseline = True
        source.edited = source.edited and not crawled.found and bool(source.count)


def _alert_and_reschedule(
    source: Source, run: Run, result: RunResult, requested_by: int | None, last_run_at: datetime | None
) -> None:
    """Raise each watch's alerts, and set its next run.

    A source's only watch gets them even if it was paused during the run, or these changes would never be reported.
    """
    watches = source.watches.filter(Q(paused=False) | Q(pk=requested_by)) if source.shared else source.watches.all()
    for watch in watches.select_for_update().order_by("pk"):
        schedule = Schedule(watch.schedule, watch.zone)
        # A watch that joined a shared search whose records were out of date takes this run as its baseline.
        joined_stale = last_run_at and schedule.after(last_run_at) <= watch.created_at
        raise_alerts(watch, source, run, [] if joined_stale else result.alertable)
        watch.next_run_at = schedule.after(run.finished_at)
        if source.failures in RETRIES:
            watch.next_run_at = min(watch.next_run_at, run.finished_at + RETRIES[source.failures])
        watch.save(update_fields=["next_run_at", "warned"])
