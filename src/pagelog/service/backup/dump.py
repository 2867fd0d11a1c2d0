"""Writing a backup while the service runs."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from pagelog.errors import UsageError
from pagelog.export.atomic_file import AtomicFile, reporting_write_errors
from pagelog.service.backup.archive import END, FORMAT, TRANSIENT_TABLES, VERSION, Table, dump_value, tables_at
from pagelog.service.migrator import applied

ROWS, PAGES = 2000, 20  # read at a time. A page may be many megabytes
_SNAPSHOTS = {
    "sqlite": ["BEGIN DEFERRED"],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    "mysql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT"],
}


def save_backup(path: Path) -> Counter[str]:
    """Save the database as it is, without migrating it. Returns the number of rows of each table."""
    counts: Counter[str] = Counter()
    with _snapshot(), closing(AtomicFile(path, private=True)) as successor, reporting_write_errors(path):
        with gzip.GzipFile("", "wb", 6, successor.stream) as file:
            for entry in _entries(counts):
                file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        successor.complete()
    return counts


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction in which all reads see one moment. `atomic` would block every writer on SQLite."""
    with connection.cursor() as cursor:
        for statement in _SNAPSHOTS[connection.vendor]:
            cursor.execute(statement)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _entries(counts: Counter[str]) -> Iterator[Any]:
    loader = MigrationLoader(connection)
    if not (migrations := applied(loader)):
        raise UsageError(
            f"There is nothing to back up: the database is empty. Check PAGELOG_DATABASE_URL and PAGELOG_HOME "
            f"(now {settings.PAGELOG_HOME})."
        )
    made = {"release": version("pagelog"), "made_at": timezone.now().isoformat(timespec="seconds")}
    yield {"format": FORMAT, "version": VERSION, **made, "migrations": migrations}
    for label, table in tables_at(loader, migrations).items():
        if label not in TRANSIENT_TABLES:
            fields = table._meta.concrete_fields
            yield {"table": label, "columns": [field.attname for field in fields]}
            for row in _rows(table):
                counts[label] += 1
                yield [dump_value(field, value) for field, value in zip(fields, row, strict=True)]
    yield END


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    """Read a table by ranges of ids, since MariaDB's driver would hold a whole result in memory."""
    fields = table._meta.concrete_fields
    size = PAGES if any(field.get_internal_type() == "BinaryField" for field in fields) else ROWS
    rest = every = table._base_manager.order_by("pk").values_list("pk", *(field.attname for field in fields))
    while rows := list(rest[:size]):
        yield from (row[1:] for row in rows)
        rest = every.filter(pk__gt=rows[-1][0])
