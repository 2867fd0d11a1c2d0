"""The service's tests are run once for each database, and the slowest gain nothing by that."""

import os

import pytest

once = pytest.mark.skipif(
    os.environ.get("PAGELOG_TEST_DATABASE", "sqlite") != "sqlite",
    reason="it does not depend on the database, and runs with SQLite",
)
