"""Trying a repair, and asking the stored records whether it is right."""

from collections import Counter
from dataclasses import dataclass

from pagelog.records.comparing import changed_fields
from pagelog.records.schema import Record
from pagelog.records.wrapper import Wrapper
from pagelog.service.models import WrapperVersion
from pagelog.service.runs.compare import known_records, load_rows
from pagelog.service.runs.crawl import Look, Visit
from pagelog.service.runs.judge import Good
from pagelog.service.runs.keys import Listed
from pagelog.service.stored_records import typed_record

ROUNDS = 4  # the start page, the pages that it leads to, those that they lead to, and once more
KEYS_BACK = 0.7  # of the stored records
KEYS_KNOWN = 0.5  # of the records that the repair gives
SAME_VALUES = 0.6  # of each field, in the records that came back
COMPARED = 2000  # records; more would not alter the verdict


@dataclass(frozen=True, slots=True)
class Mend:
    look: Look
    doubt: str  # blank if the stored records confirm it


def mend(visit: Visit, look: Look, good: Good) -> Mend | None:
    wrapper = _repaired(visit, look, good) if good else None
    if wrapper is None or visit.source.wrappers.filter(state=WrapperVersion.State.REFUSED, text=wrapper.source):
        return None
    mended = visit.crawl(wrapper)
    return Mend(mended, _doubt(visit, mended)) if mended.found else None


def _repaired(visit: Visit, look: Look, good: Good) -> Wrapper | None:
    """A repair mends what its pages show, and may then lead to pages that need mending too."""
    from pagelog.learning.redesign import repair

    wrapper, sample = None, look.sample()
    for _ in range(ROUNDS):
        pages = [visit.page(answer) for answer in sample]
        wrapper = repair(look.wrapper, [page for _, page in good], pages, visit.source.params)
        if wrapper is None or wrapper is look.wrapper:
            return None
        shown, sample = sample, visit.glance(wrapper).sample()
        if all(answer in shown for answer in sample):
            break
    return wrapper


def _doubt(visit: Visit, look: Look) -> str:
    source, schema = visit.source, look.wrapper.schema
    listed = Listed.of(look.found, schema, source.key)
    known = {key: entry for key, entry in known_records(source).items() if not entry.gone_at}
    back = [key for key in listed.sightings if key in known]
    expected = min(len(known), len(listed.sightings)) if look.has("limit") else len(known)
    if not back or len(back) < KEYS_BACK * expected:
        return f"Only {len(back)} of the {len(known)} stored records came back."
    if len(back) < KEYS_KNOWN * len(look.found) and len(back) < len(listed.sightings) + listed.keyless:
        return f"Only {len(back)} of its {len(look.found)} records are stored ones."
    had_lists = sum(bool(saved.digest) and not saved.request.detail for saved in visit.saved.values())
    if len(back) < expected and len(look.pages(detail=False)) == 1 < had_lists:
        return f"It finds one page of records, and there were {had_lists}."

    compared, differing = Counter[str](), Counter[str]()
    for row in load_rows(known[key].pk for key in back[:COMPARED]):
        old, seen = typed_record(row.data, schema), listed.sightings[row.key]
        fields = _given(old, seen.record) - seen.unknown - set(row.unread)
        compared.update(fields)
        differing.update(fields.intersection(changed_fields(old, seen.record, schema.kind_of(seen.record))))
    if odd := [name for name in sorted(compared) if differing[name] > (1 - SAME_VALUES) * compared[name]]:
        return f"The records came back, but with other values of {', '.join(odd)}."
    return ""


def _given(old: Record, new: Record) -> set[str]:
    """Two nulls confirm nothing."""
    return {name for name in new if old.get(name) not in (None, []) or new[name] not in (None, [])}
