"""Whole pages at a million records in SQLite: the milliseconds from the request to the last byte of its HTML."""

import os
import statistics
import tempfile
import time

from benchmarks.measure import report
from benchmarks.search import fill
from pagelog.service.startup import start
from pagelog.service.web.server import SETTINGS

PAGES = {
    "Search page, ms: a common word": "/search?q=lamp",
    "Search page, ms: a rare word": "/search?q=w9000x",
    "Search page, ms: a word, a currency and a price range": "/search?q=lamp&min=20&max=200&currency=EUR",
    "Search page, ms: a narrow price range in a rare currency": "/search?min=20&max=21&currency=CHF",
    "Records page of a watch of 50,000, ms: the first": "/watches/10",
    "Records page of a watch of 50,000, ms: the last": "/watches/10?page=1000",
    "Records page of a watch of 50,000, ms: sorted by price": "/watches/10?sort=-price",
    "Records page of a watch of 50,000, ms: sorted by title": "/watches/10?sort=title",
    "Records page of a watch of 50,000, ms: a rare word": "/watches/10?q=w900x",
    "Records page of a watch of 50,000, ms: a common word, sorted": "/watches/10?q=lamp&sort=price",
    "Records page of a watch of 50,000, ms: filtered, sorted": "/watches/10?field=price&test=<&value=20&sort=price",
    "List of watches, ms": "/",
}


def measure() -> None:
    from django.test import Client

    from pagelog.service.models import Watch
    from pagelog.service.watches.owners import operator

    fill(operator())
    Watch.objects.update(schedule="12h", zone="UTC")
    browser = Client(headers={"Host": "127.0.0.1"})
    browser.force_login(operator())
    for what, path in PAGES.items():
        times = []
        for _ in range(7):
            begun = time.perf_counter()
            answer = browser.get(path)
            times.append(time.perf_counter() - begun)
        assert b'class="main' in answer.content, f"{path} shows no row"
        report(what, 1000 * statistics.median(times), at_most=200)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PAGELOG_HOME": home, "PAGELOG_DATABASE_URL": ""}
        start(SETTINGS)
        measure()
