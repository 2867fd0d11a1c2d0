"""A load into tables against the driver's plain `executemany`, and how its memory grows with the rows.

    python -m benchmarks.tables [ROWS]

It runs on SQLite, and on the servers that `eval "$(.ci/servers)"` starts. The plain side turns the same records into
tuples and inserts them in one transaction, into an empty table with the key as its primary key. Times are CPU seconds
on SQLite, and wall seconds on a server, whose own work counts.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path

from benchmarks.measure import report
from pagelog.export.tables import Load
from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money
from pagelog.records.wrapper import Found
from tests.servers import DATABASES, connect, fresh_database

FIELDS = [("link", "url"), ("title", "text"), ("price", "money"), ("stock", "integer"), ("listed", "date")]
SCHEMA = Schema((Field("item", fields=tuple(Field(name, type, "one") for name, type in FIELDS), key=("link",)),))
PLAIN = (
    "CREATE TABLE plain (link VARCHAR(255) PRIMARY KEY, title TEXT, price DECIMAL(20, 2), currency TEXT, "
    "stock BIGINT, listed DATE)"
)
ROUNDS = int(os.environ.get("ROUNDS", 3))
PLAIN_BATCH = 10_000


def records(count: int) -> Iterator[Found]:
    """A site does not list its items in the order of their keys, so these do not either."""
    for number in range(count):
        record = {
            "link": f"https://shop.example/items/{number * 2_654_435_761 % 2**32}",
            "title": f"Oak table, model {number}",
            "price": Money(Decimal(number % 100_000) / 100, "EUR"),
            "stock": number % 50,
            "listed": date(2026, 1, 1) + timedelta(number % 365),
        }
        yield Found(record, "https://shop.example/")


def load(url: str, founds: Iterable[Found]) -> None:
    with Load(url, SCHEMA) as loading:
        for found in founds:
            loading.add(found)
        loading.commit(complete=True)


def insert_plainly(url: str, founds: Iterable[Found]) -> None:
    marks = ", ".join(["?" if url.startswith("sqlite") else "%s"] * 6)
    rows = (
        (
            one["link"],
            one["title"],
            str(one["price"].amount),
            one["price"].currency,
            one["stock"],
            one["listed"].isoformat(),
        )
        for one in (found.record for found in founds)
    )
    with closing(connect(url)) as connection:
        cursor = connection.cursor()
        cursor.execute(PLAIN)
        if url.startswith("sqlite"):
            cursor.execute("PRAGMA cache_size = -32000")  # as a load has it
        cursor.execute("BEGIN")
        while batch := list(islice(rows, PLAIN_BATCH)):
            cursor.executemany(f"INSERT INTO plain VALUES ({marks})", batch)
        cursor.execute("COMMIT")


def seconds(work: Callable[[str, list[Found]], None], url: str, founds: list[Found]) -> float:
    clock = time.process_time if url.startswith("sqlite") else time.perf_counter
    start = clock()
    work(url, founds)
    return clock() - start


def peak_memory(name: str, folder: Path, count: int) -> int:
    """Of a process that loads the rows twice."""
    with fresh_database(name, folder) as url:
        return int(subprocess.check_output([sys.executable, "-m", "benchmarks.tables", str(count), url]))


def measure_time(name: str, folder: Path, founds: list[Found]) -> None:
    rounds = []
    for _ in range(ROUNDS):
        with fresh_database(name, folder) as url:
            rounds.append([seconds(work, url, founds) for work in (insert_plainly, load, load)])
    plain, first, second = map(statistics.median, zip(*rounds, strict=True))
    report(f"{name}: loading {len(founds):,} rows / executemany ({plain:.1f} s)", first / plain, at_most=3)
    report(f"{name}: loading them again, unchanged / executemany", second / plain, at_most=3)


def main(count: int) -> None:
    names = [name for name in DATABASES if name == "sqlite" or os.environ.get(f"PAGELOG_TEST_{name.upper()}_URL")]
    with tempfile.TemporaryDirectory() as folder:
        # First, because a new process starts with its parent's peak.
        for name in names:
            half, whole = (peak_memory(name, Path(folder), rows) for rows in (count // 2, count))
            report(f"{name}: peak memory ({whole // 1024} MB) / that of half the rows", whole / half, at_most=1.2)
        founds = list(records(count))
        for name in names:
            measure_time(name, Path(folder), founds)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        for _ in range(2):
            load(sys.argv[2], records(int(sys.argv[1])))
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    else:
        main(int(sys.argv[1]) if len(sys.argv) == 2 else 1_000_000)
