"""Choosing a watch's key, and indexing a crawl's records by it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pagelog.errors import UsageError
from pagelog.records.diff import record_checksum
from pagelog.records.keys import infer_key, record_key
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.wrapper import Found, Wrapper
from pagelog.service.models import Source
from pagelog.service.runs.crawl import CrawlResult
from pagelog.service.runs.limits import start_url
from pagelog.service.stored_records import digest_of, is_single_record, kind_in, storable

Key = dict[str, list[str]]  # for each kind of record, its key's fields
KeyOf = Callable[[Record], str | None]


@dataclass(frozen=True, slots=True)
class ListedRecord:
    record: Record
    checksum: str
    unknown: frozenset[str]  # fields whose page could not be read


@dataclass(slots=True)
class KeyedRecords:
    """The records that a site lists now, by key."""

    records: dict[str, ListedRecord] = field(default_factory=dict)
    duplicates: dict[str, list[ListedRecord]] = field(default_factory=dict)  # other records with the same key
    keyless: int = 0

    @classmethod
    def of(cls, crawled: CrawlResult, source: Source) -> KeyedRecords:
        return cls._of(crawled.found, crawled.wrapper.schema, key_function(source, crawled.wrapper, source.key))

    @classmethod
    def of_records(cls, records: Iterable[Record], schema: Schema, key: Key) -> KeyedRecords:
        return cls._of((Found(record, None) for record in records), schema, _by_fields(schema, key))

    @classmethod
    def _of(cls, results: Iterable[Found], schema: Schema, key_of: KeyOf) -> KeyedRecords:
        listed = cls()
        for found in results:
            record, kind = storable(found.record), schema.kind_of(found.record)
            entry = ListedRecord(record, record_checksum(record, kind), found.unknown)
            listed._add(key_of(record), entry)
        return listed

    def _add(self, key: str | None, entry: ListedRecord) -> None:
        if key is None:
            self.keyless += 1
        elif self.records.setdefault(key, entry).checksum != entry.checksum:
            self.duplicates.setdefault(key, []).append(entry)

    def checksum(self) -> str:
        return digest_of("\n".join(sorted(seen.checksum + key for key, seen in self.records.items())))

    def prefer(self, checksums: Mapping[str, str]) -> None:
        """Of the records that share a key, keep the stored one, so that a new order does not count as a change."""
        for key, duplicates in self.duplicates.items():
            self.records[key] = next((s for s in duplicates if s.checksum == checksums.get(key)), self.records[key])

    def notes(self) -> list[str]:
        notes = [f"{self.keyless} records have no key, and were left out."] if self.keyless else []
        if self.duplicates:
            example = next(iter(self.duplicates))
            notes.append(
                f"{len(self.duplicates)} keys, such as {example!r}, have several records; one of each is kept."
            )
        return notes


def key_function(source: Source, wrapper: Wrapper, key: Key) -> KeyOf:
    """How a source's records are keyed. A single record has its page's key, unless it has no value at all."""
    if not is_single_record(wrapper):
        return _by_fields(wrapper.schema, key)
    return lambda record: page_key(source) if any(value not in (None, []) for value in record.values()) else None


def _by_fields(schema: Schema, key: Key) -> KeyOf:
    return lambda record: record_key(record, key.get(kind_in(schema, record).name, ()))


def page_key(source: Source) -> str:
    """The key of a one-record watch's record: the address that it watches."""
    return start_url(source, login=False) or "page"


def choose_key(wrapper: Wrapper, records: Sequence[Record], wanted: Sequence[str] = ()) -> Key:
    """The wanted fields, else the wrapper's key, else an inferred one. Empty if some kind needs one and has none."""
    schema = wrapper.schema
    names = [field.name for kind in schema.kinds for field in kind.fields]
    if unknown := [name for name in wanted if name not in names]:
        raise UsageError(f"The records have no field {unknown[0]!r} to be the key. They have {', '.join(names)}.")
    if is_single_record(wrapper):
        return {kind.name: list(wanted or kind.key) for kind in schema.kinds}
    key = {kind.name: _key_of(kind, [r for r in records if schema.kind_of(r) is kind], wanted) for kind in schema.kinds}
    return key if all(key.values()) else {}


def _key_of(kind: Field, records: Sequence[Record], wanted: Sequence[str]) -> list[str]:
    own = [name for name in wanted if any(field.name == name for field in kind.fields)]
    return own or list(kind.key or infer_key(records, kind))


def with_key(schema: Schema, key: Key) -> Schema:
    return replace(schema, kinds=tuple(replace(kind, key=tuple(key[kind.name])) for kind in schema.kinds))
