"""Deleting history that is older than a watch keeps, and sources that nobody watches."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from pagelog.service.models import Alert, Delivery, Run, Source, Version

QUIET_RUNS_KEPT = timedelta(days=30)
BATCH = 500


def prune(source: Source) -> None:
    """Delete old history. A listed record, its latest version and an undelivered alert always stay."""
    now = timezone.now()
    silent = ~Exists(Alert.objects.filter(run=OuterRef("pk")))
    _delete(source.runs.filter(silent, outcome=Run.Outcome.UNCHANGED, finished_at__lt=now - QUIET_RUNS_KEPT))
    if source.keep_days is None:
        return
    cutoff = now - timedelta(days=source.keep_days)
    undelivered = Delivery.objects.filter(run=OuterRef("pk")).exclude(state=Delivery.State.SENT)
    _delete(source.runs.filter(~Exists(undelivered), finished_at__lt=cutoff))
    _delete(source.records.filter(gone_at__lt=cutoff))
    replaced = Version.objects.filter(record=OuterRef("record"), pk__gt=OuterRef("pk"), created_at__lt=cutoff)
    _delete(Version.objects.filter(Exists(replaced), record__source=source))


def _delete(rows: QuerySet[Any]) -> None:
    """Delete rows by their ids, since MariaDB cannot delete from a table that the condition reads."""
    pks = list(rows.values_list("pk", flat=True))
    for start in range(0, len(pks), BATCH):
        rows.model.objects.filter(pk__in=pks[start : start + BATCH]).only("pk").delete()


def remove_if_unwatched(source_id: int) -> None:
    source = Source.objects.select_for_update().filter(pk=source_id).first()
    if source and not source.watches.exists():
        _delete(source.records.all())  # in batches: one cascade would load them all
        source.delete()
