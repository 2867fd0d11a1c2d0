"""Finding the value that a field had before it was null, such as a price before its product sold out."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pagelog.records.schema import Record
from pagelog.service.models import Source, Version, Watch
from pagelog.service.rules import Change
from pagelog.service.stored_records import digest_of, typed_record


def with_last_known(watch: Watch, source: Source, changes: Sequence[Change], fields: Collection[str]) -> list[Change]:
    """The changes, each with the last known value of those of the fields that were null and are not now."""
    result = []
    for change in changes:
        filled = {name for name in change.fields if name in fields and change.old and change.old.get(name) is None}
        result.append(replace(change, last_known=_last_known(watch, source, change.key, filled)) if filled else change)
    return result


def _last_known(watch: Watch, source: Source, key: str, fields: set[str]) -> Record:
    versions = Version.objects.filter(record__source=source, record__digest=digest_of(key)).order_by("-pk")
    known: Record = {}
    for data, kind, created_at in versions.values_list("data", "kind", "created_at")[1:].iterator():
        known = {name: value for name, value in typed_record(data, source.schema).items() if name in data} | known
        # Before a revision, another wrapper or address may have given the field another meaning.
        if fields <= known.keys() or kind == Version.Kind.REVISED or created_at < watch.created_at:
            break
    return {name: known[name] for name in fields if name in known}
