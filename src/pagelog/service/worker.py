"""The scheduler of one machine. Each job gets a process, so that none can hold up or bring down the others."""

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

from django.db import Error as DatabaseError
from django.db import connection

from pagelog.service.startup import CORE, start

if TYPE_CHECKING:
    from pagelog.service.jobs import Job

POLL_SECONDS = 1
BEAT_SECONDS = 15
CHORE_SECONDS = 60
REST_SECONDS = 5  # before a job whose process died is started again

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Child:
    process: BaseProcess
    deadline: float
    lane: str | None

    def is_overdue(self) -> bool:
        return time.monotonic() > self.deadline


def work(stop: threading.Event, slots: int = 4) -> None:
    """Run what is due until `stop` is set. There are `slots` for runs and as many for the rest, so neither starves."""
    from pagelog.service import jobs

    pool = _Pool(slots)
    try:
        while not stop.is_set():
            try:
                pool.turn()
            except DatabaseError as error:
                log.warning("The database cannot be used; trying again. %s", str(error).strip())
                connection.close()
                stop.wait(REST_SECONDS)
            if pool.children:
                wait([child.process.sentinel for child in pool.children.values()], POLL_SECONDS)
            else:
                stop.wait(POLL_SECONDS)
    finally:
        pool.close()
    jobs.report_stopped()
    connection.close()


class _Pool:
    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.children: dict[Job, _Child] = {}
        self._resting: dict[object, float] = {}
        self._context: Any = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
        self._context.set_forkserver_preload([f"{__package__}.preloaded"])

    def turn(self) -> None:
        from pagelog.service import jobs

        now = time.monotonic()
        self._resting = {what: until for what, until in self._resting.items() if until > now}
        if "beat" not in self._resting:
            jobs.report_alive()
            self._resting["beat"] = now + BEAT_SECONDS
        self._reap()
        for job in jobs.due() + jobs.chores():
            alike = sum((other.kind == "run") == (job.kind == "run") for other in self.children)
            if alike < self.slots and job not in self.children and job not in self._resting:
                self._start(job)

    def _start(self, job: Job) -> None:
        from pagelog.service import jobs

        lane = jobs.lane_of(job)  # a child that has yet to take its lease is known only here
        if lane and any(child.lane == lane for child in self.children.values()):
            return
        deadline = time.monotonic() + jobs.seconds_allowed(job)
        arguments = os.environ.get("DJANGO_SETTINGS_MODULE", CORE), tuple(job), log.level
        process = self._context.Process(target=_perform, args=arguments, name=f"pagelog {job.kind} {job.id}")
        process.start()
        self.children[job] = _Child(process, deadline, lane)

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
                self._resting[job] = time.monotonic() + (CHORE_SECONDS if job.kind == "chore" else REST_SECONDS)
            self.children.pop(job).process.close()
            if overdue:
                jobs.abandon(job)

    def close(self) -> None:
        """A job may be killed at any moment, and is then done again."""
        for child in self.children.values():
            child.process.terminate()
            child.process.join()


def _perform(settings_module: str, job: tuple[str, int], log_level: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to all; the parent ends its children
    start(settings_module, migrate=False)
    if log_level:
        log_to_stderr(log_level)
    from pagelog.service import jobs

    try:
        jobs.perform(jobs.Job(*job))
    except DatabaseError as error:
        log.warning("The database failed, so a job will be done again. %s", str(error).strip())
        raise SystemExit(1) from None
    finally:
        connection.close()


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    service = logging.getLogger(__package__)
    service.handlers, service.propagate = [handler], False
    service.setLevel(level)
    log.setLevel(level)
