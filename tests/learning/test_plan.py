import pytest

from pagelog import Page
from pagelog.learning.plan import Column, Plan, Way, call, css

PAGE = Page('<li id=a><b>No. 7</b><p>one<br>two</p><a href="/x" title="T">say "hi"</a><i>Size: 9</i>')


@pytest.mark.parametrize(
    ("ways", "value"),
    [
        ([Way(css("b"))], "No. 7"),
        ([Way(css("a"), attribute="title")], "T"),
        ([Way(attribute="id")], "a"),
        ([Way(css("b"), regex=r"No\. (\d+)", group=1)], "7"),
        ([Way(css("p"), line=-1)], "two"),
        ([Way(css("b, a"), pick=-1)], 'say "hi"'),
        ([Way(css('a[title="T"]'))], 'say "hi"'),
        ([Way(call("label", "Size"))], "9"),
        ([Way(css("h1")), Way(css("b")), Way(css("a"), attribute="title")], "No. 7"),
    ],
)
def test_each_way_runs(ways, value):
    plan = Plan((Way(css("li")),), (Column("Any name", tuple(ways)),), key=("Any name",))
    assert plan.wrapper().extract(PAGE) == [{"Any name": value}]


def test_a_plan_with_no_record_rule_reads_the_page_as_one_record():
    assert Plan((), (Column("page", (Way(css("b")),)),)).wrapper().extract(PAGE) == [{"page": "No. 7"}]
