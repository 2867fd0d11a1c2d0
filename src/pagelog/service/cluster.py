"""The installation's live processes, their heartbeats, and the settings that must be equal on all machines."""

import hashlib
import os
import secrets
import threading
import time
from contextlib import suppress
from datetime import timedelta
from importlib.metadata import version
from urllib.parse import urlsplit

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from pagelog.errors import PagelogError, UsageError
from pagelog.service.leases import has_died, process_name
from pagelog.service.models import Setting, Worker

HEARTBEAT_SECONDS = 15
DEAD_AFTER = timedelta(seconds=60)  # with no heartbeat
MOST_SKEW_SECONDS = 5
_CLOCKS = {"postgresql": "extract(epoch FROM clock_timestamp())", "mysql": "unix_timestamp(now(6))"}


def shared_random_value(name: str) -> str:
    """A random text that is made once and kept in the database, so that every process gets the same."""
    return str(Setting.objects.get_or_create(name=name, defaults={"value": secrets.token_urlsafe(48)})[0].value)


def join(slots: int, serves: bool = False) -> None:
    """Register this process, unless a live one is set up differently. Of two that start at once, the later fails."""
    _check_clock()
    terms = _setting_digests(serves)
    me = _report(slots=slots, terms=terms)
    for other in live_processes():
        differing = [name for name, digest in terms.items() if other.terms.get(name, digest) != digest]
        if differing and other.pk < me.pk:
            report_stopped()
            raise UsageError(
                f"{' and '.join(differing)} must be the same on all machines, but {other.name.partition('/')[0]} runs "
                "with another. To change it, stop all of Pagelog's processes first."
            )


def _setting_digests(serves: bool) -> dict[str, str]:
    from pagelog.fetch.guard import allowed_hosts
    from pagelog.fetch.politeness import is_loopback

    public = not is_loopback(urlsplit(settings.PAGELOG_BASE_URL).hostname or "localhost")
    values = {
        "Pagelog's version": version("pagelog"),
        "PAGELOG_BASE_URL": settings.PAGELOG_BASE_URL if public else "",
        "PAGELOG_ALLOW_HOSTS": sorted(allowed_hosts(())),
        # Each machine may have a relay of its own, but all or none must have one.
        "PAGELOG_EMAIL_URL (set or not)": bool(settings.PAGELOG_EMAIL_URL),
        "PAGELOG_EMAIL_FROM": os.environ.get("PAGELOG_EMAIL_FROM", ""),
    } | ({"PAGELOG_SECRET_KEY": settings.SECRET_KEY} if serves else {})
    return {name: hashlib.sha256(repr(value).encode()).hexdigest()[:16] for name, value in values.items()}


def _check_clock() -> None:
    """Refuse a clock that differs from the database's, since leases and delays use each machine's own."""
    if connection.vendor not in _CLOCKS:
        return
    with connection.cursor() as cursor:
        before = time.time()
        cursor.execute(f"SELECT {_CLOCKS[connection.vendor]}")
        theirs = float(cursor.fetchone()[0])
    if (skew := max(before - theirs, theirs - time.time())) > MOST_SKEW_SECONDS:
        raise PagelogError(f"This machine's clock is {skew:,.0f} s from the database's. Keep both right, with NTP.")


_reported: dict[str, object] = {}  # what this process has reported, for when its row must be made anew


def _report(**facts: object) -> Worker:
    _reported.update(facts)
    return Worker.objects.update_or_create(name=_name(), defaults=_reported | {"seen_at": timezone.now()})[0]


def report_alive(slots: int) -> None:
    _report(slots=slots)
    Worker.objects.filter(seen_at__lt=timezone.now() - DEAD_AFTER).delete()


def report_stopped() -> None:
    with suppress(DatabaseError):  # then its heartbeat expires
        Worker.objects.filter(name=_name()).delete()


def send_heartbeats(stop: threading.Event) -> None:
    """Report a process that runs no jobs as alive, until `stop` is set."""
    while not stop.wait(HEARTBEAT_SECONDS):
        with suppress(DatabaseError):  # it may be back by the next heartbeat
            report_alive(slots=0)
        connection.close()
    report_stopped()


def live_processes() -> list[Worker]:
    recent = Worker.objects.filter(seen_at__gte=timezone.now() - DEAD_AFTER).order_by("pk")
    return [process for process in recent if not has_died(process.name)]


def _name() -> str:
    return process_name()[-255:]
