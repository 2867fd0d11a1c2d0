"""What is due, and doing it. The database says what is due, so a job may be handed out twice or get lost."""

import logging
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from django.utils.module_loading import import_string

from pagelog.export.terminal import printable
from pagelog.fetch.politeness import lane
from pagelog.service.alerts.delivery import deliver, pending
from pagelog.service.alerts.formatting import describe_run
from pagelog.service.cluster import living
from pagelog.service.hosts.locks import closed
from pagelog.service.leases import Busy, Superseded, is_held
from pagelog.service.models import Source, Target

QUEUES = ("runs", "errands")  # each has a worker's slots to itself, so that neither starves
CHORE_SECONDS = 60
MOST_DUE = 1000
GRACE_SECONDS = 60  # past a run's own limit, for it to store what it has
OTHER_SECONDS = 15 * 60
_LEASE = ("leased_until", "leased_by")

log = logging.getLogger(__name__)


class Job(NamedTuple):
    kind: str  # run, deliver or chore
    id: int  # of the source or the target, or the chore's place in PAGELOG_CHORES

    @property
    def queue(self) -> str:
        return QUEUES[self.kind != "run"]


def due() -> list[Job]:
    """Deliveries first, then runs, the longest overdue first. Chores are not among them: see `chores`."""
    waiting = pending().filter(next_attempt_at__lte=timezone.now()).values("target")
    targets = Target.objects.filter(pk__in=waiting).only(*_LEASE).order_by("pk")[:MOST_DUE]
    return [Job("deliver", target.pk) for target in targets if not is_held(target)] + _due_runs()


def chores() -> list[Job]:
    return [Job("chore", place) for place in range(len(settings.PAGELOG_CHORES))]


def _due_runs() -> list[Job]:
    """One run at a time for each host. So a slow host takes up one slot, and one that asked for a wait none."""
    now = timezone.now()
    running = [
        source for source in Source.objects.filter(leased_until__gt=now).only("host", *_LEASE) if is_held(source)
    ]
    taken = {lane(source.host) for source in running} | set(closed().values_list("name", flat=True))
    overdue = Source.objects.filter(watches__paused=False, watches__next_run_at__lte=now)
    jobs = []
    for pk, host, _ in (
        overdue.values_list("pk", "host").annotate(since=Min("watches__next_run_at")).order_by("since", "pk")
    ):
        if (name := lane(host)) not in taken:
            taken.add(name)
            jobs.append(Job("run", pk))
    return jobs[:MOST_DUE]


def lane_of(job: Job) -> str | None:
    """Runs in one lane take turns."""
    hosts = Source.objects.filter(pk=job.id).values_list("host", flat=True) if job.kind == "run" else []
    return next(map(lane, hosts), None)


def perform(job: Job) -> None:
    """Do a job, unless it is done or being done. It may have come through JSON, as a list."""
    kind, pk = job
    with suppress(Busy, Superseded):
        if kind == "chore":
            import_string(settings.PAGELOG_CHORES[pk])()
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
    """After this long, the job's process should be killed and `abandon` called."""
    from pagelog.service.runs.limits import seconds_for

    source = Source.objects.filter(pk=job.id).only("trusted").first() if job.kind == "run" else None
    return seconds_for(source) + GRACE_SECONDS if source else OTHER_SECONDS


def abandon(job: Job) -> None:
    from pagelog.service.runs.runner import give_up

    if job.kind == "run" and (source := Source.objects.filter(pk=job.id).first()):
        with suppress(Busy, Superseded):
            give_up(source, "The run went past its time limit, and was stopped.")


def tick() -> None:
    """Do all that is due in this process, one job after another, and then the chores."""
    done: set[Job] = set()
    while waiting := [job for job in due() if job.kind == "run" and job not in done]:
        done.update(waiting)
        for job in waiting:
            perform(job)
    for job in [job for job in due() if job.kind == "deliver"] + chores():
        perform(job)


def worker_alive() -> bool:
    return any(process.slots for process in living())
