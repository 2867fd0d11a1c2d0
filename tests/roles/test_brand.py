import pytest

from tests.roles.products import json_ld, of_page, product, product_page


@pytest.mark.parametrize(
    ("summary", "brand"),
    [
        (json_ld(product(brand={"@type": "Brand", "name": "Birk &amp; Co"})), "Birk & Co"),
        ("<p>Marke: <a href=/birk>Birk</a></p>", "Birk"),
        ("<p class=product__vendor>Birk</p>", "Birk"),
        ("<p>Brand new</p><p class=text-brand>Free delivery</p>", None),
        (json_ld(product(brand="{{ product.vendor }}")), None),
    ],
)
def test_a_pages_brand(summary, brand):
    assert of_page("brand", product_page(summary)) == brand
