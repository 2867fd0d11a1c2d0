import pytest

from pagelog.records.values import Unreadable
from tests.roles.products import of_page, product_page


@pytest.mark.parametrize("role", ["price", "old_price", "max_price"])
def test_doubt_about_the_price_is_doubt_about_all_prices(role):
    """A plain null would tell a watch that a sale has ended."""
    page = product_page('<script>var product = {"title": "Oak tray", "price": 14000};</script>')
    with pytest.raises(Unreadable):
        of_page(role, page)
