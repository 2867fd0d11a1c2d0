"""A wrapper's fields by name. Where it gives several kinds of record, the pages show them as one."""

from collections.abc import Mapping, Sequence

from pagelog.records.schema import Schema


def field_names(schema: Schema) -> list[str]:
    return list(dict.fromkeys(field.name for kind in schema.kinds for field in kind.fields))


def key_fields(key: Mapping[str, Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in key.values() for name in names))
