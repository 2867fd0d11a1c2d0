import pytest

from pagelog.elog import Span
from pagelog.errors import UsageError
from pagelog.learning.examples import Mark, learn_field, learn_records
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, css
from tests.learning.examples.shops import CARD, NAMES, PRICES, cards, each, page_of

RICH = CARD.replace("</div>", "<p class=tags><i>wood</i> <i>no{n}</i></p> Ref {n}7</div>")


def values(page, positives, negatives=()):
    column = learn_field([(page, page.document.select(".card"))], positives, negatives, name="field")
    plan = Plan((RuleBody(css(".card")),), (column,))
    return [row["field"] for row in plan.wrapper().extract(page, raw=True)]


def texts(page, way):
    return [row["all"] for row in Plan((way,), (ColumnPlan("all", (RuleBody(),)),)).wrapper().extract(page)]


@pytest.mark.parametrize(
    ("marks", "last"),
    [
        (lambda find: [find(".price")], PRICES[5]),
        (lambda find: [find(".card a")[0]], NAMES[5]),
        (lambda find: [Mark(find(".card a"), "href")], "/p/6"),
        (lambda find: [Mark(find(".card a"), "href", "1")], "6"),
        (lambda find: [Mark(find(".price"), text="1.50")], "£6.50"),
        (lambda find: [find(".card")[-1]], "Ref 67"),
        (lambda find: [find("i + i")], "no6"),
        (lambda find: [find("i"), find("i + i")], ["wood", "no6"]),
        (lambda find: [find("h1")], "Shop"),
    ],
)
def test_one_click_gives_a_field(marks, last):
    page = cards(RICH)
    assert values(page, marks(page.document.select_one))[-1] == last


def test_a_missed_value_is_added_and_a_wrong_one_excluded():
    forms = {
        2: CARD.replace("p class=price", "b class=offer").replace("</p>", "</b>"),
        3: CARD.replace("=price", '="price old"'),
    }
    page = cards(lambda n: forms.get(n, CARD.replace("=price", '="price guess"') if n > 4 else CARD))
    find = page.document.select_one
    assert values(page, [find(".price"), find(".offer")], [find(".guess"), find(".old")]) == [
        *PRICES[:2],
        None,
        PRICES[3],
        None,
        None,
    ]


def test_clicks_that_contradict_each_other_give_no_rule():
    page = cards()
    price = page.document.select_one(".price")
    assert learn_field([(page, page.document.select(".card"))], [price], [price]) is None


def test_a_part_of_a_word():
    page = cards("<div class=card><b>Case {n}</b><p>//court.example/OPa23044{n}-020524.pdf</p></div>")
    assert values(page, [Mark(page.document.select_one(".card p"), text="a230441")]) == [
        f"a23044{n}" for n in range(1, 7)
    ]


def test_a_part_of_a_string():
    page = cards()
    nodes = page.document.select(".price")
    parents = [Span(node.text, 0, len(node.text), node) for node in nodes]
    [way] = learn_field([(page, parents)], [Mark(nodes[0], text="1.50")]).rules
    assert way.text().startswith("subtext(S, ")


def test_a_mark_after_every_parent_is_refused():
    page = cards()
    with pytest.raises(UsageError, match="neither inside nor before"):
        learn_field([(page, page.document.select(".card"))], [page.document.select_one("footer a")])


def test_records_from_one_of_them_less_a_counter_example():
    page = cards(lambda n: CARD.replace("=card", '="card promoted"') if n % 3 == 0 else CARD)
    parents, find = [(page, [page.document])], page.document.select_one
    assert len(texts(page, learn_records(parents, [find(".card")]))) == 6
    assert len(texts(page, learn_records(parents, [find(".card")], [find(".promoted")]))) == 4


def test_records_inside_records():
    page = cards(RICH)
    way = learn_records([(page, page.document.select(".card"))], [page.document.select_one("i")])
    assert way == RuleBody(css("p.tags i"))


def test_a_run_of_siblings():
    page = page_of(f"<dl>{each('<dt>{name}<dd>£{n}.50')}</dl>")
    way = learn_records([(page, [page.document])], [tuple(page.document.select("dt, dd")[2:4])])
    assert texts(page, way) == [f"{name} {price}" for name, price in zip(NAMES, PRICES, strict=True)]
