"""The compare step of the first run after an edit, when the stored records came from another wrapper or key."""

from collections.abc import Collection

from pagelog.records.diff import changed_fields
from pagelog.service.rules import Change
from pagelog.service.runs.crawl import CrawlResult, CrawlSession
from pagelog.service.runs.keys import KeyedRecords

LEAST_OVERLAP = 0.5  # if fewer of the replayed keys are on the site, the wrapper misreads the saved pages


def changes_on_the_site(
    session: CrawlSession, crawled: CrawlResult, listed: KeyedRecords, gone: Collection[str]
) -> list[Change]:
    """The changes that the edit did not cause, found by reading the saved pages with the new wrapper too."""
    schema, replay = crawled.wrapper.schema, session.replay(crawled.wrapper)
    before = {name: seen.record for name, seen in KeyedRecords.of(replay, session.source).records.items()}
    if not before or len(before.keys() & listed.records.keys()) < LEAST_OVERLAP * len(before):
        return []
    saw_every_list = not replay.failed and all(request.detail for request in replay.skipped)
    changes = [Change("gone", name, before[name], None) for name in gone if name in before]
    for name, seen in listed.records.items():
        if name in before:
            # A null in the replay may be a page that was never saved.
            old = seen.record | {field: value for field, value in before[name].items() if value not in (None, [])}
            new = seen.record | {field: old[field] for field in seen.unknown}
            if fields := changed_fields(old, new, schema.kind_of(new)):
                changes.append(Change("changed", name, old, new, fields))
        elif saw_every_list:
            changes.append(Change("new", name, None, seen.record))
    return changes
