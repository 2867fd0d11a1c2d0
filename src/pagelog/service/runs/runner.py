"""A run from its lease to its end."""

import logging
from datetime import datetime
from functools import partial

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone

from pagelog.errors import PagelogError
from pagelog.fetch.errors import LoginError
from pagelog.service.leases import Busy, Superseded, lease, mine, require
from pagelog.service.models import Run, Source, Watch
from pagelog.service.runs.crawl import Visit
from pagelog.service.runs.pipeline import failure, find
from pagelog.service.runs.retention import prune
from pagelog.service.runs.saved_pages import Bodies
from pagelog.service.runs.sql_tables import update_tables
from pagelog.service.runs.store import save_run
from pagelog.service.stored_records import storable

__all__ = ["Busy", "give_up", "run_if_due", "run_now"]

MOST_INTERRUPTIONS = 5  # after so many, it may be the run that kills its process

log = logging.getLogger(__name__)


def run_now(watch: Watch) -> Run:
    """Run a watch here and now, even a paused one. Its alerts are queued, not sent."""
    source = Source.objects.get(pk=watch.source_id)
    with lease(source):
        run = _run(source, asker=watch.pk)
    watch.refresh_from_db()
    return run


def run_if_due(source: Source) -> Run | None:
    with lease(source):
        if not source.watches.filter(paused=False, next_run_at__lte=timezone.now()).exists():
            return None
        if source.interrupted >= MOST_INTERRUPTIONS:
            return _fail(source, f"The run was cut off {source.interrupted} times, perhaps for want of memory.")
        if source.refusal:
            return _fail(source, f"{source.refusal} The watch logs in again once it is given the password anew.")
        return _run(source)


def give_up(source: Source, reason: str) -> Run:
    """Record the failure of a run whose process had to be killed."""
    with lease(source):
        return _fail(source, reason)


def _run(source: Source, asker: int | None = None) -> Run:
    started_at = timezone.now()
    mine(source).update(interrupted=F("interrupted") + 1)
    try:
        with Visit(source, source.wrapper, check=partial(require, source)) as visit:
            findings = find(visit)
            source.cookies, source.refusal = visit.cookies(), ""
            run = save_run(source, findings, started_at, visit.bodies, asker)
    except (Superseded, OperationalError, InterfaceError):
        raise
    except PagelogError as error:
        if isinstance(error, LoginError) and error.rejected:
            mine(source).filter(revision=source.revision).update(refusal=storable(str(error)))
        return _fail(source, str(error), started_at, asker)
    except Exception as error:  # the edge of the job: a fault of ours must not leave a watch silent
        log.exception("The run of source %d failed", source.pk)
        return _fail(source, f"Pagelog itself failed, with {type(error).__name__}.", started_at, asker)
    update_tables(source, run)
    prune(source)
    return run


def _fail(source: Source, reason: str, started_at: datetime | None = None, asker: int | None = None) -> Run:
    stored = mine(source).filter(revision=source.revision).first()  # a save that failed has altered the one at hand
    return save_run(stored or source, failure(reason), started_at or timezone.now(), Bodies(), asker)
