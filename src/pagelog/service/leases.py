"""Leases, by which one process at a time works on a source or a target, though any may be killed or stall.

A lease expires unless its holder renews it. Each lease raises the row's fencing token, `fence`, so a holder that lost
its lease finds out before it writes.
"""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection, models
from django.utils import timezone

from pagelog.errors import PagelogError
from pagelog.service.models.leased import Leased

LENGTH = timedelta(seconds=60)
RENEWALS = 4  # in one length


class Busy(PagelogError):
    """Another process has the lease."""


class Superseded(PagelogError):
    """The lease went to another process, or the watch was edited or removed. Nothing may be written."""


def process_name(pid: int | None = None) -> str:
    """Containers may share a host name, so it also names the namespace in which the process id counts."""
    namespace = 0
    with suppress(OSError):
        namespace = os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116
    return f"{socket.gethostname()}/{namespace}/{pid or os.getpid()}"


def has_died(name: str) -> bool:
    """Whether a process is known to have ended. One on another machine never is: its leases must expire."""
    pid = name.rpartition("/")[2]
    if os.name != "posix" or not pid.isdecimal() or name != process_name(int(pid)):
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def is_held(row: Leased) -> bool:
    return row.leased_until is not None and row.leased_until > timezone.now() and not has_died(row.leased_by)


def leased_row(row: Leased) -> models.QuerySet[Any]:
    """A query that matches the row only while this lease on it holds."""
    return type(row)._default_manager.filter(pk=row.pk, fence=row.fence)


def require_lease(row: Leased) -> None:
    """Raise Superseded if the lease is lost. Long work calls it, so that it does not go on beside the new holder's."""
    if not leased_row(row).exists():
        raise Superseded("The watch was removed, or taken over by another process, while it ran. Nothing was stored.")


@contextmanager
def lease(row: Leased) -> Iterator[None]:
    """Hold the lease on a row that has just been read. Raises Busy if another process holds it, or has since then."""
    taken = {"fence": row.fence + 1, "leased_until": timezone.now() + LENGTH, "leased_by": process_name()}
    if is_held(row) or not leased_row(row).filter(leased_until=row.leased_until).update(**taken):
        raise Busy("Another process is working on it now.")
    row.fence += 1
    done = threading.Event()
    renewer = threading.Thread(target=_renew, args=(row, done), daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(DatabaseError):  # then it expires
            leased_row(row).update(leased_until=None, leased_by="")


def _renew(row: Leased, done: threading.Event) -> None:
    while not done.wait(LENGTH.total_seconds() / RENEWALS):
        with suppress(DatabaseError):  # the database may be back by the next renewal
            leased_row(row).update(leased_until=timezone.now() + LENGTH)
        connection.close()
