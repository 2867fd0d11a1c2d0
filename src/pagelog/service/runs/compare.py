"""Comparing what is listed with what is stored, and writing only the difference."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from pagelog.records.comparing import changed_fields
from pagelog.records.schema import Field, Record, Schema
from pagelog.service.models import Source, StoredRecord, Version
from pagelog.service.rules import Change
from pagelog.service.runs.keys import Listed, Sighting
from pagelog.service.search.terms import describe_for_search
from pagelog.service.stored_records import digest_of, kind_in, typed_record, without_nulls

BATCH = 500
_WRITTEN = ["data", "checksum", "unread", "changed_at", "gone_at", "words", "price", "currency"]


class Known(NamedTuple):
    pk: int
    checksum: str
    gone_at: datetime | None


def known_records(source: Source) -> dict[str, Known]:
    rows = source.records.values_list("key", "pk", "checksum", "gone_at")
    return {key: Known(pk, checksum, gone_at) for key, pk, checksum, gone_at in rows}


def load_rows(pks: Iterable[int]) -> Iterator[StoredRecord]:
    wanted = list(pks)
    for start in range(0, len(wanted), BATCH):
        yield from StoredRecord.objects.filter(pk__in=wanted[start : start + BATCH]).order_by("pk")


@dataclass(slots=True)
class Difference:
    """Rows to write, each with its change. One with no change only has a value that ticks, or a new checksum."""

    source: Source
    schema: Schema
    after_repair: bool = False
    steps: list[tuple[StoredRecord, Change | None]] = field(default_factory=list)

    @property
    def changes(self) -> list[Change]:
        return [change for _, change in self.steps if change]

    def compare(self, listed: Listed, known: dict[str, Known], gone: Sequence[str]) -> None:
        doubtful = {
            entry.pk
            for key, seen in listed.sightings.items()
            if (entry := known.get(key)) and (entry.gone_at or entry.checksum != seen.checksum)
        }
        rows = {row.key: row for row in load_rows(sorted(doubtful))}
        half_new = _half_new(rows.values())
        for key, seen in listed.sightings.items():
            if key not in known:
                self._add(key, seen)
            elif key in rows:
                self._update(rows[key], seen, rows[key].pk in half_new)
        for row in load_rows(known[key].pk for key in gone):
            self.steps.append((row, Change("gone", row.key, typed_record(row.data, self.schema), None)))

    def _add(self, key: str, seen: Sighting) -> None:
        row = StoredRecord(source=self.source, key=key, digest=digest_of(key), unread=sorted(seen.unknown))
        self._fill(row, seen.record, seen)
        self.steps.append((row, Change("new", key, None, seen.record)))

    def _update(self, row: StoredRecord, seen: Sighting, half_new: bool) -> None:
        old = typed_record(row.data, self.schema)
        new = seen.record | {name: old.get(name) for name in seen.unknown}
        kind = kind_in(self.schema, new)
        differing = changed_fields(old, new, kind)
        unsure = {*row.unread, *(_upset_by_redesign(new, kind) if self.after_repair else ())}
        fields = [name for name in differing if name not in unsure]
        unread = sorted(seen.unknown if self.source.edited else seen.unknown.intersection(row.unread))
        if row.gone_at or differing:
            change = Change("back" if row.gone_at else "changed", row.key, old, new, fields, half_new and not fields)
            self.steps.append((row, change))
        elif not seen.unknown or unread != row.unread or self.source.edited:
            self.steps.append((row, None))
        row.unread = unread
        self._fill(row, new, seen)

    @staticmethod
    def _fill(row: StoredRecord, record: Record, seen: Sighting) -> None:
        row.data, row.checksum = without_nulls(record), "" if seen.unknown else seen.checksum
        row.words, row.price, row.currency = describe_for_search(record)

    def write(self, now: datetime) -> None:
        for row, change in self.steps:
            row.first_seen_at = row.first_seen_at if row.pk else now
            if change:
                row.changed_at, row.gone_at = now, now if change.kind == "gone" else None
        for start in range(0, len(self.steps), BATCH):
            steps = self.steps[start : start + BATCH]
            _save([row for row, _ in steps])
            Version.objects.bulk_create(self._version(row, change, now) for row, change in steps if change)

    def _version(self, row: StoredRecord, change: Change, now: datetime) -> Version:
        kind = change.kind
        if kind == "changed" and (self.source.edited or not change.fields):
            kind = Version.Kind.REVISED
        elif kind == "new" and not self.source.has_baseline:
            kind = Version.Kind.BASELINE
        return Version(record_id=row.pk, kind=kind, data=row.data, fields=list(change.fields), created_at=now)


def _half_new(rows: Iterable[StoredRecord]) -> set[int]:
    """Those that came after the baseline with fields unread, and have stayed so."""
    pks = [row.pk for row in rows if row.unread and row.changed_at == row.first_seen_at]
    new = Version.objects.filter(kind=Version.Kind.NEW).values_list("record", flat=True)
    return {pk for start in range(0, len(pks), BATCH) for pk in new.filter(record__in=pks[start : start + BATCH])}


def _upset_by_redesign(record: Record, kind: Field) -> list[str]:
    """A repair may have missed a variant of a field, and links and pictures move with the markup."""
    return [field.name for field in kind.fields if field.type == "url" or record.get(field.name) in (None, [])]


def _save(rows: Sequence[StoredRecord]) -> None:
    """An upsert, because `bulk_update` builds a CASE for every cell and is many times slower."""
    stored, fresh = [row for row in rows if row.pk], [row for row in rows if not row.pk]
    target = ["pk"] if connection.features.supports_update_conflicts_with_target else None
    StoredRecord.objects.bulk_create(stored, update_conflicts=True, update_fields=_WRITTEN, unique_fields=target)
    StoredRecord.objects.bulk_create(fresh)
