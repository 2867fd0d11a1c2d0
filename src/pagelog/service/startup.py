"""Bring Django up: the settings, the home and the migrations."""

import os

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.db import DatabaseError, connection

from pagelog.errors import PagelogError, UsageError

CORE = "pagelog.service.settings"


def start(settings_module: str = CORE, migrate: bool = True) -> None:
    """Make the service ready for use in this process. A second call does nothing."""
    if apps.ready:
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    settings.PAGELOG_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        if "psycopg" not in str(error):
            raise
        raise UsageError("PostgreSQL needs a driver: pip install 'pagelog[postgresql]'") from None
    if migrate:
        try:
            _migrate()
        except DatabaseError as error:
            raise PagelogError(f"The service's database cannot be used: {str(error).strip()}") from error


def _migrate() -> None:
    from django.core.management import call_command
    from django.db.migrations.executor import MigrationExecutor

    # Two commands may be the first at once.
    with (settings.PAGELOG_HOME / "migration.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        if connection.vendor == "sqlite":  # it holds secrets, and the home may be a folder that others can read
            os.close(os.open(connection.settings_dict["NAME"], os.O_CREAT, 0o600))
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
