"""A watch made with only a URL and a rule follows a shop through its states, whichever it starts in."""

from decimal import Decimal

import pytest

from pagelog.records.values import Money
from pagelog.service.runs.runner import run_now
from pagelog.service.stored_records import typed_record
from pagelog.service.watches import editing
from tests.fetch.server import Server
from tests.shops.catalogue import PRODUCTS, STATES, WATCHED
from tests.shops.themes import THEMES

# The events are there to catch false alerts: no product ever comes or goes.
RULE = "price drops or sold out or back in stock or new or gone or back"

# The products that are alerted on when the shop enters each state.
ALERTED = {
    "plain": [],
    "one sale": [WATCHED],
    "all on sale": PRODUCTS,
    "sale ended": [],
    "range": [],
    "sold out": [WATCHED],
    "back lower": [WATCHED],
}

BLOG_LIST = """
page(S, X)     <- getDocument(S = $1, X)
item(S, X)     <- page(_, S), subelem(S, css("li.product"), X)
title(S, X)    <- item(_, S), subelem(S, css("h2"), X)
price(S, X)    <- item(_, S), subelem(S, css(".price > .amount:first-child, ins"), X)
in_stock(S, X) <- item(_, S), subatt(S, class, P), subtext(P, "instock|outofstock", X)
"""
BOXES_PRODUCT = """
page(S, X)     <- getDocument(S = $1, X)
title(S, X)    <- page(_, S), subelem(S, css("h1"), X)
price(S, X)    <- page(_, S), subelem(S, css(".product-info-main [data-price-type=finalPrice]"), X)
in_stock(S, X) <- page(_, S), subelem(S, css(".product-info-main .stock"), X)
"""
TYPES = """
@field price: money optional
@field in_stock: bool optional
"""


@pytest.fixture
def server():
    with Server() as server:
        yield server


def money(theme, cents):
    return cents and Money(Decimal(cents) / 100, theme.currency)


def shown(theme, product):
    """What a shopper sees of a product."""
    price, old_price = money(theme, theme.shown_price(product)), money(theme, product.old_price)
    return {"title": theme.title(product), "price": price, "old_price": old_price, "in_stock": product.in_stock}


def table(records, fields):
    """Some fields of the records, in the order of their titles."""
    rows = [{name: record.get(name) for name in fields} for record in records]
    return sorted(rows, key=lambda row: row["title"] or "")


def journey(owner, server, theme, page, start, wrapper=None, fields=("title", "price", "old_price", "in_stock")):
    """Make a watch in one state, and check its records and alerts once round the cycle."""
    numbers = {product.number for product in (PRODUCTS if page == "list" else [WATCHED])}
    names, first = list(STATES), list(STATES).index(start)
    url = server.url(theme.list_path if page == "list" else theme.path(WATCHED))
    watch, last_prices = None, {}
    for state in names[first:] + names[: first + 1]:
        server.routes = theme.pages(STATES[state], server.url().rstrip("/"))
        products = [product for product in STATES[state] if product.number in numbers]
        alerted = {product.number for product in ALERTED[state]} if watch else set()
        watch = watch or editing.add(owner, "shop", url, rules=[RULE], wrapper=wrapper, trusted=True)
        run = run_now(watch)

        step = f"in the state {state!r}: {run.outcome} {run.message}\n{watch.source.wrapper_text}"
        assert (watch.status, run.problems, run.repaired) == ("ok", [], False), step
        schema, alerts = watch.source.schema, list(run.alerts.all())
        stored = [typed_record(row.data, schema) for row in watch.source.records.all()]
        assert table(stored, fields) == table([shown(theme, product) for product in products], fields), step
        told = [typed_record(alert.new, schema) for alert in alerts if alert.kind == "changed"]
        expected = [shown(theme, product) for product in products if product.number in alerted]
        assert (table(told, fields), len(alerts)) == (table(expected, fields), len(expected)), step
        for alert in alerts:  # a fall is told from the last price that the watch saw
            assert typed_record(alert.old, schema)["price"] == last_prices.get(alert.title), step
        last_prices |= {
            theme.title(product): money(theme, product.price) for product in products if theme.shown_price(product)
        }


@pytest.mark.parametrize("start", STATES)
@pytest.mark.parametrize("page", ["list", "product"])
@pytest.mark.parametrize("theme", THEMES)
def test_a_url_and_a_rule_are_enough(owner, server, theme, page, start):
    journey(owner, server, THEMES[theme], page, start)


@pytest.mark.parametrize("start", ["plain", "sold out"])
@pytest.mark.parametrize(
    ("theme", "page", "wrapper"),
    [("blog", "list", BLOG_LIST), ("boxes", "product", BOXES_PRODUCT)],
    ids=["list", "product"],
)
def test_a_hand_written_wrapper_makes_the_same_journey(owner, server, theme, page, wrapper, start):
    journey(owner, server, THEMES[theme], page, start, wrapper + TYPES, ("title", "price", "in_stock"))
