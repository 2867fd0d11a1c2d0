"""Keeping a watch's typed tables current."""

from pagelog.errors import PagelogError
from pagelog.records.wrapper import Found
from pagelog.service.leases import leased_row
from pagelog.service.models import Run, Source
from pagelog.service.runs.keys import with_key
from pagelog.service.runs.result import hints_of
from pagelog.service.runs.store import MOST_PROBLEMS
from pagelog.service.stored_records import is_single_record, storable, typed_record


def update_tables(source: Source, run: Run) -> None:
    """Write the records to the watch's tables. That database cannot share our transaction, hence `tables_behind`."""
    if not source.tables_behind or source.edited:
        return
    from pagelog.export.tables import Load

    try:
        schema, single = with_key(source.schema, source.key), is_single_record(source.wrapper)
        with Load(source.database_url, schema, table=source.table, single=single) as load:
            for data in source.records.filter(gone_at=None).order_by("pk").values_list("data", flat=True).iterator():
                load.add(Found(typed_record(data, source.schema), None))
            problems = [problem.text for problem in load.commit(complete=True, remove_gone=True).problems]
        leased_row(source).filter(revision=source.revision).update(tables_behind=False)
    except PagelogError as error:
        problems = [f"The tables were not updated, and the next run will try again. {error.message}"]
        run.hints |= hints_of([error])
    if problems:
        run.problems += storable(problems[:MOST_PROBLEMS])
        run.outcome = run.outcome if run.outcome == Run.Outcome.BROKEN else Run.Outcome.PARTIAL
        run.save(update_fields=["problems", "hints", "outcome"])
