import pytest

from pagelog import Page
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, call, css, nearest, without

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
def test_each_kind_of_rule_runs(rules, value):
    plan = Plan((RuleBody(css("li")),), (ColumnPlan("Any name", tuple(rules)),), key=("Any name",))
    assert plan.wrapper().extract(PAGE) == [{"Any name": value}]


def test_a_plan_with_no_record_rule_reads_the_page_as_one_record():
    assert Plan((), (ColumnPlan("page", (RuleBody(css("b")),)),)).wrapper().extract(PAGE) == [{"page": "No. 7"}]


def field(name, selector, **declared):
    return ColumnPlan(name, (RuleBody(css(selector)),), **declared)


def test_nested_records_have_their_own_fields_and_key():
    page = Page("<li><b>Cup</b><p><i>Red</i><u>£2</u></p><p><i>Blue</i><u>£3</u></p><li><b>Jug</b>")
    inner = (field("title", "i", count="one"), field("price", "u", count="optional"))
    columns = (field("title", "b", count="one"), field("variants", "p", count="any", columns=inner, key=("title",)))
    wrapper = Plan((RuleBody(css("li")),), columns, key=("title",)).wrapper()
    assert wrapper.extract(page) == [
        {"title": "Cup", "variants": [{"title": "Red", "price": "£2"}, {"title": "Blue", "price": "£3"}]},
        {"title": "Jug", "variants": []},
    ]
    [kind] = wrapper.schema.kinds
    assert (kind.key, kind.fields[1].key) == (("title",), ("title",))


@pytest.mark.parametrize("attribute", ["href", None])
def test_a_detail_page_adds_its_fields_to_the_record_that_links_to_it(attribute):
    details = (field("maker", "h1", count="optional"),)
    link = ColumnPlan("link", (RuleBody(css("a"), attribute=attribute),), "url", "one", details=details)
    wrapper = Plan((RuleBody(css("li")),), (link,), key=("link",)).wrapper()
    run = wrapper.start_on(Page('<li><a href="/cup">Cup</a>', url="https://shop.example/"))
    [request] = run.wanted()
    run.feed(request, Page("<h1>Potter</h1>", url=request.url))
    assert [found.record for found in run.records()] == [{"link": "https://shop.example/cup", "maker": "Potter"}]


def test_a_selector_is_replaced_inside_the_paths_around_it():
    rule = RuleBody(nearest(without(css("h2"), css("small"))), regex=r"\d+")
    assert rule.base_path == css("h2")
    assert rule.with_base(css("h3")).text() == (
        'subelem(S, nearest(without(css("h3"), css("small"))), P), subtext(P, "\\d+", X)'
    )
