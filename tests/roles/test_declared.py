import json
from decimal import Decimal
from random import Random

import pytest

from pagelog import Page
from pagelog.records.values import Unreadable
from pagelog.roles import ROLE_TYPES
from pagelog.roles.declared import DeclaredData
from pagelog.roles.offers import Offer, declared_amount
from pagelog.roles.product_page import product_page_score
from pagelog.roles.reader import RoleReader
from tests.roles.products import json_ld, offer, product, product_page


def own(head):
    return DeclaredData(product_page(head=head)).own


@pytest.mark.parametrize(
    ("written", "amount"),
    [("12.345", "12.345"), ("1,299.00", "1299"), ("1.299,50 €", "1299.5"), ("12,5", "12.5"), (7, "7"), ("0", None),
     ("-4", None), ("on request", None), (True, None), ("10 - 20", None)],
)  # fmt: skip
def test_amounts(written, amount):
    assert declared_amount(written) == (amount and Decimal(amount))


def test_references_in_a_graph_are_followed():
    graph = [product(offers={"@id": "#o"}, brand={"@id": "#b"}), offer(**{"@id": "#o"}), {"@id": "#b", "name": "Birk"}]
    (found,) = own(json_ld({"@graph": graph}))
    assert (found.brand, found.offers) == ("Birk", (Offer(Decimal(24), "EUR", in_stock=True),))


def test_list_and_unit_prices_are_kept_apart():
    prices = [
        {"price": 96, "referenceQuantity": {"value": 1, "unitCode": "KGM"}},
        {"price": 30, "priceType": "https://schema.org/ListPrice"},
        {"price": 24, "priceCurrency": "EUR"},
    ]
    (found,) = own(json_ld(product(offers={"@type": "Offer", "priceSpecification": prices})))
    assert found.offers == (Offer(Decimal(24), "EUR", old_price=Decimal(30)),)


def test_an_aggregate_offer_is_a_range():
    (found,) = own(json_ld(product(offers={"@type": "AggregateOffer", "lowPrice": "20", "highPrice": "35"})))
    assert found.offers == (Offer(Decimal(20), max_price=Decimal(35)),)


@pytest.mark.parametrize(
    "markup",
    [
        '<div itemscope itemtype="http://schema.org/Product"><b itemprop="name">Oak tray</b><p itemprop="offers" '
        'itemscope itemtype="http://schema.org/Offer"><i itemprop="price" content="24.00">24 €</i>'
        '<link itemprop="availability" href="http://schema.org/OutOfStock"></p></div>',
        '<div vocab="https://schema.org/" typeof="Product"><b property="name">Oak tray</b><p property="offers" '
        'typeof="Offer"><i property="price">24,00</i><link property="availability" href="OutOfStock"></p></div>',
        '<meta property="og:title" content="Oak tray"><meta property="product:price:amount" content="24">'
        '<meta property="product:availability" content="out of stock">',
    ],
)
def test_other_syntaxes(markup):
    (found,) = own(markup)
    assert (found.title, found.offers[0].price, found.in_stock) == ("Oak tray", 24, False)


def test_related_products_are_not_the_pages_own():
    others = [product("Oak tray stand", url="/goods/stand", offers=offer("9")), product("Wax", offers=offer("5"))]
    head = json_ld(others) + json_ld(product(offers=offer(), isRelatedTo=product("Oak tray", offers=offer("7"))))
    assert [found.offers[0].price for found in own(head)] == [24]
    assert own(json_ld(others)) == []


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"title": "Oak%20tray", "price": 14000, "compare_at_price": None}, Offer(Decimal(140))),
        ({"name": "Oak tray", "price": {"centAmount": 14000, "currencyCode": "USD"}}, Offer(Decimal(140), "USD")),
        ({"name": "Oak tray", "prices": {"price": "14000", "currency_minor_unit": 2}}, Offer(Decimal(140))),
        ({"name": "Oak tray", "price": "140.00", "soldOut": True}, Offer(Decimal(140), in_stock=False)),
        ({"name": "Oak tray", "price": 14000}, Offer(Decimal(14000), unsure_units=True)),
    ],
)
def test_products_in_scripts(data, expected):
    script = f"<script>window.state = {json.dumps({'item': data, 'next': {'name': 'Wax', 'price': 5}})}</script>"
    (found,) = DeclaredData(product_page(head=script)).own_scripted
    assert (found.title, found.offers) == ("Oak tray", (expected,))


KEYS = """@id @graph name title url offers hasVariant isVariantOf price priceSpecification availability sku gtin brand
image variants options attributes optionPrices products label currency_minor_unit nodes node size""".split()  # noqa: SIM905
LEAVES = [None, True, 0, 2, -3, 2.0, 1e300, 14000, "", "#a", "Oak tray", "9.50", "http://[", "%E9%20", "InStock", "²"]


def odd_value(random, depth):
    if not depth or random.random() < 0.3:
        return random.choice(LEAVES)
    if random.random() < 0.3:
        return [odd_value(random, depth - 1) for _ in range(random.randrange(4))]
    kind = random.choice(["Product", "Offer", ["ProductGroup", 1], None])
    return {"@type": kind} | {key: odd_value(random, depth - 1) for key in random.sample(KEYS, 7)}


@pytest.mark.parametrize("seed", range(60))
def test_data_of_any_shape_gives_typed_values_or_none(seed):
    data = odd_value(Random(seed), 3)
    page = product_page("<p>€9.50</p>", head=json_ld(data) + f"<script>x = {json.dumps(data)}</script>")
    reader = RoleReader(page)
    assert -100 < product_page_score(page) < 100
    for scope in (page.document, page.document.select_one("section"), *reader.variants(page.document)):
        for role in ROLE_TYPES:
            try:
                found = reader.read(role, scope)
            except Unreadable:
                continue
            assert found is None or found.text


def test_a_page_without_markup_declares_nothing():
    data = DeclaredData(Page('{"name": "Oak tray"}'))
    assert (data.own, data.own_scripted, data.canonical) == ([], [], None)
