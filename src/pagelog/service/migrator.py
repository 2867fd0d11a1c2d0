"""The state of the database's tables, and bringing them up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from pagelog.errors import PagelogError

Migration = tuple[str, str]  # its app and its name

_LOCKS = {
    "postgresql": ("pg_advisory_lock(hashtext('pagelog'))", "pg_advisory_unlock(hashtext('pagelog'))"),
    "mysql": ("get_lock(md5(database()), 86400)", "release_lock(md5(database()))"),
}


@contextmanager
def alone() -> Iterator[None]:
    """Two commands may be the first at once, on one machine or on two."""
    if connection.vendor not in _LOCKS:
        with (settings.PAGELOG_HOME / "migration.lock").open("w") as lock:
            locks.lock(lock, locks.LOCK_EX)
            yield
        return
    lock_call, unlock_call = _LOCKS[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {lock_call}")
        try:
            yield
        finally:
            cursor.execute(f"SELECT {unlock_call}")


def applied(loader: MigrationLoader) -> list[Migration]:
    """Those of the installed apps. A release must not touch tables that a later one has changed."""
    found = sorted(name for name in loader.applied_migrations if name[0] in loader.migrated_apps)
    if any(name not in loader.graph.nodes for name in found):
        raise PagelogError("The database was last used by a later release of Pagelog. Upgrade this one.")
    return found


def migrate() -> None:
    """Call it while `alone`."""
    executor = MigrationExecutor(connection)
    applied(executor.loader)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
