"""Finding the jobs that are due, and doing them. The database decides, so a job may safely be sent twice or lost."""

import logging
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from django.utils.module_loading import import_string

from pagelog.export.terminal import printable
from pagelog.fetch.politeness import rate_limit_key
from pagelog.service.alerts.delivery import deliver, pending
from pagelog.service.alerts.formatting import describe_run
from pagelog.service.cluster import live_processes
from pagelog.service.hosts.locks import closed_hosts
from pagelog.service.leases import Busy, Superseded, is_held
from pagelog.service.models import Source, Target

QUEUES = ("runs", "other")  # each has a worker's slots to itself, so that neither starves
MAINTENANCE_SECONDS = 60
MOST_DUE = 1000
GRACE_SECONDS = 60  # past a run's own limit, for it to store what it has
OTHER_SECONDS = 15 * 60
_LEASE = ("leased_until", "leased_by")

log = logging.getLogger(__name__)


class Job(NamedTuple):
    kind: str  # run, deliver or maintenance
    id: int  # of the source or the target, or the function's index in PAGELOG_MAINTENANCE

    @property
    def queue(self) -> str:
        return QUEUES[self.kind != "run"]


def due() -> list[Job]:
    """The deliveries and then the runs that are due, the longest overdue first. See also `maintenance_jobs`."""
    waiting = pending().filter(next_attempt_at__lte=timezone.now()).values("target")
    targets = Target.objects.filter(pk__in=waiting).only(*_LEASE).order_by("pk")[:MOST_DUE]
    return [Job("deliver", target.pk) for target in targets if not is_held(target)] + _due_runs()


def maintenance_jobs() -> list[Job]:
    return [Job("maintenance", place) for place in range(len(settings.PAGELOG_MAINTENANCE))]


def _due_runs() -> list[Job]:
    """At most one run for each host. So a slow host takes up one slot, and one that asked for a wait takes none."""
    now = timezone.now()
    running = [
        source for source in Source.objects.filter(leased_until__gt=now).only("host", *_LEASE) if is_held(source)
    ]
    taken = {rate_limit_key(source.host) for source in running} | set(closed_hosts().values_list("name", flat=True))
    overdue = Source.objects.filter(watches__paused=False, watches__next_run_at__lte=now)
    jobs = []
    for pk, host, _ in (
        overdue.values_list("pk", "host").annotate(since=Min("watches__next_run_at")).order_by("since", "pk")
    ):
        if (name := rate_limit_key(host)) not in taken:
            taken.add(name)
            jobs.append(Job("run", pk))
    return jobs[:MOST_DUE]


def rate_limit_key_of(job: Job) -> str | None:
    """The host that a run's rate limit counts against. Runs with the same one take turns."""
    hosts = Source.objects.filter(pk=job.id).values_list("host", flat=True) if job.kind == "run" else []
    return next(map(rate_limit_key, hosts), None)


def perform(job: Job) -> None:
    """Do a job, unless it is done or being done. It may have come through JSON, as a list."""
    kind, pk = job
    with suppress(Busy, Superseded):
        if kind == "maintenance":
            import_string(settings.PAGELOG_MAINTENANCE[pk])()
        elif kind == "deliver":
            if pending().filter(target=pk, next_attempt_at__lte=timezone.now()).exists():
                for target in Target.objects.filter(pk=pk):
                    deliver(target)
        elif source := Source.objects.filter(pk=pk).first():
            from pagelog.service.runs.runner import run_if_due

            if run := run_if_due(source):
                names = ", ".join(source.watches.values_list("name", flat=True)[:1])
                log.info("%s", printable(f"{names}: {describe_run(run)}"))


def seconds_allowed(job: Job) -> float:
    """The job's time limit. After it, the job's process should be killed and `abandon` called."""
    from pagelog.service.runs.limits import seconds_for

    source = Source.objects.filter(pk=job.id).only("trusted").first() if job.kind == "run" else None
    return seconds_for(source) + GRACE_SECONDS if source else OTHER_SECONDS


def abandon(job: Job) -> None:
    from pagelog.service.runs.runner import give_up

    if job.kind == "run" and (source := Source.objects.filter(pk=job.id).first()):
        with suppress(Busy, Superseded):
            give_up(source, "The run went past its time limit, and was stopped.")


def tick() -> None:
    """Do all that is due in this process, one job after another, and then the maintenance."""
    done: set[Job] = set()
    while waiting := [job for job in due() if job.kind == "run" and job not in done]:
        done.update(waiting)
        for job in waiting:
            perform(job)
    for job in [job for job in due() if job.kind == "deliver"] + maintenance_jobs():
        perform(job)


def worker_alive() -> bool:
    return any(process.slots for process in live_processes())
