"""A watch's versions as records, for `watch history` to write in any format."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pagelog.records.schema import PATTERN, Field, Record, Schema

if TYPE_CHECKING:
    from pagelog.service.models import Version

_OWN = (
    Field("at", "datetime", "one"),
    Field("kind", "text", "one"),
    Field("key", "text", "one"),
    Field("fields", "text", "any"),
)


def version_schema(schema: Schema) -> Schema:
    """The record is an object inside its version, so that its own `kind` or `key` keeps its name."""
    is_one = len(schema.kinds) == 1
    kinds = (Field("version" if is_one else kind.name, fields=(*_OWN, _as_record(kind))) for kind in schema.kinds)
    return Schema(tuple(kinds), "history")


def _as_record(kind: Field) -> Field:
    def renamed(field: Field) -> Field:
        recurs = "record" if field.recurs == kind.name else field.recurs
        return replace(field, recurs=recurs, fields=tuple(map(renamed, field.fields)))

    return replace(renamed(kind), name="record", count="one", key=())


def version_record(version: Version, schema: Schema) -> Record:
    from pagelog.service.stored_records import kind_in, typed_record

    record = typed_record(version.data, schema)
    pattern = {PATTERN: kind_in(schema, record).name} if len(schema.kinds) > 1 else {}
    own = {"at": version.created_at, "kind": version.kind, "key": version.record.key, "fields": version.fields}
    return pattern | own | {"record": record}
