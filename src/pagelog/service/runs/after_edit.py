"""Tells what the site changed from what an edit did, in the first run after a new wrapper, key or address.

The last run's pages are read again with the new wrapper. If it cannot read them, as after a redesign, the stored
records stand in for them, in the fields that still mean the same.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from pagelog.records.identity import Traits, rekeyed
from pagelog.records.keys import canonical
from pagelog.records.links import without_varying
from pagelog.records.schema import Record
from pagelog.records.values import Money, RelativeDate, RelativeDatetime
from pagelog.service.models import Source, WrapperVersion
from pagelog.service.runs.crawl_result import CrawlResult
from pagelog.service.runs.keys import key_function
from pagelog.service.runs.listed_records import Identified, KnownRecord, ListedRecord, listed_records, load_rows
from pagelog.service.stored_records import is_single_record, typed_record

MOST = 0.5


class EditEffects:
    def __init__(self, source: Source, listed: Identified, replay: CrawlResult, earlier: CrawlResult | None) -> None:
        """`replay` is of the new wrapper, and `earlier` of the one before it."""
        self._source, self._listed = source, listed
        rows = {row.pk: row for row in (*listed.rows.values(), *listed.missing)}
        self._stored = {rows[row.pk]: typed_record(row.data, source.schema) for row in load_rows(rows)}
        replayed = dict(enumerate(listed_records(replay)))
        self._twins = self._twins_of({key: seen.record for key, seen in listed.records.items()}, replayed)
        missing = {row.key: self._stored[row] for row in listed.missing}
        self._was_read = self._twins_of(missing, replayed)
        # A partial run may have saved pages that lacked a record already.
        read_earlier = dict(enumerate(listed_records(earlier))) if earlier else {}
        self._was_lacking = missing.keys() - self._twins_of(missing, read_earlier) if read_earlier else set()
        self._has_replay = len(self._twins) + len(self._was_read) > MOST * len(replayed) > 0
        # The pages that only the new wrapper reads. One that the old wrapper missed too had failed.
        had_failed = _unread_lists(earlier) if earlier and source.has_baseline and not source.windowed else set()
        self._unread_urls = _unread_lists(replay) - had_failed
        self._replayed_urls = {seen.url for seen in replayed.values()}
        self._pairs = [(self._stored[row], listed.records[key].record) for key, row in listed.rows.items()]
        current = source.wrappers.filter(state=WrapperVersion.State.CURRENT).values_list("origin", flat=True).first()
        self._is_repair = current == "repaired" and source.has_baseline
        # The records at another address may be another choice of them, unless the old one had stopped working.
        self._is_same_place = source.has_baseline or source.health in (Source.Health.FAILING, Source.Health.BROKEN)
        self._old_names = self._fields_with_same_meaning()

    def before(self, key: str, stored: Record, new: Record) -> Record:
        """The stored record, as the new wrapper would have read it then. What cannot be known is as it is now."""
        known = {name: stored.get(old) for name, old in self._old_names.items() if name in new}
        known = {name: value for name, value in known.items() if new[name] not in (None, [])}
        if self._has_replay and (twin := self._twins.get(key)):
            # A relative date in an old page would count from today.
            read = {n: v for n, v in twin.record.items() if not isinstance(v, RelativeDate | RelativeDatetime)}
            known = {n: v for n, v in known.items() if n in twin.unknown} | {
                n: v for n, v in read.items() if n not in twin.unknown
            }
        return new | known

    def is_news(self, key: str) -> bool:
        """Whether a record that was not listed before has appeared on the site, and not just come into view."""
        if not self._has_replay:
            return self.is_same_list
        is_in_reach = not self._unread_urls or self._listed.records[key].url in self._replayed_urls
        return key not in self._twins and is_in_reach

    def has_left(self, row: KnownRecord) -> bool:
        """Whether a missing record has left the site, and is not just one that the new wrapper leaves out."""
        if self._has_replay and row.key not in self._was_lacking:
            return row.key in self._was_read
        return self.is_same_list

    @cached_property
    def is_same_list(self) -> bool:
        """Whether the watch reads the list that it read before."""
        kept = len(self._listed.rows)
        fewest = 0 if self._source.health == Source.Health.BROKEN else MOST  # much may have changed since it broke
        has_overlap = kept > fewest * min(kept + len(self._listed.missing), len(self._listed.records))
        return self._is_repair or (self._is_same_place and has_overlap)

    def _twins_of(self, records: Mapping[str, Record], replayed: Mapping[int, ListedRecord]) -> dict[str, ListedRecord]:
        """For each record, the same one in the last run's pages."""
        source = self._source
        key_of = key_function(source, source.wrapper, source.key)
        plain = {place: without_varying(seen.record, source.varying) for place, seen in replayed.items()}
        pairs = rekeyed(
            plain, {key: without_varying(r, source.varying) for key, r in records.items()}, (), is_edited=True
        )
        taken = set(pairs.values())
        by_key = {key_of(seen.record): place for place, seen in replayed.items() if place not in taken}
        pairs |= {key: by_key[key] for key in records if key not in pairs and key in by_key}
        return {key: replayed[place] for key, place in pairs.items()}

    def _fields_with_same_meaning(self) -> dict[str, str]:
        """For each field that means what a stored one did, that one's name."""
        fields = [field for kind in self._source.schema.kinds for field in kind.fields]
        stored = {name for old in self._stored.values() for name, value in old.items() if value is not None}
        dropped = sorted(stored - {field.name for field in fields})
        is_trusted = self._is_same_place and (not is_single_record(self._source.wrapper) or self._keeps_name())
        names: dict[str, str] = {}
        for field in fields:
            is_kept = field.name in stored and (self._is_repair or (is_trusted and self._keeps_type(field.name)))
            olds = (name for name in (field.name, *dropped) if _agree(self._pairs, name, field.name))
            if old := field.name if is_kept else next(olds, None):
                names[field.name] = old
        return names

    def _keeps_name(self) -> bool:
        return self._source.has_baseline or all(Traits(old).name == Traits(new).name for old, new in self._pairs)

    def _keeps_type(self, name: str) -> bool:
        """Whether a field was and is a price or a state. All of those may change at once, as in a sale."""
        kinds = {type(record.get(name)) for pair in self._pairs for record in pair} - {type(None)}
        return len(kinds) == 1 and kinds <= {Money, bool}


def _unread_lists(replay: CrawlResult) -> set[str]:
    return {request.url for request in (*replay.skipped, *replay.failed) if not request.detail}


def _agree(pairs: Sequence[tuple[Record, Record]], old_name: str, name: str) -> bool:
    values = [(old.get(old_name), new.get(name)) for old, new in pairs]
    filled = [(old, new) for old, new in values if old is not None and new is not None]
    return sum(canonical(old) == canonical(new) for old, new in filled) > MOST * len(filled) > 0
