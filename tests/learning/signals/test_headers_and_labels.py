import pytest

from pagelog import Page
from pagelog.learning.signals.headers import Headers
from pagelog.learning.signals.labels import label_before, leading_label
from pagelog.page.tables import Columns


@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("<tr><th>Name<th>Town", "Town"),
        ("<tr><td>Name<td>Town", "Town"),
        ("<tr><td colspan=2>Clubs of 2024<tr><th>Name<th>Town", "Town"),
        ("<tr><th>Club<th>Place<tr><th>Name<th>Town", "Town"),
        ("<tr><td>Club 1<td>Leeds", ""),
        ("<tr><th>Name<th>March", ""),
        ("", ""),
    ],
)
def test_a_cell_s_header(above, header):
    cell = Page(f"<table>{above}<tr><td>Club 2<td id=cell>York</table>").document.select_one("#cell")
    assert Headers(Columns()).of(cell) == header


@pytest.mark.parametrize(
    ("markup", "label"),
    [
        ("<p id=at>Size: Large</p>", ("Size", True)),
        ("<dl><dt>Size<dd id=at>Large</dl>", ("Size", True)),
        ("<b>Size</b><i hidden>x</i><span id=at>Large</span>", ("Size", False)),
        ("<b>12</b><span id=at>Large</span>", None),
        ("<p id=at>Large</p>", None),
    ],
)
def test_the_label_before_a_value(markup, label):
    assert label_before(Page(markup).document.select_one("#at")[0], "Large") == label


@pytest.mark.parametrize(
    ("text", "tag", "label"),
    [("Size: 9", "p", "Size"), ("Size", "dt", "Size"), ("Size", "p", None), ("12:30", "p", None)],
)
def test_the_label_that_a_text_begins_with(text, tag, label):
    assert leading_label(text, tag) == label
