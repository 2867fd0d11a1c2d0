"""Search at a million records: the milliseconds that each kind of query takes, the database's share included."""

import random
import statistics
import time
from decimal import Decimal
from itertools import accumulate
from typing import Any

from benchmarks.measure import report
from benchmarks.scratch import scratch_service
from benchmarks.watches import WRAPPER
from pagelog.records.values import Money, to_json

RECORDS, WATCHES = 1_000_000, 20
THINGS = ["lamp", "mug", "chair", "table", "vase", "clock", "rug", "bowl", "stool", "mirror"]
CURRENCIES = ["EUR"] * 60 + ["GBP"] * 39 + ["CHF"]
QUERIES = {
    "a word in a tenth of them": ("lamp", {}),
    "the same, the twentieth page": ("lamp", {"offset": 950}),
    "a word in a few dozen": ("w9000x", {}),
    "a word in none": ("zeppelin", {}),
    "a common word and a rare one": ("lamp w900x", {}),
    "two common words that are never together": ("lamp mug", {}),
    "a word in all of the oldest watch, and in no other": ("outlet", {}),
    "a price range": ("", {"low": 20, "high": 200}),
    "a narrow price range in a rare currency": ("", {"low": 20, "high": 21, "currency": "CHF"}),
    "a common word, a currency and a price range": ("lamp", {"low": 20, "high": 200, "currency": "EUR"}),
    "a common word in a narrow price range": ("lamp", {"low": 20, "high": 21}),
    "a rare word in a wide price range": ("w9000x", {"low": 1, "currency": "EUR"}),
}


def fill(owner: Any) -> None:
    """The rows that runs would have stored. Titles draw on 50,000 words, as unevenly as a language does."""
    from django.db import connection, transaction
    from django.utils import timezone

    from pagelog.service.models import Source, StoredRecord, Watch
    from pagelog.service.search.terms import describe_for_search
    from pagelog.service.stored_records import digest_of

    chance, now = random.Random(1), timezone.now()
    words, weights = [f"w{n}x" for n in range(50_000)], list(accumulate(1 / (n + 1) for n in range(50_000)))
    names = ["source_id", "key", "digest", "data", "words", "price", "currency"]
    fixed = {"checksum": "''", "unread": "'[]'", "first_seen_at": "'2027-01-01'", "changed_at": "'2027-01-01'"}
    columns = ", ".join(map(connection.ops.quote_name, [*names, *fixed]))
    insert = f"INSERT INTO {StoredRecord._meta.db_table} ({columns}) VALUES "
    values = f"({', '.join(['%s'] * len(names) + list(fixed.values()))})"

    def row(source: int, number: int, extra: str) -> list[object]:
        title = " ".join([chance.choice(THINGS), *chance.choices(words, cum_weights=weights, k=5), extra])
        price = Money(Decimal(chance.randrange(100, 100_000)) / 100, chance.choice(CURRENCIES))
        record = {"title": title, "link": f"https://shop.example/item/{number}", "price": price}
        return [source, str(number), digest_of(str(number)), to_json(record), *describe_for_search(record)]

    for name in range(WATCHES):
        source = Source.objects.create(wrapper_text=WRAPPER, count=RECORDS // WATCHES)
        Watch.objects.create(owner=owner, name=str(name), source=source, next_run_at=now, created_at=now)
        extra = "" if name else "outlet"
        with transaction.atomic(), connection.cursor() as cursor:
            for start in range(0, source.count, 500):
                cells = [cell for number in range(start, start + 500) for cell in row(source.pk, number, extra)]
                cursor.execute(insert + ", ".join([values] * 500), cells)
    if connection.vendor != "sqlite":  # as those servers soon do by themselves
        with connection.cursor() as cursor:
            command = "VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE TABLE"
            cursor.execute(f"{command} {StoredRecord._meta.db_table}")


def measure(owner: Any) -> None:
    from pagelog.service.search import search

    for what, (words, choices) in QUERIES.items():
        times = []
        for _ in range(5):
            start = time.perf_counter()
            search(owner, words, **choices)
            times.append(time.perf_counter() - start)
        report(f"Search, ms: {what}", 1000 * statistics.median(times), at_most=200)


if __name__ == "__main__":
    with scratch_service() as operator:
        fill(operator)
        measure(operator)
