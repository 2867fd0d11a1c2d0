import pytest

from pagelog import Page
from pagelog.records.values import Unreadable
from pagelog.roles.reader import RoleReader
from tests.roles.products import of_page, product_page


@pytest.mark.parametrize(
    ("example", "role"),
    [
        *((text, "price") for text in ("1299", "1299.00", "1.299", "1,299.00", "€1299", "1 299,00 €", "EUR 1299,-")),
        ("1299 - 1400 €", "price"),
        ("1400", "max_price"),
        ("1.599,00 €", "old_price"),
        *((text, None) for text in ("12.99", "129900", "Model 1299", "1299 reviews", "", "Sofa")),
    ],
)
def test_an_example_is_a_price_however_it_is_typed(example, role):
    page = Page("<li><h2>Sofa</h2><p><del>1.599,00 €</del> 1.299,00 € – 1.400,00 €</p></li>")
    assert RoleReader(page).price_role_of(page.document.select_one("li"), example) == role


def test_only_the_price_reports_its_doubt():
    page = product_page('<script>var product = {"title": "Oak tray", "price": 14000};</script>')
    with pytest.raises(Unreadable):
        of_page("price", page)
    assert [of_page(role, page) for role in ("old_price", "max_price")] == [None, None]
