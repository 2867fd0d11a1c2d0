"""A crawl's records by their keys."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pagelog.errors import UsageError
from pagelog.records.comparing import record_checksum
from pagelog.records.keys import infer_key, record_key
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.wrapper import Found
from pagelog.service.stored_records import digest_of, storable

Key = dict[str, list[str]]  # for each kind of record, its key's fields


@dataclass(frozen=True, slots=True)
class Sighting:
    record: Record
    checksum: str
    unknown: frozenset[str]  # fields whose page could not be read


@dataclass(slots=True)
class Listed:
    """What a site lists now."""

    sightings: dict[str, Sighting] = field(default_factory=dict)
    rivals: dict[str, list[Sighting]] = field(default_factory=dict)  # other records with the same key
    keyless: int = 0

    @classmethod
    def of(cls, founds: Iterable[Found], schema: Schema, key: Key) -> Listed:
        listed = cls()
        for found in founds:
            record, kind = storable(found.record), schema.kind_of(found.record)
            sighting = Sighting(record, record_checksum(record, kind), found.unknown)
            listed._add(record_key(record, key.get(kind.name, ())), sighting)
        return listed

    @classmethod
    def of_records(cls, records: Iterable[Record], schema: Schema, key: Key) -> Listed:
        return cls.of((Found(record, None) for record in records), schema, key)

    def _add(self, key: str | None, sighting: Sighting) -> None:
        if key is None:
            self.keyless += 1
        elif self.sightings.setdefault(key, sighting).checksum != sighting.checksum:
            self.rivals.setdefault(key, []).append(sighting)

    def checksum(self) -> str:
        return digest_of("\n".join(sorted(seen.checksum + key for key, seen in self.sightings.items())))

    def prefer(self, checksums: Mapping[str, str]) -> None:
        """Of the records that share a key, take the stored one, so that their order is no change."""
        for key, rivals in self.rivals.items():
            self.sightings[key] = next((s for s in rivals if s.checksum == checksums.get(key)), self.sightings[key])

    def notes(self) -> list[str]:
        notes = [f"{self.keyless} records have no key, and were left out."] if self.keyless else []
        if self.rivals:
            example = next(iter(self.rivals))
            notes.append(f"{len(self.rivals)} keys, such as {example!r}, have several records; one of each is kept.")
        return notes


def choose_key(schema: Schema, records: Sequence[Record], wanted: Sequence[str] = ()) -> Key:
    """The wanted fields, else the wrapper's key, else an inferred one. Empty if some kind has none."""
    names = [field.name for kind in schema.kinds for field in kind.fields]
    if unknown := [name for name in wanted if name not in names]:
        raise UsageError(f"The records have no field {unknown[0]!r} to be the key. They have {', '.join(names)}.")
    key = {kind.name: _key_of(kind, [r for r in records if schema.kind_of(r) is kind], wanted) for kind in schema.kinds}
    return key if all(key.values()) else {}


def _key_of(kind: Field, records: Sequence[Record], wanted: Sequence[str]) -> list[str]:
    own = [name for name in wanted if any(field.name == name for field in kind.fields)]
    return own or list(kind.key or infer_key(records, kind))


def with_key(schema: Schema, key: Key) -> Schema:
    return replace(schema, kinds=tuple(replace(kind, key=tuple(key[kind.name])) for kind in schema.kinds))
