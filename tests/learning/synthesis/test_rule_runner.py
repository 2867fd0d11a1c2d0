from hypothesis import given
from hypothesis import strategies as st

from pagelog import Page
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, call, contains, css, has_text, nearest, without
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner

MARKUP = st.lists(
    st.sampled_from(
        ["<div>", "</div>", "<b class=a title='t 1'>", "</b>", "<br>", "<i></i>", "Size: ", "12 ", "word "]
    ),
    max_size=14,
)
PATHS = [None, css("div"), css("> b, i"), without(css("div"), css("b")), nearest(css("h1")), call("label", "Size")]
RULES = st.builds(
    lambda **parts: RuleBody(**parts),
    path=st.sampled_from(PATHS),
    attribute=st.sampled_from([None, "title"]),
    line=st.sampled_from([None, 0, 1, -1]),
    regex=st.sampled_from([None, r"\d+", r"\w+"]),
    conditions=st.sampled_from([(), (has_text(r".*\d.*"),)]),
    pick=st.sampled_from([None, 1, 2, -1]),
)


@given(MARKUP, RULES)
def test_a_tried_rule_gives_what_its_wrapper_will(markup, rule):
    page = Page(f"<h1>Head 7</h1><article>{''.join(markup)}</article>")
    wrapper = Plan((RuleBody(css("article")),), (ColumnPlan("value", (rule,), "text", "any"),)).wrapper()
    tried = Case(RuleRunner(page), page.document.select_one("article")).read(rule)
    assert [value.text for value in tried] == wrapper.extract(page, raw=True)[0]["value"]


def test_a_condition_leaves_out_the_records_that_lack_a_path():
    page = Page("<li><a>1</a><li>2")
    found = RuleRunner(page).items(RuleBody(css("li"), conditions=(contains(css("a")),)), page.document)
    assert found == page.document.select("li")[:1]
