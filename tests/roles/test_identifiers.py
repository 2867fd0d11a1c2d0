import pytest

from tests.roles.products import json_ld, of_cards, of_page, product, product_page

OTHER = '<div><a href="/goods/wax"><img src=w.jpg>Wax</a><p>€5.00</p><p>SKU: WAX-1</p></div>'


@pytest.mark.parametrize(
    ("summary", "sku"),
    [
        ("<p>SKU: TR-104</p>", "TR-104"),
        ("<dl><dt>Art.-Nr.</dt><dd>TR-104</dd></dl>", "TR-104"),
        ("<p><b>Référence</b> : <span>TR-104</span></p>", "TR-104"),
        ("<p>商品番号：TR-104</p>", "TR-104"),
        (json_ld(product(sku="TR-104")), "TR-104"),
        ('<p>SKU: <span class="sku">N/A</span></p><form data-product-id="88123"></form>', None),
        ("<p>Art deco, 1925</p>", None),
        (OTHER, None),
    ],
)
def test_a_pages_sku(summary, sku):
    assert of_page("sku", product_page(summary)) == sku


def test_a_code_in_the_address_that_the_page_uses_is_the_sku():
    page = product_page('<input type="hidden" name="item" value="B81X5520">', url="https://shop.example/i/B81X5520")
    assert of_page("sku", page) == "B81X5520"


def test_a_cards_sku():
    cards = ['<li><a data-product_sku="A-1">Add</a></li>', "<li>Item #: B-2</li>", "<li>Oak tray</li>"]
    assert of_cards("sku", cards) == ["A-1", "B-2", None]


@pytest.mark.parametrize(
    ("summary", "gtin"),
    [
        (json_ld(product(gtin13="4006381333931")), "4006381333931"),
        (json_ld(product(gtin13="4006381333932")), None),
        (json_ld(product(gtin13="0000000000000")), None),
        ("<table><tr><th>EAN<td>4006381333931</table>", "4006381333931"),
        ("<p>ISBN-13: 978-0-306-40615-7</p>", "9780306406157"),
        ("<p>EAN: 4006381333931</p><p>EAN: 9780306406157</p>", None),
    ],
)
def test_a_gtin_has_a_right_check_digit(summary, gtin):
    assert of_page("gtin", product_page(summary)) == gtin
