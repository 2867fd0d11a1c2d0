"""A watch's runs: how they grow with the records, and what one costs when nothing changed."""

import multiprocessing
import statistics
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.measure import report
from benchmarks.scratch import scratch_service

PER_PAGE = 50
WRAPPER = """
page(S, X)  <- getDocument(S = $1, X)
page(S, X)  <- next(_, S), getDocumentOfHref(S, X)
next(S, X)  <- page(_, S), subelem(S, css("a.next"), X)
item(S, X)  <- page(_, S), subelem(S, css("li.item"), X)
title(S, X) <- item(_, S), subelem(S, css("h2"), X)
link(S, X)  <- item(_, S), subatt(S, css("a"), href, X)
price(S, X) <- item(_, S), subelem(S, css(".price"), X)
@hide next
@field link: url
@field price: money
"""


def listing(count: int, page: int, turn: int) -> bytes:
    """At each turn, one price in a hundred changes."""
    cards = "".join(
        f'<li class="item"><h2><a href="/item/{n}">Brass lamp, model {n}</a></h2>'
        f'<b class="price">£{20 + n % 80 + turn * (n % 100 == 0)}.50</b>'
        for n in range(page * PER_PAGE, (page + 1) * PER_PAGE)
    )
    more = f'<a class="next" href="{page + 1}">Next</a>' * ((page + 1) * PER_PAGE < count)
    return f"<!doctype html><header><h1>Lamps</h1></header><ul>{cards}</ul>{more}<footer>Since 1990</footer>".encode()


def serve(port: Any, turn: Any) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            """The path is /COUNT/etags-or-plain/PAGE."""
            parts = self.path.split("/")[1:]
            body = listing(int(parts[0]), int(parts[2]), turn.value) if len(parts) == 3 else b""
            etag = f'"{zlib.crc32(body)}"'
            unchanged = self.headers["If-None-Match"] == etag
            self.send_response(304 if unchanged else 200)
            self.send_header("Content-Length", str(0 if unchanged else len(body)))
            if "etags" in parts:
                self.send_header("ETag", etag)
            self.end_headers()
            self.wfile.write(b"" if unchanged else body)

        def log_message(self, *_: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    port.put(server.server_port)
    server.serve_forever()


@contextmanager
def shop() -> Iterator[tuple[str, Any]]:
    """In a process of its own, so that its time is not counted."""
    port, turn = multiprocessing.SimpleQueue(), multiprocessing.Value("i", 0)
    process = multiprocessing.Process(target=serve, args=(port, turn), daemon=True)
    process.start()
    try:
        yield f"http://127.0.0.1:{port.get()}", turn
    finally:
        process.terminate()


def added(owner: Any, url: str) -> Any:
    from pagelog.service.watches.editing import add

    return add(owner, f"shop {owner.watches.count()}", url, wrapper=WRAPPER, trusted=True)


def seconds_of(watch: Any, outcome: str) -> float:
    from pagelog.service.runs.runner import run_now

    start = time.process_time()
    run = run_now(watch)
    assert run.outcome == outcome, (run.outcome, run.message, run.problems)
    return time.process_time() - start


def unchanged_runs(owner: Any, url: str) -> None:
    seconds_of(added(owner, f"{url}/100/plain/0"), "baseline")  # loads the modules
    for kind, how in (("etags", "by 304"), ("plain", "by equal bytes")):
        watches = [added(owner, f"{url}/1000/{kind}/0") for _ in range(5)]
        pairs = [(seconds_of(watch, "baseline"), seconds_of(watch, "unchanged")) for watch in watches]
        ratio = statistics.median(again / first for first, again in pairs)
        report(f"A run of 20 pages with no change, {how}: CPU beside its first run", ratio, at_most=0.2)


def large_runs(owner: Any, url: str, turn: Any) -> None:
    from pagelog.service.models import Version

    small, large = (added(owner, f"{url}/{count}/etags/0") for count in (10_000, 100_000))
    for watch in (small, large):
        seconds_of(watch, "baseline")
    times = []
    for watch in (small, small, large, small):
        turn.value += 1
        times.append(seconds_of(watch, "changed"))
    ratio = times.pop(2) / statistics.median(times)
    report("A run of 100,000 records with 1% changed: CPU beside a run of 10,000", ratio, at_most=12)
    written = Version.objects.filter(record__source=large.source).count() - 100_000
    report("The same run: versions written for each changed record", written / 1000, at_most=1)


if __name__ == "__main__":
    with shop() as (address, shared_turn), scratch_service() as operator:
        unchanged_runs(operator, address)
        large_runs(operator, address, shared_turn)
