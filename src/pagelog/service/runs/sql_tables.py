"""Keeping a watch's typed tables current. That database cannot share our transaction, hence `tables_behind`."""

from collections.abc import Iterator

from pagelog.errors import PagelogError
from pagelog.records.wrapper import Found
from pagelog.service.leases import leased_row
from pagelog.service.models import Run, Source
from pagelog.service.runs.identify import shared_key
from pagelog.service.runs.keys import with_key
from pagelog.service.runs.result import hints_of
from pagelog.service.runs.store import MOST_PROBLEMS
from pagelog.service.stored_records import is_single_record, storable, typed_record


def retry_tables(source: Source) -> None:
    """Before a run, catch up after a failure, so that the run can tell whether that has lasted."""
    if source.tables_failures and not source.edited:
        try:
            _load(source)
        except PagelogError as error:
            _note_failure(source, error)


def update_tables(source: Source, run: Run) -> None:
    """After a run, write its changes, or fill tables that have been deleted or emptied."""
    if not source.database_url or source.edited:
        return
    problems = []
    try:
        if not source.tables_failures and (source.tables_behind or (source.count and not _has_rows(source))):
            problems = _load(source)
    except PagelogError as error:
        _note_failure(source, error)
        run.hints |= hints_of([error])
    if source.tables_failures:
        problems = [f"The tables were not updated, and the next run will try again. {source.tables_error}"]
    if problems:
        run.problems += storable(problems[:MOST_PROBLEMS])
        run.outcome = run.outcome if run.outcome in (Run.Outcome.BROKEN, Run.Outcome.FAILED) else Run.Outcome.PARTIAL
        run.save(update_fields=["problems", "hints", "outcome"])


def _load(source: Source) -> list[str]:
    """Write all the listed records. Returns the problems of those that could not be stored."""
    from pagelog.export.tables import Load

    schema, single = with_key(source.schema, source.key), is_single_record(source.wrapper) and not source.urls
    with Load(source.database_url, schema, table=source.table, single=single) as load:
        for found in _listed(source):
            load.add(found)
        problems = [problem.text for problem in load.commit(complete=True, remove_gone=True).problems]
    _save(source, tables_behind=False, tables_failures=0, tables_error="")
    return problems


def _listed(source: Source) -> Iterator[Found]:
    """A table has one row for a key, so of the records that share one, it gets the first."""
    rows = source.records.filter(gone_at=None).order_by("pk")
    taken: set[str] = set()
    for key, data in rows.values_list("key", "data").iterator():
        if shared_key(key) not in taken:
            taken.add(shared_key(key))
            yield Found(typed_record(data, source.schema), None)


def _has_rows(source: Source) -> bool:
    from pagelog.export.tables import has_rows

    return has_rows(source.database_url, source.schema, source.table)


def _note_failure(source: Source, error: PagelogError) -> None:
    _save(source, tables_behind=True, tables_failures=source.tables_failures + 1, tables_error=storable(error.message))


def _save(source: Source, **values: object) -> None:
    leased_row(source).filter(revision=source.revision).update(**values)
    for name, value in values.items():
        setattr(source, name, value)
