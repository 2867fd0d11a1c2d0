"""Repairing a broken wrapper during a run, and checking the repair against the stored records."""

from collections import Counter
from dataclasses import dataclass

from pagelog.records.diff import changed_fields
from pagelog.records.schema import Record
from pagelog.records.wrapper import Wrapper
from pagelog.service.models import WrapperVersion
from pagelog.service.runs.compare import known_records, load_rows
from pagelog.service.runs.crawl import CrawlResult, CrawlSession
from pagelog.service.runs.judge import GoodPages
from pagelog.service.runs.keys import KeyedRecords
from pagelog.service.stored_records import typed_record

ROUNDS = 4  # the start page, the pages that it leads to, those that they lead to, and once more
KEYS_BACK = 0.7  # of the stored records
KEYS_KNOWN = 0.5  # of the records that the repair gives
SAME_VALUES = 0.6  # of each field, in the records that came back
COMPARED = 2000  # records; more would not alter the verdict


@dataclass(frozen=True, slots=True)
class RepairAttempt:
    crawled: CrawlResult
    doubt: str  # blank if the stored records confirm it


def try_repair(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> RepairAttempt | None:
    from pagelog.learning.repair import only_takes_roles

    wrapper = _repaired(session, crawled, good) if good else None
    if wrapper is None or session.source.wrappers.filter(state=WrapperVersion.State.REFUSED, text=wrapper.source):
        return None
    if not (repaired := session.crawl(wrapper)).found:
        return None
    # The good pages confirm such a repair. The stored records cannot, since a sale changes their prices.
    is_confirmed = only_takes_roles(crawled.wrapper, wrapper, [page for _, page in good], session.source.params)
    return RepairAttempt(repaired, "" if is_confirmed else _reason_to_doubt(session, repaired))


def _repaired(session: CrawlSession, crawled: CrawlResult, good: GoodPages) -> Wrapper | None:
    """Repair in rounds, since a repaired wrapper may lead to further pages whose rules are broken too."""
    from pagelog.learning.repair import repair

    wrapper, sample = None, crawled.sample()
    for _ in range(ROUNDS):
        pages = [session.page(fetched) for fetched in sample]
        wrapper = repair(crawled.wrapper, [page for _, page in good], pages, session.source.params)
        if wrapper is None or wrapper is crawled.wrapper:
            return None
        if not (further := [fetched for fetched in session.crawl_sample(wrapper).sample() if fetched not in sample]):
            break
        sample = [*sample, *further]
    return wrapper


def _reason_to_doubt(session: CrawlSession, crawled: CrawlResult) -> str:
    """Why the stored records do not confirm a repair, or "" if they do."""
    source, schema = session.source, crawled.wrapper.schema
    listed = KeyedRecords.of(crawled, source)
    known = {key: entry for key, entry in known_records(source).items() if not entry.gone_at}
    back = [key for key in listed.records if key in known]
    expected = min(len(known), len(listed.records)) if crawled.has("limit") else len(known)
    if not back or len(back) < KEYS_BACK * expected:
        return f"Only {len(back)} of the {len(known)} stored records came back."
    if len(back) < KEYS_KNOWN * len(crawled.found) and len(back) < len(listed.records) + listed.keyless:
        return f"Only {len(back)} of its {len(crawled.found)} records are stored ones."
    had_lists = sum(bool(saved.digest) and not saved.request.detail for saved in session.saved.values())
    if len(back) < expected and len(crawled.pages(detail=False)) == 1 < had_lists:
        return f"It finds one page of records, and there were {had_lists}."

    compared, differing = Counter[str](), Counter[str]()
    for row in load_rows(known[key].pk for key in back[:COMPARED]):
        old, seen = typed_record(row.data, schema), listed.records[row.key]
        fields = _filled_fields(old, seen.record) - seen.unknown - set(row.unread)
        compared.update(fields)
        differing.update(fields.intersection(changed_fields(old, seen.record, schema.kind_of(seen.record))))
    if odd := [name for name in sorted(compared) if differing[name] > (1 - SAME_VALUES) * compared[name]]:
        return f"The records came back, but with other values of {', '.join(odd)}."
    return ""


def _filled_fields(old: Record, new: Record) -> set[str]:
    """The fields that have a value in either record. Two nulls would confirm nothing."""
    return {name for name in new if old.get(name) not in (None, []) or new[name] not in (None, [])}
