import html
import json

import pytest

from pagelog.roles.reader import RoleReader
from tests.roles.products import json_ld, offer, product, product_page

SIZES = [("L", "T-L", 30, True), ("S", "T-S", 24, False), ("M", "T-M", 27, True)]
EXPECTED = [("S", "T-S", "24.00 EUR", False), ("M", "T-M", "27.00 EUR", True), ("L", "T-L", "30.00 EUR", True)]


def variants(summary):
    page = product_page(f'<p class="price">€24.00</p>{summary}')
    reader, rows = RoleReader(page), []
    for variant in reader.variants(page.document):
        found = [reader.read(role, variant) for role in ("title", "sku", "price", "in_stock")]
        title, sku, price, in_stock = (one and one.value for one in found)
        rows.append((title, sku, price and f"{price.amount:.2f} {price.currency}", in_stock))
    return rows


def offered(price, in_stock, **properties):
    return offer(price, "InStock" if in_stock else "OutOfStock", **properties)


def script(data):
    return f"<script>var data = {json.dumps(data)}</script>"


GROUP = [product(f"Oak tray - {t}", sku=s, offers=offered(p, i)) for t, s, p, i in SIZES]
ATTRIBUTE = [{"attributes": {"size": t}, "sku": s, "display_price": p, "is_in_stock": i} for t, s, p, i in SIZES]
IN_CENTS = [{"title": t, "sku": s, "price": 100 * p, "available": i} for t, s, p, i in SIZES]
NAMES_ONLY = [{"name": f"Oak tray - {t}", "public_title": t, "sku": s, "price": 100 * p} for t, s, p, _ in SIZES]


@pytest.mark.parametrize(
    "markup",
    [
        json_ld({"@type": "ProductGroup", "name": "Oak tray", "hasVariant": GROUP}),
        json_ld(product(offers=[offered(p, i, name=t, sku=s) for t, s, p, i in SIZES])),
        f'<form data-product_variations="{html.escape(json.dumps(ATTRIBUTE))}"></form>',
        script({"title": "Oak tray", "variants": IN_CENTS}),
        script({"variants": NAMES_ONLY}) + json_ld(product(offers=[offered(p, i, sku=s) for _, s, p, i in SIZES])),
        "<select name=id>"
        + "".join(f"<option data-sku={s}>{t} - €{p}.00{'' if i else ' (sold out)'}" for t, s, p, i in SIZES)
        + "</select>",
    ],
)
def test_each_source_gives_the_same_variants_in_order_of_size(markup):
    assert variants(markup) == EXPECTED


def test_a_table_of_options_names_its_variants():
    options = [{"label": "Red", "products": ["7"]}, {"label": "Blue", "products": ["8"]}]
    prices = {"7": {"finalPrice": {"amount": 24}}, "8": {"finalPrice": {"amount": 26.5}}}
    table = {"attributes": {"93": {"code": "color", "options": options}}, "optionPrices": prices}
    assert variants(script(table)) == [("Blue", None, "26.50 EUR", None), ("Red", None, "24.00 EUR", None)]


def test_the_choices_of_a_sold_out_product_are_sold_out():
    picker = "<select name=size><option value=''>Choose<option>10<option>9</select><button disabled>Sold out</button>"
    assert variants(picker) == [("9", None, None, False), ("10", None, None, False)]


@pytest.mark.parametrize(
    "markup",
    [
        script({"title": "Oak tray", "variants": [{"title": "Default Title", "price": "24.00"}]}),
        json_ld(product(offers=[offer("24"), offer("26")])),
        "<select name=quantity><option>1<option>2</select>",
        "<select name=size><option>S<option>M</select><select name=colour><option>Red<option>Blue</select>",
    ],
)
def test_what_is_no_list_of_variants(markup):
    assert variants(markup) == []


@pytest.mark.parametrize(
    ("shown", "declared", "wanted"),
    [("€24.00", (2400, 2700), [24, 27]), ("<del>€24.00</del> <ins>€19.00</ins>", (24, 27), [None, None])],
    ids=["in cents", "from before the sale"],
)
def test_declared_prices_give_way_to_the_shown_one(shown, declared, wanted):
    members = [product(name=name, offers=offer(price, "InStock")) for name, price in zip("SM", declared, strict=True)]
    page = product_page(f'<p class="price">{shown}</p>' + json_ld(product(hasVariant=members)))
    reader = RoleReader(page)
    prices = [reader.read("price", variant) for variant in reader.variants(page.document)]
    assert [price and price.value.amount for price in prices] == wanted


def test_a_range_in_a_script_is_in_one_unit():
    data = {"title": "Oak tray", "price": 2400, "compare_at_price": None, "variants": [{"title": "L", "price": 2700}]}
    page = product_page(f"<script>var product = {json.dumps(data)};</script>")
    highest = RoleReader(page).read("max_price", page.document)
    assert highest is None or highest.value.amount == 27
