import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelog import Page
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.simple_selectors import meaningful_classes, simple_selectors
from pagelog.learning.synthesis.field_rules import best_rule
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.record_rules import exact_selector
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.learning.synthesis.selector_candidates import selectors_for
from pagelog.page.selectors import select


def first(markup):
    return Page(markup).document.select_one("body > *")


@pytest.mark.parametrize(
    "name",
    """css-1x9fk2 sc-bdVaJa kXjdLw _2pj3d post-12345 col-md-4 mt-2 md:flex w-1/2 clearfix pull-right text-center
    active odd is-open tag-soup space-x-3""".split(),  # noqa: SIM905
)
def test_generated_layout_and_state_classes_are_no_hooks(name):
    assert simple_selectors(first(f'<p class="{name}">')) == []


@pytest.mark.parametrize(
    ("attributes", "best"),
    [
        ('class="price" itemprop="price"', "[itemprop=price]"),
        ('class="bold blurb"', ".blurb"),
        ('class="css-9 x1" data-testid="card-title"', "[data-testid=card-title]"),
        ('class="Card_title__a8F3x"', "[class*=Card_title__]"),
        ('id="post-1234"', "[id^=post]"),
        ('id="ctl00_row3_lblDate"', "[id$=_lblDate]"),
        ('id="results"', "#results"),
    ],
)
def test_the_best_hook(attributes, best):
    assert simple_selectors(first(f"<p {attributes}>"))[0].text == best


def test_meaningful_classes():
    assert meaningful_classes(first('<p class="col-4 small note product-title">')) == ["product-title", "note"]


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ('<li class="col-3 job" x><li class="job col-6" x><li>', "li.job"),
        ("<ul><li><li></ul><ul id=jobs><li x><li x></ul>", "#jobs li"),
        ('<li class=job x><li class="job advert"><li class=job x>', "li.job:not(.advert)"),
        ("<table class=jobs><tr><th>a<tr x><td>b<tr x><td>c<tr><th>d</table>", "table.jobs tr:not(:has(th))"),
    ],
)
def test_record_selector(markup, selector):
    document = Page(markup.replace(" x>", " lang=x>")).document
    records = document.select("[lang]")
    found = exact_selector(document, records)
    assert select(document, found) == records
    assert len(found) <= len(selector) + 2


def test_field_selector_finds_nothing_in_a_record_without_the_field():
    page = Page("<li><b class=note>a</b><b class=cost>1</b><li><b class=note>b</b>")
    runner = RuleRunner(page)
    cases = [
        Case(runner, li, [ExampleValue.of(b, page) for b in li.select(".cost")]) for li in page.document.select("li")
    ]
    assert best_rule(cases, FieldSpec(selects_elements=True)).rules[0].selector == "b.cost"


TAGS = st.sampled_from(
    ["<div>", "<span class=a>", "<p id=b>", "<i class='1 c:d'>", '<x-y data-role="e\'f">', "</div>", "</span>"]
)


@given(st.lists(TAGS, max_size=25))
def test_every_candidate_matches_its_node(tags):
    body = Page("<body><p></p>" + "".join(tags)).document.select_one("body")
    node = body.select("*")[-1]
    assert all(node in select(body, selector) for _, selector in selectors_for(node, body))
