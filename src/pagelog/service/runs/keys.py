"""Choosing a watch's key, and giving each record its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pagelog.errors import UsageError
from pagelog.records.keys import infer_key, record_key
from pagelog.records.links import Varying, without_parameters
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.wrapper import Wrapper
from pagelog.service.models import Source
from pagelog.service.runs.limits import start_url
from pagelog.service.stored_records import is_single_record, kind_in

Key = dict[str, list[str]]  # for each kind of record, its key's fields
KeyOf = Callable[[Record], str | None]


def key_function(source: Source, wrapper: Wrapper, key: Key) -> KeyOf:
    """How a source's records are keyed. A single record has its page's key, unless it has no value at all."""
    if not is_single_record(wrapper):
        return by_fields(wrapper.schema, key, source.varying)
    return lambda record: page_key(source) if any(value not in (None, []) for value in record.values()) else None


def by_fields(schema: Schema, key: Key, varying: Varying | None = None) -> KeyOf:
    """Key records by their fields, whose links lose the parameters that vary."""

    def key_of(record: Record) -> str | None:
        names = key.get(kind_in(schema, record).name, ())
        links = {n: record[n] for n in names if varying and n in varying and isinstance(record.get(n), str)}
        plain = {name: without_parameters(link, (varying or {})[name]) for name, link in links.items()}
        return record_key(record | plain if plain else record, names)

    return key_of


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
