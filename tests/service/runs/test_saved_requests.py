import pytest

from pagelog.records.wrapper import Request
from pagelog.service.models import SavedPage
from pagelog.service.runs.saved_pages import FetchedPage


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        (["/a", [["q", "1"]], False, False], Request("/a", (("q", "1"),))),  # from before there were JSON bodies
        (["/a", None, False, False, '{"page": 2}'], Request("/a", json='{"page": 2}')),
    ],
)
def test_a_stored_request_loads(stored, wanted):
    assert FetchedPage.saved(SavedPage(request=stored)).request == wanted
