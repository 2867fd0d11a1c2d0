"""Discovery, learning, check and repair on shops whose markup changes with a sale."""

import json
from dataclasses import replace
from decimal import Decimal
from urllib.parse import quote

import pytest

import pagelog
from pagelog import Page
from pagelog.learning.examples import learn_field, saved_record
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing
from tests.fetch.server import Server, redirect
from tests.shops.catalogue import PRODUCTS, STATES, WATCHED
from tests.shops.themes import THEMES

ORIGIN = "https://shop.example"
BY_SELECTORS = """
page(S, X)  <- getDocument(S = $1, X)
item(S, X)  <- page(_, S), subelem(S, css("li.product"), X)
title(S, X) <- item(_, S), subelem(S, css("h2"), X)
link(S, X)  <- item(_, S), subatt(S, css("a"), href, X) [1, 1]
price(S, X) <- item(_, S), subelem(S, css("{}"), X) [1, 1]
@key item: link
@field link: url one
@field price: money optional
"""
pytestmark = pytest.mark.filterwarnings("error::pagelog.learning.examples.LearningWarning")
every_theme = pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)


def listing(theme, state="plain"):
    return Page(theme.list_page(STATES[state], ORIGIN), ORIGIN + theme.list_path)


def product(theme, state="plain"):
    return Page(theme.product_page(STATES[state][2], PRODUCTS[3:7], ORIGIN), ORIGIN + theme.path(WATCHED))


def cents(wrapper, page):
    return [record["price"] and record["price"].amount * 100 for record in wrapper.extract(page)]


def wanted(theme, state):
    return [theme.shown_price(each) for each in STATES[state]]


@every_theme
def test_a_plain_list_gets_the_product_fields_and_no_idle_column(theme):
    names = list(pagelog.discover(listing(theme))[0].extract(listing(theme))[0])
    assert names[:6] == ["title", "link", "price", "old_price", "in_stock", "max_price"]
    assert not [name for name in names[6:] if name.startswith("text") or name.endswith(("_link", "_price", "_2"))]


def test_one_wrapper_reads_every_shops_product():
    wrappers = [pagelog.discover(product(theme))[0] for theme in THEMES.values()]
    assert len({wrapper.source for wrapper in wrappers}) == 1
    assert [cents(wrappers[0], product(theme, "one sale")) for theme in THEMES.values()] == [[11900]] * len(THEMES)


@every_theme
@pytest.mark.parametrize("typed", ["{}", "{:.2f}", "{:,.2f}"])
def test_a_price_learned_on_a_plain_day_is_right_in_every_state(theme, typed):
    examples = [{"title": theme.title(one), "price": typed.format(Decimal(one.price) / 100)} for one in PRODUCTS[1::3]]
    wrapper = pagelog.learn([(listing(theme), examples)])
    for state in STATES:
        assert cents(wrapper, listing(theme, state)) == wanted(theme, state), wrapper.source
        assert pagelog.check(wrapper, listing(theme), listing(theme, state)).verdict == "fits", state


@pytest.mark.parametrize(
    ("typed", "role"),
    [("1299", "price"), ("1.299", "price"), ("€1,299.00", "price"), ("1599,00 €", "old_price"), ("1400", "max_price")],
)
def test_an_amount_may_be_typed_in_any_usual_way(typed, role):
    page = cards("<p><del>#.599,00 €</del> #.299,00 € – #.400,00 €</p>")
    assert f'role("{role}")' in pagelog.learn([(page, [{"title": PRODUCTS[0].name, "amount": typed}])]).source


@every_theme
def test_a_product_learned_in_one_shop_is_read_in_the_others(theme):
    wrapper = pagelog.learn([(product(theme), [{"title": theme.title(WATCHED), "price": "140"}])])
    for other in THEMES.values():
        assert cents(wrapper, product(other, "one sale")) == [11900], wrapper.source


def test_saved_records_are_examples_though_no_card_says_true():
    theme = THEMES["blog"]
    rows = [{"title": one.name, "price": f"{one.price / 100}", "in_stock": "true"} for one in PRODUCTS[:2]]
    wrapper = pagelog.learn([(listing(theme), map(saved_record, rows))])
    assert [row["in_stock"] for row in wrapper.extract(listing(theme, "sold out"))][:4] == [True, True, False, True]


def test_a_click_on_a_price_gives_its_role():
    page = listing(THEMES["blog"], "one sale")
    parents = [(page, page.document.select("li.product"))]
    for selector, role in (("li .price bdi", "price"), ("li ins", "price"), ("li del", "old_price")):
        assert learn_field(parents, [page.document.select_one(selector)]).rules[0].role == role


def test_an_amount_that_is_not_the_price_keeps_its_selector():
    card = "<li><h2>Lot {0}</h2><b class=price>£{0}0.00</b><i class=post>£{0}.25 delivery</i>"
    page = Page("<ul>" + "".join(map(card.format, range(1, 7))))
    wrapper = pagelog.learn([(page, [{"title": f"Lot {n}", "post": f"£{n}.25"} for n in (1, 4)])])
    assert [row["post"].amount for row in wrapper.extract(page)] == [n + Decimal("0.25") for n in range(1, 7)]


@pytest.mark.parametrize("state", ["one sale", "all on sale"])
@pytest.mark.parametrize("selector", [".price > .amount", ".amount"], ids=["misses it", "reads the old one"])
def test_a_selector_that_meets_its_first_sale_is_repaired_and_the_drop_is_told(owner, selector, state):
    theme = THEMES["blog"]
    with Server() as server:
        server.routes = theme.pages(PRODUCTS, ORIGIN)
        text, url = BY_SELECTORS.format(selector), server.url(theme.list_path)
        watch = editing.add(owner, "shop", url, rules=["price drops"], wrapper=text, trusted=True)
        run_now(watch)
        server.routes = theme.pages(STATES[state], ORIGIN)
        run = run_now(watch)
    assert (run.repaired, watch.status) == (True, "ok"), run.message
    assert {alert.title for alert in run.alerts.filter(kind="changed")} == {
        p.name for p in STATES[state] if p.old_price
    }


def test_a_first_sale_is_noticed_on_a_late_detail_page(owner):
    theme, last = THEMES["blog"], PRODUCTS[-1]
    text = BY_SELECTORS.format(".summary .price > .amount").replace("price(S, X) <- item", "price(S, X) <- detail")
    with Server() as server:
        server.routes = theme.pages(PRODUCTS, ORIGIN)
        wrapper = text + "detail(S, X) <- link(_, S), getDocument(S, X)"
        watch = editing.add(owner, "shop", server.url(theme.list_path), wrapper=wrapper, trusted=True)
        run_now(watch)
        server.routes[theme.path(last)] = theme.product_page(last.reduced(20), PRODUCTS[:3], ORIGIN)
        run = run_now(watch)
    assert [alert.new["price"]["amount"] for alert in run.alerts.filter(kind="changed")] == [Decimal("7.40")]


def test_a_selector_is_repaired_though_the_good_page_had_no_price():
    sold_out = cards("<p class=state>Sold out</p>")
    sale = cards("<p><del class=price>£#9.00</del> <ins>£#5.00</ins></p>")
    wrapper = pagelog.compile(BY_SELECTORS.format(".price").replace("li.product", "article"))
    assert cents(pagelog.repair(wrapper, sold_out, sale), sale)[0] == 1500


def test_a_products_wrapper_fits_any_redesign_and_no_page_without_a_product():
    good = product(THEMES["blog"])
    wrapper = pagelog.discover(good)[0]
    assert {pagelog.check(wrapper, good, product(theme, "sold out")).verdict for theme in THEMES.values()} == {"fits"}
    others = [*map(listing, THEMES.values()), Page("<h1>Checking your browser</h1>", good.url)]
    assert {pagelog.check(wrapper, good, page).verdict for page in others} == {"blocked"}


def test_a_redesigned_list_is_repaired_and_keeps_its_roles():
    good, new = listing(THEMES["blog"]), listing(THEMES["blog"], "one sale")
    new = Page(
        new.source.replace('<li class="product ', '<div class="tile ').replace("</a></li>", "</a></div>"), new.url
    )
    repaired = pagelog.repair(pagelog.discover(good)[0], good, new)
    assert cents(repaired, new) == wanted(THEMES["blog"], "one sale")
    assert repaired.source.count("role(") == 4


def test_a_list_that_loses_every_price_does_not_fit():
    good = listing(THEMES["blog"])
    bare = Page(good.source.replace('<span class="price">', "<!--").replace("</span></a><a", "--></a><a"), good.url)
    assert pagelog.check(pagelog.discover(good)[0], good, bare).verdict == "redesign"


def test_a_redirect_to_another_product_is_no_price_drop(owner):
    theme = THEMES["blog"]
    with Server() as server:
        server.routes = theme.pages(PRODUCTS, server.url().rstrip("/"))
        watch = editing.add(owner, "jacket", server.url(theme.path(WATCHED)), rules=["price drops"], trusted=True)
        run_now(watch)
        server.routes[theme.path(PRODUCTS[-1])] = theme.product_page(PRODUCTS[-1], PRODUCTS[3:6], "")
        server.routes[theme.path(WATCHED)] = redirect(theme.path(PRODUCTS[-1]))
        run = run_now(watch)
    assert "now leads to something else" in run.message and not run.alerts.filter(kind="changed")


def cards(card, cart=""):
    towns = ["Leeds", "York", "Bath", "Hull", "Derby", "Luton"]
    items = (
        f'<article><h2><a href="/i/{n}">{one.name}</a></h2>{card}</article>'.replace("#", str(n)).replace("TOWN", town)
        for n, (one, town) in enumerate(zip(PRODUCTS, towns, strict=False), 1)
    )
    return Page(f"{cart}<main><h1>Latest</h1>{''.join(items)}</main>", ORIGIN)


def first_record(page):
    return pagelog.discover(page)[0].extract(page, raw=True)[0]


def test_salaries_are_no_shop():
    assert "in_stock" not in first_record(cards("<p>TOWN</p><p class=salary>£3#,000</p>"))


def test_listings_keep_their_plain_texts_and_a_shop_does_not():
    card = "<p class=price>£#,495</p><p>TOWN</p><p class=fin>£15# per month</p>"
    assert {"Leeds", "£151 per month"} < set(first_record(cards(card)).values())
    assert list(first_record(cards(card, '<a href="/cart">Cart</a>')))[6:] == []


def test_labelled_repeats_of_sale_prices_are_no_columns():
    sale, plain = cards("<p>De: <s>R$ #9,00</s></p><p>Por: <b>R$ #5,00</b></p>"), cards("<p><b>R$ #9,00</b></p>")
    assert list(first_record(sale))[6:] == []
    assert pagelog.check(pagelog.discover(sale)[0], sale, plain).verdict == "fits"


def in_script(*offers):
    products = [
        {"title": quote(one.name), "url": f"/p/{one.number}", **offer}
        for one, offer in zip(PRODUCTS, offers, strict=False)
    ]
    return Page(
        f'<div id=app></div><script type="application/json">{json.dumps({"products": products})}</script>', ORIGIN
    )


@pytest.mark.parametrize(
    ("offer", "price"),
    [
        (lambda cents: {"price": cents, "compare_at_price": None}, 8900),
        (lambda cents: {"price": {"centAmount": cents, "currencyCode": "USD"}}, 8900),
        (lambda cents: {"price": f"{cents / 100:.2f}"}, 8900),
        (lambda cents: {"price": cents}, None),
    ],
    ids=["by convention", "named cents", "decimals", "in doubt"],
)
def test_a_list_in_a_script_has_plain_titles_and_no_price_in_cents(offer, price):
    page = in_script(*(offer(one.price) for one in PRODUCTS))
    wrapper = pagelog.discover(page)[0]
    assert (wrapper.extract(page)[0]["title"], cents(wrapper, page)[0]) == (PRODUCTS[0].name, price)


def test_whole_prices_beside_decimal_ones_are_in_units():
    page = in_script(*({"price": price} for price in (140, 18.95, 44.5, 27, 9.25)))
    assert first_record(page)["price"] == "140"


def test_a_number_that_equals_the_price_by_chance_is_not_the_price():
    page = cards("<p class=price>£4#.00</p><p><span class=count>4# reviews</span></p>")
    wrapper = pagelog.learn([(page, [{"title": PRODUCTS[0].name, "reviews": "41"}])])
    assert "role(" not in wrapper.source


def test_a_products_saved_record_is_an_example():
    page = product(THEMES["hashed"])
    record = {name: value for name, value in pagelog.discover(page)[0].extract(page)[0].items() if value}
    assert pagelog.learn([(page, [record])]).extract(page) == [record]


def test_a_drop_is_told_though_the_currency_is_settled_on_one_day_only(owner):
    def page(price, head):
        return theme.product_page(replace(WATCHED, price=price), [], "").replace("USD", head)

    theme = THEMES["switched"]
    with Server() as server:
        server.routes = {"/": page(14000, "USD")}
        watch = editing.add(owner, "jacket", server.url("/"), rules=["price drops"], trusted=True)
        run_now(watch)
        server.routes = {"/": page(12000, "")}
        alert = run_now(watch).alerts.get()
    assert (alert.old["price"]["currency"], alert.new["price"]["currency"]) == ("USD", "$")
