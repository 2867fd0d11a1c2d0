"""Many watches on three Celery workers, while workers are killed and Redis and PostgreSQL are restarted.

    python -m benchmarks.faults [WATCHES]

It starts servers of its own on loopback, and removes them. It fails unless nothing is lost or doubled.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.measure import report
from tests.fetch.server import Server
from tests.own_servers import PostgreSQL, Redis, installed

WORKERS, SLOTS, HOSTS = 3, 2, 20
FAULTS = ["worker", "redis", "worker", "postgresql", "worker's parent", "both servers"] * 2
OUTAGE_SECONDS = 3
STALL_SECONDS = 240  # with no progress. A lease and a delivery's first two retries fit in it
WRAPPER = """
page(S, X)  <- getDocument(S = $1, X)
item(S, X)  <- page(_, S), subelem(S, css("li"), X)
sku(S, X)   <- item(_, S), subelem(S, css("code"), X)
price(S, X) <- item(_, S), subelem(S, css("b"), X)
@key item: sku
@field price: integer
"""


def page(prices):
    return "<h1>Goods</h1><ul>" + "".join(f"<li><code>{sku}</code> <b>{price}</b>" for sku, price in prices.items())


class Workers:
    """Each is a process group with a home of its own, as a machine would be."""

    def __init__(self, folder):
        self.folder, self.groups = folder, []
        self.processes = [self.start(number) for number in range(WORKERS)]

    def start(self, number):
        command = [sys.executable, "-m", "pagelog", "worker", "--slots", str(SLOTS)]
        home = {"PAGELOG_HOME": str(self.folder / f"home-{number}"), "TMPDIR": str(self.folder)}
        with (self.folder / "workers.log").open("a") as log:
            process = subprocess.Popen(command, env=os.environ | home, stderr=log, start_new_session=True)
        self.groups.append(process.pid)
        return process

    def kill(self, number, with_its_jobs):
        (os.killpg if with_its_jobs else os.kill)(self.processes[number].pid, signal.SIGKILL)
        self.processes[number].wait()
        self.processes[number] = self.start(number)

    def close(self):
        for group in self.groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        for process in self.processes:
            process.wait()


def add_watches(count, sites, hook):
    """Each has had its first run, and is not due."""
    from pagelog.service.runs.runner import run_now
    from pagelog.service.watches import editing
    from pagelog.service.watches.owners import operator

    owner, pages = operator(), {}
    for number, site in zip(range(count), cycle(sites)):
        name, path = f"w{number}", f"/{number}"
        site.routes[path] = page({"a": 10, "b": 20, "c": 30})
        run_now(editing.add(owner, name, site.url(path), wrapper=WRAPPER, targets=[hook.url()], trusted=True))
        pages[name] = site, path
    return pages


def plant(pages):
    """One changed price and one new record for each watch, which is then made due."""
    from django.utils import timezone

    from pagelog.service.models import Watch

    planted = set()
    for number, (name, (site, path)) in enumerate(pages.items()):
        site.routes[path] = page({"a": 10, "b": 1000 + number, "c": 30, "d": 5000 + number})
        planted |= {(name, "changed", "b", 1000 + number), (name, "new", "d", 5000 + number)}
    Watch.objects.update(next_run_at=timezone.now())
    return planted


def jobs_left():
    from django.db import connection
    from django.utils import timezone

    from pagelog.service.alerts.delivery import pending
    from pagelog.service.models import Watch

    try:
        return 2 * Watch.objects.filter(next_run_at__lte=timezone.now()).count() + pending().count()
    finally:
        connection.close()


def restart(*servers):
    for server in servers:
        server.crash()
    time.sleep(OUTAGE_SECONDS)
    for server in servers:
        server.start()


def see_through(workers, postgresql, redis):
    """The faults are spread over the work by its progress, so each strikes while jobs are under way."""
    choose = partial(random.Random(0).randrange, WORKERS)
    strikes = {
        "worker": lambda: workers.kill(choose(), with_its_jobs=True),
        "worker's parent": lambda: workers.kill(choose(), with_its_jobs=False),
        "redis": partial(restart, redis),
        "postgresql": partial(restart, postgresql),
        "both servers": partial(restart, redis, postgresql),
    }
    total = least = jobs_left()
    struck, moved_at = 0, time.monotonic()
    while (left := jobs_left()) and time.monotonic() - moved_at < STALL_SECONDS:
        if left < least:
            least, moved_at = left, time.monotonic()
            if struck < len(FAULTS) and 1 - left / total > (struck + 1) / (len(FAULTS) + 2):
                print(f"{left:>6} jobs left: {FAULTS[struck]}", file=sys.stderr, flush=True)
                strikes[FAULTS[struck]]()
                struck += 1
        time.sleep(0.5)
    return struck


def losses(planted, hook):
    from pagelog.service.models import Alert, Run, Version

    versions = Version.objects.exclude(kind=Version.Kind.BASELINE, record__key__in="abc")
    columns = "record__source__watches__name", "kind", "record__key", "data"
    stored = Counter((*row[:3], row[3]["price"]) for row in versions.values_list(*columns))
    ids = defaultdict(list)
    for post in (json.loads(seen.body) for seen in hook.seen):
        for alert in post["alerts"]:
            ids[post["watch"], alert["kind"], alert["key"], (alert["new"] or {}).get("price")].append(alert["id"])
    known = {str(uid) for uid in Alert.objects.values_list("uid", flat=True)}
    report("Alerts that arrived more than once, with the same id", sum(len(each) > 1 for each in ids.values()))
    return {
        "Planted changes that were not stored": len(planted - set(stored)),
        "Changes that were stored twice, or never planted": stored.total() - len(planted & set(stored)),
        "Alerts that did not arrive": len(planted - set(ids)),
        "Alerts that arrived, but were never planted": len(set(ids) - planted),
        "Alerts whose id changed": sum(len(set(each)) > 1 or each[0] not in known for each in ids.values()),
        "Runs that failed": Run.objects.exclude(outcome__in=["baseline", "changed"]).count(),
    }


def main(count):
    if not installed():
        print("skipped: it needs PostgreSQL and Redis installed (.ci/servers installs them)")
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagelog-faults-")))
        postgresql, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        os.environ.update(PAGELOG_HOME=str(folder), PAGELOG_DATABASE_URL=postgresql.url, PAGELOG_BROKER_URL=redis.url)
        from pagelog.service.startup import start

        start("pagelog.service.web.settings")
        sites = [stack.enter_context(Server()) for _ in range(HOSTS)]
        hook = stack.enter_context(Server({"/": "ok"}))
        planted = plant(add_watches(count, sites, hook))
        began, workers = time.monotonic(), Workers(folder)
        stack.callback(workers.close)
        faults = see_through(workers, postgresql, redis)

        print(f"{count:,} watches, {len(planted):,} planted changes, {WORKERS} workers, {faults} faults")
        report("Seconds until all was delivered", round(time.monotonic() - began))
        found = losses(planted, hook)
        found["Workers that ended by themselves"] = sum(each.poll() is not None for each in workers.processes)
        found["Tracebacks in the workers' logs"] = (log := (folder / "workers.log").read_text()).count("Traceback")
        for what, figure in found.items():
            report(what, figure, at_most=0)
        if any(found.values()):
            sys.exit("\n".join(line for line in log.splitlines() if " changed" not in line)[-8000:] or 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("watches", type=int, nargs="?", default=1000)
    main(parser.parse_args().watches)
