"""Applying the database's migrations, one process at a time."""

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
def migration_lock() -> Iterator[None]:
    """Exclude other processes, since two commands may start at once, on one machine or on two."""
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
    """The applied migrations of the installed apps. Raises if a later release has changed the tables."""
    found = sorted(name for name in loader.applied_migrations if name[0] in loader.migrated_apps)
    if any(name not in loader.graph.nodes for name in found):
        raise PagelogError("The database was last used by a later release of Pagelog. Upgrade this one.")
    return found


def migrate() -> None:
    """Apply the missing migrations. Call it under `migration_lock`."""
    executor = MigrationExecutor(connection)
    applied(executor.loader)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
