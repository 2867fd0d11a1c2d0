"""Storing a run: its changes, its pages, its alerts and the next turn, in one transaction."""

from collections import Counter
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pagelog.service.leases import Superseded, mine
from pagelog.service.models import Run, Source
from pagelog.service.runs import wrapper_versions
from pagelog.service.runs.alert import raise_alerts
from pagelog.service.runs.crawl import Look
from pagelog.service.runs.health import blindness, set_health
from pagelog.service.runs.pipeline import Findings
from pagelog.service.runs.saved_pages import Bodies, save_answers, save_good_pages
from pagelog.service.schedules import Schedule
from pagelog.service.stored_records import storable

MOST_PROBLEMS = 20
RETRIES = {1: timedelta(minutes=15), 2: timedelta(hours=1)}  # after so many failures, if the next turn is later
_NOT_THE_LEASE = [field.name for field in Source._meta.fields if field.name not in ("id", "leased_until", "leased_by")]


@transaction.atomic
def save_run(source: Source, findings: Findings, started_at: datetime, bodies: Bodies, asker: int | None) -> Run:
    """`asker` is the watch that was run by hand. It is told even if it is paused."""
    if not mine(source).filter(revision=source.revision).select_for_update().values_list("pk"):
        raise Superseded("The watch was changed, or taken over by another process, while it ran. Nothing was stored.")
    now = timezone.now()
    counts = Counter(change.kind for change in findings.difference.changes) if findings.difference else Counter()
    _save_wrapper(source, findings)
    if findings.difference:
        findings.difference.write(now)
        source.count += counts["new"] + counts["back"] - counts["gone"]
        source.tables_behind = bool(source.database_url and (source.tables_behind or findings.difference.steps))
    if findings.look:
        _save_pages(source, findings, findings.look, bodies)
        _note_what_was_read(source, findings, findings.look)
    set_health(source, findings)
    last_run_at, source.last_run_at, source.interrupted = source.last_run_at, now, 0
    source.save(update_fields=_NOT_THE_LEASE)

    problems = findings.problems[:MOST_PROBLEMS]
    problems += [f"… and {more} more"] if (more := len(findings.problems) - len(problems)) else []
    run = source.runs.create(
        started_at=started_at,
        finished_at=now,
        outcome=findings.outcome,
        message=storable(findings.message),
        problems=storable(problems),
        repaired=bool(findings.mend and findings.look),
        pages=sum(bool(answer.digest) for answer in findings.answers),
        count=source.count,
        **counts,
    )
    _tell_watches(source, run, findings, asker, last_run_at)
    return run


def _save_wrapper(source: Source, findings: Findings) -> None:
    if findings.mend and findings.look:
        wrapper_versions.adopt(
            source, findings.look.wrapper.source, source.key, "repaired", "The stored records confirmed it."
        )
    elif mend := findings.mend:
        wrapper_versions.propose(
            source, mend.look.wrapper.source, [found.record for found in mend.look.found], mend.doubt
        )
    elif findings.outcome != Run.Outcome.FAILED and source.health == Source.Health.BROKEN:
        wrapper_versions.withdraw_proposal(source)


def _save_pages(source: Source, findings: Findings, look: Look, bodies: Bodies) -> None:
    save_answers(source, findings.answers, bodies, keep_others=bool(look.failed))
    if look.found and (findings.mend or not blindness(look) or not source.pages.filter(good=True).exists()):
        save_good_pages(source, bodies.rows(look.sample(), good=True))


def _note_what_was_read(source: Source, findings: Findings, look: Look) -> None:
    source.checksum, source.seen_empty = findings.checksum, not look.found
    if not look.lists_failed:
        source.has_baseline = True
        source.edited = source.edited and not look.found and bool(source.count)


def _tell_watches(
    source: Source, run: Run, findings: Findings, asker: int | None, last_run_at: datetime | None
) -> None:
    """A source's only watch is told even if it was paused during the run, or it would never hear of these changes."""
    watches = source.watches.filter(Q(paused=False) | Q(pk=asker)) if source.shared else source.watches.all()
    for watch in watches.select_for_update().order_by("pk"):
        schedule = Schedule(watch.schedule, watch.zone)
        # One that joined a search whose records were out of date needs a baseline of its own.
        joined_stale = last_run_at and schedule.after(last_run_at) <= watch.created_at
        raise_alerts(watch, source, run, [] if joined_stale else findings.news)
        watch.next_run_at = schedule.after(run.finished_at)
        if source.failures in RETRIES:
            watch.next_run_at = min(watch.next_run_at, run.finished_at + RETRIES[source.failures])
        watch.save(update_fields=["next_run_at", "warned"])
