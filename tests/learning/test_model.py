import pytest

from pagelog import Page
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, call, css

PAGE = Page('<li id=a><b>No. 7</b><p>one<br>two</p><a href="/x" title="T">say "hi"</a><i>Size: 9</i>')


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        ([RuleBody(css("b"))], "No. 7"),
        ([RuleBody(css("a"), attribute="title")], "T"),
        ([RuleBody(attribute="id")], "a"),
        ([RuleBody(css("b"), regex=r"No\. (\d+)", group=1)], "7"),
        ([RuleBody(css("p"), line=-1)], "two"),
        ([RuleBody(css("b, a"), pick=-1)], 'say "hi"'),
        ([RuleBody(css('a[title="T"]'))], 'say "hi"'),
        ([RuleBody(call("label", "Size"))], "9"),
        ([RuleBody(css("h1")), RuleBody(css("b")), RuleBody(css("a"), attribute="title")], "No. 7"),
    ],
)
def test_each_way_runs(rules, value):
    plan = Plan((RuleBody(css("li")),), (ColumnPlan("Any name", tuple(rules)),), key=("Any name",))
    assert plan.wrapper().extract(PAGE) == [{"Any name": value}]


def test_a_plan_with_no_record_rule_reads_the_page_as_one_record():
    assert Plan((), (ColumnPlan("page", (RuleBody(css("b")),)),)).wrapper().extract(PAGE) == [{"page": "No. 7"}]
