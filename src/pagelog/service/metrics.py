"""Metrics in Prometheus's text format. They are read from the database, so any server gives those of all machines."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pagelog.service.alerts.delivery import pending
from pagelog.service.cluster import live_processes
from pagelog.service.hosts.locks import closed_hosts
from pagelog.service.models import Delivery, Run, Source, Watch

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
STATUSES = (*Source.Health.values, "paused")
UNSENT = (Delivery.State.PENDING, Delivery.State.HELD, Delivery.State.FAILED)


def metrics_for(user: User) -> bytes:
    """A person's own watches by name. The administrator also gets totals, which name no watch and no host."""
    registry = CollectorRegistry()
    registry.register(_Collector(user))
    return generate_latest(registry)


class _Collector(Collector):
    def __init__(self, user: User) -> None:
        self._user = user

    def collect(self) -> Iterator[Metric]:
        if self._user.is_superuser:
            yield from _worker_metrics()
            yield from _result_metrics()
        yield from _watch_metrics(Watch.objects.filter(owner=self._user).order_by("pk"))


def _worker_metrics() -> Iterator[Metric]:
    now, slots = timezone.now(), [process.slots for process in live_processes() if process.slots]
    due = Watch.objects.filter(paused=False, next_run_at__lte=now)
    yield _gauge("workers", "Workers that are alive.", len(slots))
    yield _gauge("slots", "Runs that they can do at a time.", sum(slots))
    yield _gauge("runs_active", "Runs that are under way.", Source.objects.filter(leased_until__gt=now).count())
    yield _gauge("watches_due", "Watches whose turn has come.", due.count())
    yield _gauge("schedule_lag_seconds", "How long the first of them has been due.", _age(due, "next_run_at"))
    yield _gauge("hosts_closed", "Hosts that asked for a long wait.", closed_hosts().count())


def _result_metrics() -> Iterator[Metric]:
    statuses = _counts(Watch.objects.filter(paused=False), "source__health", STATUSES)
    statuses["paused"] = Watch.objects.filter(paused=True).count()
    yield _labelled_gauge("watches", "Watches, by status.", "status", statuses)
    yield _gauge("records", "Records that are listed now.", Source.objects.aggregate(all=Sum("count"))["all"] or 0)
    runs = Run.objects.filter(finished_at__gt=timezone.now() - timedelta(hours=1))
    yield _labelled_gauge(
        "runs_last_hour", "Runs, by outcome.", "outcome", _counts(runs, "outcome", Run.Outcome.values)
    )
    yield _gauge("pages_last_hour", "Pages that those runs read.", runs.aggregate(all=Sum("pages"))["all"] or 0)
    unsent = _counts(Delivery.objects.filter(state__in=UNSENT), "state", UNSENT)
    yield _labelled_gauge("deliveries", "Deliveries that have not been sent, by state.", "state", unsent)
    yield _gauge("delivery_lag_seconds", "The age of the oldest that is pending.", _age(pending(), "created_at"))


def _watch_metrics(watches: QuerySet[Watch]) -> Iterator[Metric]:
    status = GaugeMetricFamily("pagelog_watch_status", "1 for the status that it has.", labels=["watch", "status"])
    records, last_runs = {}, {}
    columns = ("name", "paused", "source__health", "source__count", "source__last_run_at", "created_at")
    for name, paused, health, count, last_run_at, created_at in watches.values_list(*columns):
        for each in STATUSES:
            status.add_metric([name, each], each == ("paused" if paused else health))
        records[name] = count
        if last_run_at:  # on a shared source, an earlier run would tell of another person's watch
            last_runs[name] = max(last_run_at, created_at).timestamp()
    yield status
    yield _labelled_gauge("watch_records", "Its records that are listed now.", "watch", records)
    yield _labelled_gauge("watch_last_run_timestamp_seconds", "When its last run ended.", "watch", last_runs)


def _counts(rows: QuerySet[Any], column: str, values: Iterable[str]) -> dict[str, int]:
    """Count rows by a column. Zeros are included, since an alerting rule cannot see a series that is absent."""
    return dict.fromkeys(map(str, values), 0) | dict(rows.order_by().values_list(column).annotate(Count("pk")))


def _age(rows: QuerySet[Any], column: str) -> float:
    oldest: datetime | None = rows.aggregate(oldest=Min(column))["oldest"]
    return (timezone.now() - oldest).total_seconds() if oldest else 0


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"pagelog_{name}", meaning, value)


def _labelled_gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"pagelog_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
