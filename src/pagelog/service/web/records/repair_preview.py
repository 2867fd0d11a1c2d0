"""A proposed repair's records beside the stored ones."""

from dataclasses import dataclass

from pagelog.records.schema import Record
from pagelog.service.models import Watch, WrapperVersion
from pagelog.service.models.sources import compiled
from pagelog.service.runs.keys import key_function
from pagelog.service.stored_records import digest_of, typed_record
from pagelog.service.watches import history
from pagelog.service.web.records.tables import TableCell

SHOWN = 5


@dataclass(frozen=True, slots=True)
class RecordPair:
    same_key: bool
    fields: list[tuple[str, TableCell, TableCell]]


def record_pairs(watch: Watch, proposal: WrapperVersion) -> list[RecordPair]:
    """Each new record beside the stored one of its key, or else beside any, to compare what the fields hold."""
    schema, stored = compiled(proposal.text).schema, history.records(watch)
    new = [typed_record(data, schema) for data in proposal.sample[:SHOWN]]
    key_of = key_function(watch.source, compiled(proposal.text), proposal.key)
    digests = [digest_of(key_of(record) or "") for record in new]
    same = {row.digest: row for row in stored.filter(digest__in=digests)}
    others = iter(stored.exclude(digest__in=digests)[:SHOWN])
    pairs = []
    for record, digest in zip(new, digests, strict=True):
        row = same.get(digest) or next(others, None)
        old: Record = history.typed(row, watch.source.schema) if row else {}
        pairs.append(
            RecordPair(
                digest in same,
                [(name, TableCell.of(old.get(name)), TableCell.of(record.get(name))) for name in old | record],
            )
        )
    return pairs
