"""Finds the records that a crawl of several pages overlooked.

If a record leaves a page that has been read, the first record of the next page moves onto it, and is never seen.
"""

from collections.abc import Iterable, Sequence

from pagelog.records.keys import infer_key, record_key
from pagelog.records.schema import Schema
from pagelog.records.wrapper import Found, Request


class SecondLook:
    """Remembers a first crawl by hashes, and picks from a second one what the first lacked."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._keys = {kind.name: kind.key for kind in schema.kinds if kind.key}
        self._records: set[int] = set()
        self._details: set[int] = set()
        self._has_begun = False

    def remember(self, found: Sequence[Found]) -> None:
        for kind in self._schema.kinds:
            records = [each.record for each in found if self._schema.kind_of(each.record) is kind]
            if records and kind.name not in self._keys:
                self._keys[kind.name] = infer_key(records, kind) or tuple(field.name for field in kind.fields)
        self._records.update(map(self._hash, found))

    def begin(self) -> None:
        self._has_begun = True

    def skips(self, request: Request) -> bool:
        """Whether to leave a page out. The second crawl needs no detail page that the first one read."""
        if request.detail and not self._has_begun:
            self._details.add(hash(request))
        return self._has_begun and hash(request) in self._details

    def overlooked(self, found: Iterable[Found]) -> list[Found]:
        """The new records, each once. If most records are new, keys change with each visit, and nothing can be told."""
        fresh = {self._hash(each): each for each in found}
        return list(fresh.values()) if 2 * len(fresh) < len(self._records) else []

    def is_new(self, found: Found) -> bool:
        return found.unknown.isdisjoint(self._fields(found)) and self._hash(found) not in self._records

    def _fields(self, found: Found) -> Sequence[str]:
        return self._keys.get(self._schema.kind_of(found.record).name) or list(found.record)

    def _hash(self, found: Found) -> int:
        return hash(record_key(found.record, self._fields(found)))
