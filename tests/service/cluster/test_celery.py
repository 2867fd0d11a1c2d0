"""A real worker on a Redis of its own. `benchmarks/faults.py` does the same at size, with more faults."""

import subprocess
import sys
import threading

from redis import Redis as Client

from pagelog.service.models import Version
from pagelog.service.watches import editing
from tests.own_servers import Redis, require_installed
from tests.service.sites import watching

PATIENCE = 90


def test_jobs_go_through_celery_before_and_after_redis_is_restarted(environment, owner, site, hook):
    require_installed()
    watch, delivered = watching(owner, site, targets=[hook.target]), threading.Semaphore(0)
    take = hook.routes["/hook/t0ken"]
    hook.routes["/hook/t0ken"] = lambda seen: (take(seen), delivered.release())[0]

    def change(sku):
        site.add(sku)
        editing.request_run(watch)
        assert delivered.acquire(timeout=PATIENCE)

    def messages():
        with Client.from_url(redis.url) as client:
            return client.info("commandstats")["cmdstat_lpush"]["calls"]

    command = [sys.executable, "-m", "pagelog", "worker"]
    with Redis() as redis:
        worker = subprocess.Popen(command, env=environment | {"PAGELOG_BROKER_URL": redis.url}, stderr=-1, text=True)
        watchdog = threading.Timer(3 * PATIENCE, worker.kill)
        watchdog.start()
        try:
            change("before")
            assert messages() >= 2
            redis.crash()
            change("without")
            redis.start()
            said = "".join(iter(lambda: "" if "Redis is back" in (line := worker.stderr.readline()) else line, ""))
            change("after")
            assert messages() >= 2
        finally:
            watchdog.cancel()
            worker.terminate()
            rest = worker.communicate()[1]
    assert [alert["key"] for alert in hook.alerts] == ["before", "without", "after"] and Version.objects.count() == 15
    assert worker.returncode == 0 and "straight from the database" in said
    assert "Traceback" not in said + rest and redis.password not in said + rest
