"""Whether a record that a crawl did not give is gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelog.service.runs.compare import Known
from pagelog.service.runs.crawl import Look, Visit
from pagelog.service.runs.judge import Failed, Good, Misfit, require_fit, without_stand_ins
from pagelog.service.runs.keys import Listed


@dataclass(frozen=True, slots=True)
class Absence:
    gone: Sequence[str] = ()
    doubt: str = ""  # why the missing records are not gone
    settled: bool = True  # the stored records will be exactly those of the crawl


def is_partial(look: Look) -> bool:
    """An empty list breaks a declared `many`, but that is for the check to judge."""
    return look.has("page") or (look.has("count") and bool(look.found))


def shows_the_list(look: Look) -> bool:
    """Only a complete run can say that a record is gone."""
    return not is_partial(look) and not look.has("limit")


def absence(visit: Visit, look: Look, listed: Listed, known: Mapping[str, Known], good: Good) -> Absence:
    """A record that only the second look finds is added to `listed`."""
    missing = [key for key, entry in known.items() if not entry.gone_at and key not in listed.sightings]
    if not missing or not look.found or len(look.pages(detail=False)) == 1:
        return Absence(missing)
    if (again := _second_look(visit, look, good)) is None:
        return Absence((), f"{len(missing)} records were missing, but a second look at the list failed.", False)
    seen = Listed.of(again.found, look.wrapper.schema, visit.source.key)
    passed_over = {key: seen.sightings[key] for key in missing if key in seen.sightings}
    listed.sightings |= passed_over
    return Absence([key for key in missing if key not in passed_over], settled=not passed_over)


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
    return again if again.found and shows_the_list(again) else None
