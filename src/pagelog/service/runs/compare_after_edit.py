"""The first run after an edit. The stored records came from another wrapper, so they cannot tell what changed."""

from collections.abc import Collection

from pagelog.records.comparing import changed_fields
from pagelog.service.rules import Change
from pagelog.service.runs.crawl import Look, Visit
from pagelog.service.runs.keys import Key, Listed

LEAST_OVERLAP = 0.5  # with fewer of the replayed keys on the site, the wrapper misreads the saved pages


def changes_on_the_site(visit: Visit, look: Look, key: Key, listed: Listed, gone: Collection[str]) -> list[Change]:
    """Read the saved pages with the new wrapper too: what differs then is the site's doing, and not the edit's."""
    schema, replay = look.wrapper.schema, visit.replay(look.wrapper)
    before = {name: seen.record for name, seen in Listed.of(replay.found, schema, key).sightings.items()}
    if not before or len(before.keys() & listed.sightings.keys()) < LEAST_OVERLAP * len(before):
        return []
    saw_every_list = not replay.failed and all(request.detail for request in replay.skipped)
    changes = [Change("gone", name, before[name], None) for name in gone if name in before]
    for name, seen in listed.sightings.items():
        if name in before:
            # A null in the replay may be a page that was never saved.
            old = seen.record | {field: value for field, value in before[name].items() if value not in (None, [])}
            new = seen.record | {field: old[field] for field in seen.unknown}
            if fields := changed_fields(old, new, schema.kind_of(new)):
                changes.append(Change("changed", name, old, new, fields))
        elif saw_every_list:
            changes.append(Change("new", name, None, seen.record))
    return changes
