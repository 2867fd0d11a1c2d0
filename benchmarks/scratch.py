"""A throw-away service for a benchmark. PAGELOG_TEST_DATABASE picks its database, as it does for the tests."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.servers import fresh_database


@contextmanager
def scratch_service() -> Iterator[Any]:
    """Gives the owner of its watches."""
    vendor = os.environ.get("PAGELOG_TEST_DATABASE", "sqlite")
    with tempfile.TemporaryDirectory() as home, fresh_database(vendor, Path(home)) as url:
        os.environ |= {"PAGELOG_HOME": home, "PAGELOG_DATABASE_URL": url}
        from django.db import connection

        from pagelog.service.startup import start

        start()
        from pagelog.service.watches.owners import operator

        try:
            yield operator()
        finally:
            connection.close()
