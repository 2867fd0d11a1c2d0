"""Distributing jobs through Celery, so that each goes to one worker that has room for it.

Every worker sends what the database says is due. A message only names a job: one that is lost is sent again, and a
duplicate finds nothing to do.
"""

import hashlib
import logging
import ssl
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from celery import Celery
from kombu.exceptions import KombuError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from pagelog.errors import UsageError
from pagelog.service.cluster import shared_random_value
from pagelog.service.jobs import MAINTENANCE_SECONDS, QUEUES, Job
from pagelog.service.startup import Unavailable

TASK = "pagelog.perform"
MOST_QUEUED = 32  # in a queue. The rest wait in the database, which knows their order
RESEND_SECONDS = 15
TIMEOUT_SECONDS = 5
RETRY_SECONDS = 5  # after Redis has failed

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, url: str) -> None:
        self._prefix = f"pagelog-{hashlib.sha256(shared_random_value('installation').encode()).hexdigest()[:12]}"
        self._redis = _connect(url)
        self._sender = _celery(url)
        self._consumers = {queue: _Consumer(url, self._name(queue)) for queue in QUEUES}
        self._failed_at: float | None = None

    def send(self, jobs: Sequence[Job]) -> bool:
        """Queue the jobs that were not sent lately. Returns False while Redis cannot be used."""
        if self._failed_at and time.monotonic() - self._failed_at < RETRY_SECONDS:
            return False
        try:
            for queue in QUEUES:
                self._top_up(self._name(queue), [job for job in jobs if job.queue == queue])
        except (RedisError, KombuError, OSError) as error:
            if not self._failed_at:
                log.warning("Redis cannot be used, so jobs are taken straight from the database. %s", error)
            self._failed_at = time.monotonic()
            return False
        if self._failed_at:
            log.warning("Redis is back.")
        self._failed_at = None
        return True

    def receive(self, queue: str) -> Job | None:
        """Take a job that has arrived, or else ask for one and return None. Call it only with room for a job."""
        return self._consumers[queue].receive()

    def waitable(self, queue: str) -> Any:
        """A connection that becomes readable when a job arrives, for `multiprocessing.connection.wait`."""
        return self._consumers[queue].inbox

    def forget(self, job: Job) -> None:
        """Allow a job that has ended to be sent again as soon as it is next due."""
        if not self._failed_at and job.kind != "maintenance":
            with suppress(RedisError):  # then the key expires
                self._redis.delete(self._name(*job))

    def _top_up(self, queue: str, jobs: Sequence[Job]) -> None:
        room = MOST_QUEUED - self._redis.llen(queue)
        for job in jobs:
            seconds = MAINTENANCE_SECONDS if job.kind == "maintenance" else RESEND_SECONDS
            if room <= 0:
                return
            if self._redis.set(self._name(*job), "", nx=True, ex=seconds):
                self._sender.send_task(TASK, tuple(job), queue=queue, retry=False)
                room -= 1

    def _name(self, *parts: object) -> str:
        """A Redis key with this installation's prefix, since installations may share a Redis."""
        return ".".join(map(str, (self._prefix, *parts)))


class _Consumer:
    """A Celery worker on one queue, in a thread. Its task passes the job on, and blocks until another is wanted."""

    def __init__(self, url: str, queue: str) -> None:
        self._url, self._queue = url, queue
        self.inbox, self._sender = Pipe(duplex=False)
        self._wanted = threading.Semaphore(0)
        self._holding = False  # whether the task has passed its job on, and waits
        self._thread: threading.Thread | None = None

    def receive(self) -> Job | None:
        if self.inbox.poll():
            self._holding = True
            return Job(*self.inbox.recv())
        if self._holding:
            self._holding = False
            self._wanted.release()
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._consume, name=self._queue, daemon=True)
            self._thread.start()
        return None

    def _consume(self) -> None:
        def perform(kind: str, pk: int) -> None:
            self._sender.send((str(kind), int(pk)))
            self._wanted.acquire()

        celery = _celery(self._url)
        celery.set_current()
        celery.task(perform, name=TASK, shared=False, lazy=False)
        alone = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
        celery.WorkController(queues=[self._queue], pool="solo", concurrency=1, use_eventloop=False, **alone).start()


def _connect(url: str) -> Redis:
    try:
        if not url.startswith(("redis://", "rediss://")):
            raise ValueError
        timeouts: dict[str, Any] = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
        redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
        redis.ping()
    except (ValueError, TypeError):
        raise UsageError("PAGELOG_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0, or rediss://") from None
    except RedisError as error:
        raise Unavailable(f"The Redis of PAGELOG_BROKER_URL cannot be used: {error}") from error
    return redis


def _celery(url: str) -> Celery:
    logging.getLogger("celery").setLevel(logging.ERROR)  # it would give a traceback for each lost connection
    celery = Celery("pagelog", set_as_current=False, fixups=[])
    celery.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        # Left to itself, Celery checks no certificate.
        broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED}
        if url.startswith("rediss:") and "ssl_" not in url
        else None,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={
            "ack_emulation": False,  # nothing need be delivered again
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,
        },
        accept_content=["json"],
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return celery
