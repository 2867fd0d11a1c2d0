import pytest

from tests.servers import DATABASES, fresh_database


@pytest.fixture(params=DATABASES)
def url(request, tmp_path):
    with fresh_database(request.param, tmp_path) as address:
        yield address


@pytest.fixture
def file_url(tmp_path):
    with fresh_database("sqlite", tmp_path) as address:
        yield address
