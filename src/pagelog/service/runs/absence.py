"""Whether a record that a crawl did not give is gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelog.records.schema import PATTERN, Record, Schema
from pagelog.service.runs.changes import Known, load_rows
from pagelog.service.runs.judging import Failed, Good, Misfit, require_fit, without_stand_ins
from pagelog.service.runs.keying import Listed
from pagelog.service.runs.stored import typed_record
from pagelog.service.runs.visit import Look, Visit

MOST_COMPARED = 1_000_000  # pairs of a missing record and one with no key


@dataclass(frozen=True, slots=True)
class Absence:
    gone: Sequence[str] = ()
    doubt: str = ""  # why other missing records are not gone
    settled: bool = True  # the stored records will be exactly those of the crawl


def is_partial(look: Look) -> bool:
    """An empty list breaks a declared `many`, but that is for the check to judge."""
    return look.has("page") or (look.has("count") and bool(look.found))


def shows_the_list(visit: Visit, look: Look) -> bool:
    """Whether every listed record was seen.

    One partial run proves nothing, but a dead link or a broken count may last for ever, and hides no record.
    """
    if look.lists_failed or look.has("limit"):
        return False
    return not is_partial(look) or (visit.source.partial_runs > 0 and not _lost_records(visit, look))


def _lost_records(visit: Visit, look: Look) -> bool:
    """An ontology may take records from a linked page. The saved pages tell whether a failed one gave any."""
    failed = visit.saved.keys() & look.failed
    return bool(failed) and len(visit.replay(look.wrapper, failed).found) < len(visit.replay(look.wrapper).found)


def absence(visit: Visit, look: Look, listed: Listed, known: Mapping[str, Known], good: Good) -> Absence:
    """A record that only the second look finds is added to `listed`."""
    missing = [key for key, entry in known.items() if not entry.gone_at and key not in listed.sightings]
    if not missing or not look.found:
        return Absence(missing)
    keyless, passed_over = list(listed.keyless) if is_partial(look) else [], {}
    if len(look.pages(detail=False)) > 1:
        if (again := _second_look(visit, look, good)) is None:
            return Absence((), f"{len(missing)} records were missing, but a second look at the list failed.", False)
        seen = Listed.of(again.found, look.wrapper.schema, visit.source.key)
        passed_over = {key: seen.sightings[key] for key in missing if key in seen.sightings}
        keyless += seen.keyless if is_partial(again) else []
        listed.sightings |= passed_over
    missing = [key for key in missing if key not in passed_over]
    gone = _unlike(keyless, [known[key].pk for key in missing], look.wrapper.schema) if keyless else missing
    if held := len(missing) - len(gone):
        return Absence(gone, f"{held} records were missing, but may be among those that have no key.", False)
    return Absence(gone, settled=not passed_over)


def _second_look(visit: Visit, look: Look, good: Good) -> Look | None:
    """A record can slip from one page to the one before while the crawl is between them."""
    visit.forget_lists()
    try:
        again = visit.crawl(look.wrapper)
        if again.answers != look.answers:
            again = without_stand_ins(visit, again, good)
            require_fit(visit, again, [(answer.request, visit.page(answer)) for answer in look.sample()])
    except (Failed, Misfit):
        return None
    return again if again.found and shows_the_list(visit, again) else None


def _unlike(keyless: Sequence[Record], pks: Sequence[int], schema: Schema) -> list[str]:
    """The keys of the stored records that are none of those whose key could not be read."""
    if len(keyless) * len(pks) > MOST_COMPARED:
        return []
    stored = ((row.key, typed_record(row.data, schema)) for row in load_rows(pks))
    return [key for key, record in stored if not any(_may_be(other, record) for other in keyless)]


def _may_be(keyless: Record, stored: Record) -> bool:
    same = [value == stored.get(name) for name, value in keyless.items() if value not in (None, []) and name != PATTERN]
    return 2 * sum(same) >= len(same)
