from decimal import Decimal

import pytest

from pagelog import Page, check, compile, discover, learn
from pagelog.roles.old_price import ends_with_old_price_label, is_old_price
from tests.learning.discovery.pages import NAMES, each, page_of

OLD = {
    "del": "<del>{}</del>",
    "style": '<span class=price style="text-decoration: line-through">{}</span>',
    "attribute": "<span class=price data-strike=true>{}</span>",
    "nested": '<span class="price list-price"><span class=amount><bdi>{}</bdi></span></span>',
    **{
        name: f'<span class="price {name}">{{}}</span>'
        for name in ("list-price", "price--compare", "oldPrice", "priceWas", "rrp", "original_price")
    },
}


def cards(old, reduced):
    def card(n):
        former = old.format("£{n}9.00") * (n in reduced)
        title = '<h3><a href="/p/{n}">{name}</a></h3>'
        return f"<div class=card>{title}<p>{former} <span class=price>£{{n}}.50</span></p></div>"

    return page_of(each(card))


def prices(wrapper, page):
    return [row["price"].amount for row in wrapper.extract(page)]


@pytest.mark.parametrize("old", OLD.values(), ids=OLD)
def test_discovery_and_learning_agree_on_which_price_is_old(old):
    page = cards(old, reduced=(2, 3, 5))
    examples = [{"title": NAMES[n - 1], "price": f"£{n}.50"} for n in (1, 4)]
    wanted = [Decimal(f"{n}.50") for n in range(1, 7)]
    assert prices(discover(page)[0], page) == wanted
    assert prices(learn([(page, examples)]), page) == wanted


def wrapper_for(selector):
    return compile(f"""
        page(S, X) <- getDocument(S = $1, X)
        item(S, X) <- page(_, S), subelem(S, css(".card"), X)
        title(S, X) <- item(_, S), subelem(S, css("h3"), X)
        price(S, X) <- item(_, S), subelem(S, css("{selector}"), X) [1, 1]
        @field price: money optional""")


@pytest.mark.parametrize("old", OLD.values(), ids=OLD)
def test_the_engine_leaves_out_an_old_price_and_the_check_notices_a_rule_that_reads_one(old):
    plain, sale = cards(old, reduced=()), cards(old, reduced=range(1, 7))
    assert prices(wrapper_for("p"), sale) == prices(wrapper_for("p"), plain)
    assert not check(wrapper_for("p > *"), plain, sale).ok


def test_a_label_makes_a_price_old_if_another_follows():
    page = Page("<p>Was <b>£9.00</b> <i>£5.00</i></p><p>List price: <u>£7.00</u></p>")
    assert [element.tag for element in page.document.select("b, i, u") if is_old_price(element)] == ["b"]


def test_the_only_price_is_read_whatever_its_class():
    page = Page("<div class=card><h3>Cup</h3><p>Price: <span class=list-price>£5.00</span></p></div>")
    assert prices(wrapper_for("p"), page) == [5]


@pytest.mark.parametrize("name", ["price", "bold-price", "sold", "gold", "price-list", "wash", "regular-price"])
def test_other_classes_do_not_mark_an_old_price(name):
    assert not is_old_price(Page(f"<b class={name}>£5</b>").document.select_one("b"))


@pytest.mark.parametrize(
    ("text", "is_label"), [("Was: ", True), ("List price", True), ("Now", False), ("etwas", False)]
)
def test_labels(text, is_label):
    assert ends_with_old_price_label(text) is is_label
