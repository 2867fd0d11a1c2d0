"""The compare step: find how the crawled records differ from the stored ones, so that only that is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from pagelog.records.diff import changed_fields
from pagelog.records.schema import Field, Record, Schema
from pagelog.service.models import Source, StoredRecord, Version
from pagelog.service.rules import Change
from pagelog.service.runs.keys import KeyedRecords, ListedRecord
from pagelog.service.search.terms import describe_for_search
from pagelog.service.stored_records import digest_of, kind_in, typed_record, without_nulls

BATCH = 500
_WRITTEN = ["data", "checksum", "unread", "changed_at", "gone_at", "words", "price", "currency"]


class KnownRecord(NamedTuple):
    pk: int
    checksum: str
    gone_at: datetime | None


def known_records(source: Source) -> dict[str, KnownRecord]:
    rows = source.records.values_list("key", "pk", "checksum", "gone_at")
    return {key: KnownRecord(pk, checksum, gone_at) for key, pk, checksum, gone_at in rows}


def load_rows(pks: Iterable[int]) -> Iterator[StoredRecord]:
    wanted = list(pks)
    for start in range(0, len(wanted), BATCH):
        yield from StoredRecord.objects.filter(pk__in=wanted[start : start + BATCH]).order_by("pk")


@dataclass(slots=True)
class RecordDiff:
    """The rows to write, each with its change. A row with none differs only in an ignored value or its checksum."""

    source: Source
    schema: Schema
    after_repair: bool = False
    steps: list[tuple[StoredRecord, Change | None]] = field(default_factory=list)

    @property
    def changes(self) -> list[Change]:
        return [change for _, change in self.steps if change]

    def compare(self, listed: KeyedRecords, known: dict[str, KnownRecord], gone: Sequence[str]) -> None:
        doubtful = {
            entry.pk
            for key, seen in listed.records.items()
            if (entry := known.get(key)) and (entry.gone_at or entry.checksum != seen.checksum)
        }
        rows = {row.key: row for row in load_rows(sorted(doubtful))}
        was_new_unread = _new_with_unread_fields(rows.values())
        for key, seen in listed.records.items():
            if key not in known:
                self._add(key, seen)
            elif key in rows:
                self._update(rows[key], seen, rows[key].pk in was_new_unread)
        for row in load_rows(known[key].pk for key in gone):
            self.steps.append((row, Change("gone", row.key, typed_record(row.data, self.schema), None)))

    def _add(self, key: str, seen: ListedRecord) -> None:
        row = StoredRecord(source=self.source, key=key, digest=digest_of(key), unread=sorted(seen.unknown))
        self._fill(row, seen.record, seen)
        self.steps.append((row, Change("new", key, None, seen.record)))

    def _update(self, row: StoredRecord, seen: ListedRecord, was_new_unread: bool) -> None:
        old = typed_record(row.data, self.schema)
        new = seen.record | {name: old.get(name) for name in seen.unknown}
        kind = kind_in(self.schema, new)
        differing = changed_fields(old, new, kind)
        unsure = {*row.unread, *(_unreliable_after_repair(new, kind) if self.after_repair else ())}
        fields = [name for name in differing if name not in unsure]
        unread = sorted(seen.unknown if self.source.edited else seen.unknown.intersection(row.unread))
        if row.gone_at or differing:
            change = Change(
                "back" if row.gone_at else "changed", row.key, old, new, fields, was_new_unread and not fields
            )
            self.steps.append((row, change))
        elif not seen.unknown or unread != row.unread or self.source.edited:
            self.steps.append((row, None))
        row.unread = unread
        self._fill(row, new, seen)

    @staticmethod
    def _fill(row: StoredRecord, record: Record, seen: ListedRecord) -> None:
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


def _new_with_unread_fields(rows: Iterable[StoredRecord]) -> set[int]:
    """The ids of records that were added after the baseline with fields unread, and have not changed since."""
    pks = [row.pk for row in rows if row.unread and row.changed_at == row.first_seen_at]
    new = Version.objects.filter(kind=Version.Kind.NEW).values_list("record", flat=True)
    return {pk for start in range(0, len(pks), BATCH) for pk in new.filter(record__in=pks[start : start + BATCH])}


def _unreliable_after_repair(record: Record, kind: Field) -> list[str]:
    """Fields whose difference a redesign may explain: URLs move with the markup, and a repair may miss a variant."""
    return [field.name for field in kind.fields if field.type == "url" or record.get(field.name) in (None, [])]


def _save(rows: Sequence[StoredRecord]) -> None:
    """Write rows by upsert, because `bulk_update` builds a CASE for every cell and is many times slower."""
    stored, fresh = [row for row in rows if row.pk], [row for row in rows if not row.pk]
    target = ["pk"] if connection.features.supports_update_conflicts_with_target else None
    StoredRecord.objects.bulk_create(stored, update_conflicts=True, update_fields=_WRITTEN, unique_fields=target)
    StoredRecord.objects.bulk_create(fresh)
