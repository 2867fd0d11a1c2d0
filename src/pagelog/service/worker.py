"""The scheduler. Each job gets a process, so that none can hold up or bring down the others."""

from __future__ import annotations

import logging
import os
import threading
import time
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from pagelog.errors import Hint, PagelogError, UsageError
from pagelog.service.isolation import IsolatedProcess, ProcessDied, ProcessTimedOut
from pagelog.service.startup import CORE, Unavailable, start, upgrade, using_database

if TYPE_CHECKING:
    from pagelog.service.broker import Broker
    from pagelog.service.jobs import Job

SLOTS = 4
POLL_SECONDS = 1
START_SECONDS = 30
RETRY_SECONDS = 5  # before a job whose process died is started again

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _RunningJob:
    process: IsolatedProcess
    rate_limit_key: str | None


def migrate_and_join(slots: int) -> Broker | None:
    """Migrate, and join the cluster. It retries for a while, since the database and Redis may still be starting."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            upgrade()
            return join_cluster(slots)
        except Unavailable as error:
            if time.monotonic() > deadline:
                raise
            log.warning("%s (trying again)", _first_line(error))
            time.sleep(RETRY_SECONDS)


def join_cluster(slots: int, serves: bool = False) -> Broker | None:
    """With PAGELOG_BROKER_URL, check that this process fits in with the others. One that runs jobs gets the broker."""
    from pagelog.service import cluster

    if not settings.PAGELOG_BROKER_URL:
        return None
    with using_database():
        broker = _open_broker() if slots else None
        cluster.join(slots, serves)
    return broker


def _open_broker() -> Broker:
    try:
        from pagelog.service.broker import Broker
    except ModuleNotFoundError:
        hint = Hint("client: pip install 'pagelog[celery]'", replaces="client.")
        raise UsageError("PAGELOG_BROKER_URL needs Celery and Redis's client.", hint=hint) from None
    return Broker(settings.PAGELOG_BROKER_URL)


def work(stop: threading.Event, slots: int = SLOTS, broker: Broker | None = None) -> None:
    """Run what is due until `stop` is set. There are `slots` for runs and as many for the rest, so neither starves."""
    from pagelog.service import cluster

    pool = _Pool(slots, broker)
    try:
        while not stop.is_set():
            try:
                pool.poll()
            except DatabaseError as error:
                log.warning("The database cannot be used; trying again. %s", _first_line(error))
                connection.close()
                stop.wait(RETRY_SECONDS)
            if waitables := pool.waitables():
                wait(waitables, POLL_SECONDS)
            else:
                stop.wait(POLL_SECONDS)
    finally:
        pool.close()
    cluster.report_stopped()
    connection.close()


class _Pool:
    def __init__(self, slots: int, broker: Broker | None) -> None:
        self.slots, self._broker = slots, broker
        self.children: dict[Job, _RunningJob] = {}
        self._not_before: dict[object, float] = {}

    def poll(self) -> None:
        """Collect the jobs that have ended, and start those that are due."""
        from pagelog.service import jobs

        now = time.monotonic()
        self._not_before = {what: until for what, until in self._not_before.items() if until > now}
        self._heartbeat()
        self._reap()
        if self._broker:
            self._receive(self._broker)
        if queues := self._queues_with_room():
            taken = self.children.keys() | self._not_before.keys()
            due = [job for job in jobs.due() + jobs.maintenance_jobs() if job.queue in queues and job not in taken]
            if not (self._broker and self._broker.send(due)):
                for job in due:
                    self._start(job)

    def waitables(self) -> list[Any]:
        """Connections that become readable when a job ends or arrives."""
        inboxes = [self._broker.waitable(queue) for queue in self._queues_with_room()] if self._broker else []
        return [child.process.connection for child in self.children.values()] + inboxes

    def _heartbeat(self) -> None:
        from pagelog.service import cluster
        from pagelog.service.hosts.locks import delete_idle_hosts

        if "heartbeat" not in self._not_before:
            cluster.report_alive(self.slots)
            delete_idle_hosts()
            self._not_before["heartbeat"] = time.monotonic() + cluster.HEARTBEAT_SECONDS

    def _receive(self, broker: Broker) -> None:
        for queue in self._queues_with_room():
            while self._has_room(queue) and (job := broker.receive(queue)):
                self._start(job)

    def _queues_with_room(self) -> list[str]:
        from pagelog.service.jobs import QUEUES

        return [queue for queue in QUEUES if self._has_room(queue)]

    def _has_room(self, queue: str) -> bool:
        return sum(job.queue == queue for job in self.children) < self.slots

    def _start(self, job: Job) -> None:
        from pagelog.service import jobs

        if job in self.children or not self._has_room(job.queue):
            return
        rate_limit_key = jobs.rate_limit_key_of(job)  # a child that has yet to take its lease is known only here
        if rate_limit_key and any(child.rate_limit_key == rate_limit_key for child in self.children.values()):
            return
        seconds = jobs.seconds_allowed(job)
        perform = partial(_perform, os.environ.get("DJANGO_SETTINGS_MODULE", CORE), tuple(job), log.level)
        process = IsolatedProcess(preload=f"{__package__}.worker_preload", max_memory=None)
        self.children[job] = _RunningJob(process, rate_limit_key)
        process.submit(perform, seconds)

    def _reap(self) -> None:
        for job in [job for job, child in self.children.items() if child.process.connection.poll()]:
            self._finish(job, self.children.pop(job).process)

    def _finish(self, job: Job, process: IsolatedProcess) -> None:
        from pagelog.service import jobs

        succeeded = timed_out = False
        try:
            with process:
                succeeded = process.result()
        except (ProcessTimedOut, ProcessDied) as error:
            timed_out = isinstance(error, ProcessTimedOut)
        if job.kind == "maintenance" or not succeeded:
            self._not_before[job] = time.monotonic() + (
                jobs.MAINTENANCE_SECONDS if job.kind == "maintenance" else RETRY_SECONDS
            )
        elif self._broker:
            self._broker.forget(job)
        if timed_out:
            jobs.abandon(job)

    def close(self) -> None:
        """Kill the running jobs. That is safe at any moment, since they are then done again."""
        for child in self.children.values():
            child.process.close()


def _perform(settings_module: str, job: tuple[Any, ...], log_level: int) -> bool:
    """Do a job in its child process. False if it failed, and must be done again."""
    start(settings_module, migrate=False)
    if log_level:
        log_to_stderr(log_level)
    from pagelog.service import jobs

    try:
        jobs.perform(jobs.Job(*job))
    except DatabaseError as error:
        log.warning("The database failed, so a job will be done again. %s", _first_line(error))
        return False
    except PagelogError:
        log.exception("A job failed, and will be done again")
        return False
    finally:
        connection.close()
    return True


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    service = logging.getLogger(__package__)
    service.handlers, service.propagate = [handler], False
    service.setLevel(level)
    log.setLevel(level)
