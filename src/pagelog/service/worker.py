"""The scheduler. Each job gets a process, so that none can hold up or bring down the others."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
import time
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from pagelog.errors import UsageError
from pagelog.service.startup import CORE, Unavailable, start, upgrade, using_database

if TYPE_CHECKING:
    from pagelog.service.broker import Broker
    from pagelog.service.jobs import Job

SLOTS = 4
POLL_SECONDS = 1
START_SECONDS = 30
REST_SECONDS = 5  # before a job whose process died is started again
ORPHAN_SECONDS = 60  # past its time limit, when a job whose worker was killed ends itself

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Child:
    process: BaseProcess
    deadline: float
    lane: str | None

    def is_overdue(self) -> bool:
        return time.monotonic() > self.deadline


def get_ready(slots: int) -> Broker | None:
    """Migrate and join. A worker may well start while its servers do, so they are given a while."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            upgrade()
            return join_cluster(slots)
        except Unavailable as error:
            if time.monotonic() > deadline:
                raise
            log.warning("%s (trying again)", _first_line(error))
            time.sleep(REST_SECONDS)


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
        raise UsageError("PAGELOG_BROKER_URL needs Celery and Redis's client: pip install 'pagelog[celery]'") from None
    return Broker(settings.PAGELOG_BROKER_URL)


def work(stop: threading.Event, slots: int = SLOTS, broker: Broker | None = None) -> None:
    """Run what is due until `stop` is set. There are `slots` for runs and as many for the rest, so neither starves."""
    from pagelog.service import cluster

    pool = _Pool(slots, broker)
    try:
        while not stop.is_set():
            try:
                pool.turn()
            except DatabaseError as error:
                log.warning("The database cannot be used; trying again. %s", _first_line(error))
                connection.close()
                stop.wait(REST_SECONDS)
            if signs := pool.signs():
                wait(signs, POLL_SECONDS)
            else:
                stop.wait(POLL_SECONDS)
    finally:
        pool.close()
    cluster.report_stopped()
    connection.close()


class _Pool:
    def __init__(self, slots: int, broker: Broker | None) -> None:
        self.slots, self._broker = slots, broker
        self.children: dict[Job, _Child] = {}
        self._resting: dict[object, float] = {}
        self._context: Any = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
        self._context.set_forkserver_preload([f"{__package__}.worker_preload"])

    def turn(self) -> None:
        from pagelog.service import jobs

        now = time.monotonic()
        self._resting = {what: until for what, until in self._resting.items() if until > now}
        self._beat()
        self._reap()
        if self._broker:
            self._receive(self._broker)
        if queues := self._queues_with_room():
            taken = self.children.keys() | self._resting.keys()
            due = [job for job in jobs.due() + jobs.chores() if job.queue in queues and job not in taken]
            if not (self._broker and self._broker.send(due)):
                for job in due:
                    self._start(job)

    def signs(self) -> list[Any]:
        """What to wait on: the end of a job, or the arrival of one."""
        bells = [self._broker.bell(queue) for queue in self._queues_with_room()] if self._broker else []
        return [child.process.sentinel for child in self.children.values()] + bells

    def _beat(self) -> None:
        from pagelog.service import cluster
        from pagelog.service.hosts.locks import forget_idle

        if "beat" not in self._resting:
            cluster.report_alive(self.slots)
            forget_idle()
            self._resting["beat"] = time.monotonic() + cluster.BEAT_SECONDS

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
        lane = jobs.lane_of(job)  # a child that has yet to take its lease is known only here
        if lane and any(child.lane == lane for child in self.children.values()):
            return
        seconds = jobs.seconds_allowed(job)
        arguments = os.environ.get("DJANGO_SETTINGS_MODULE", CORE), tuple(job), seconds, log.level
        process = self._context.Process(target=_perform, args=arguments, name=f"pagelog {job.kind} {job.id}")
        process.start()
        self.children[job] = _Child(process, time.monotonic() + seconds, lane)

    def _reap(self) -> None:
        from pagelog.service import jobs

        for job, child in list(self.children.items()):
            overdue = child.process.is_alive() and child.is_overdue()
            if overdue:
                child.process.kill()
            elif child.process.is_alive():
                continue
            child.process.join()
            if job.kind == "chore" or child.process.exitcode:
                self._resting[job] = time.monotonic() + (jobs.CHORE_SECONDS if job.kind == "chore" else REST_SECONDS)
            elif self._broker:
                self._broker.forget(job)
            self.children.pop(job).process.close()
            if overdue:
                jobs.abandon(job)

    def close(self) -> None:
        """A job may be killed at any moment, and is then done again."""
        for child in self.children.values():
            child.process.terminate()
            child.process.join()


def _perform(settings_module: str, job: tuple[str, int], seconds: float, log_level: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to all; the parent ends its children
    if os.name == "posix":
        signal.alarm(int(seconds + ORPHAN_SECONDS))
    start(settings_module, migrate=False)
    if log_level:
        log_to_stderr(log_level)
    from pagelog.service import jobs

    try:
        jobs.perform(jobs.Job(*job))
    except DatabaseError as error:
        log.warning("The database failed, so a job will be done again. %s", _first_line(error))
        raise SystemExit(1) from None
    finally:
        connection.close()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    service = logging.getLogger(__package__)
    service.handlers, service.propagate = [handler], False
    service.setLevel(level)
    log.setLevel(level)
